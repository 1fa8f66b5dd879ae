"""What a variable can hold, and the table of a shell's variables."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from itertools import chain

from msgspec import Struct

from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.limits import MOST_ALTERNATIVES

Value = str | tuple[str, ...] | None  # a tuple is an array; None is unset

_COMPARED_WHOLE = 32  # up to this many variables, that is quicker than following their changes


class Inherited(Enum):
    VALUE = 0  # the line has not touched the variable
    HIDDEN = 1  # the same, behind a local variable


class LoopCarried(Struct, eq=False):
    """Whatever an earlier iteration of one loop has left in a variable. It reads as unknown."""

    arrays: set[str]  # the variables that the loop may make arrays of


Alternative = Value | Inherited | LoopCarried


class Choice(Struct, frozen=True):
    """The values that a variable may have, depending on the branches taken."""

    alternatives: tuple[Alternative, ...]


Stored = Alternative | Choice


def items(value: Value) -> tuple[str, ...]:
    return () if value is None else (value,) if isinstance(value, str) else value


def alternatives(stored: Stored) -> tuple[Alternative, ...]:
    return stored.alternatives if isinstance(stored, Choice) else (stored,)


def size_of(stored: Stored) -> int:
    """The characters of a text, or the items of an array."""
    if isinstance(stored, Choice):
        return sum(map(size_of, stored.alternatives))
    return len(stored) if isinstance(stored, str | tuple) else 0


def as_unknown(values: Iterable[Stored]) -> str:
    """One unknown value that stands for all of these."""
    texts: list[str] = []
    for value in chain.from_iterable(map(alternatives, values)):
        if isinstance(value, str | tuple):
            texts += items(value)
    return unknown_from(*texts)


def one_of(values: Iterable[Stored]) -> Stored:
    distinct = tuple(dict.fromkeys(chain.from_iterable(map(alternatives, values))))
    if len(distinct) == 1:
        return distinct[0]
    return Choice(distinct) if len(distinct) <= MOST_ALTERNATIVES else as_unknown(distinct)


class _Change(Struct, eq=False):
    names: Collection[str]
    earlier: _Change | None
    count: int  # of the changes until now


class Variables(dict[str, Stored]):
    """Never changed in place. It records its changes, so that two large ones are quickly compared."""

    _change: _Change | None = None

    def updated(self, values: Mapping[str, Stored], removed: Collection[str] = ()) -> Variables:
        new = Variables(self)
        for name in removed:
            new.pop(name, None)
        new.update(values)
        if len(new) > _COMPARED_WHOLE:
            earlier = self._change
            new._change = _Change((*values, *removed), earlier, earlier.count + 1 if earlier else 0)
        return new

    def differing(self, other: Variables) -> set[str]:
        if self is other:
            return set()
        changed = self._changed_since_common_ancestor(other)
        if changed is None:
            return {name for name, _ in self.items() ^ other.items()}
        return {name for name in changed if self.get(name, ...) != other.get(name, ...)}

    def _changed_since_common_ancestor(self, other: Variables) -> set[str] | None:
        """None: they have no recent ancestor in common."""
        names: set[str] = set()
        ours, theirs = self._change, other._change
        for _ in range(len(self) // 8):
            if ours is None or theirs is None:
                break
            if ours is theirs:
                return names
            if ours.count < theirs.count:
                ours, theirs = theirs, ours
            names.update(ours.names)
            ours = ours.earlier
        return None
