"""A table of variables that records its changes, so that two large ones are quickly compared."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")

_COMPARED_WHOLE = 32  # up to this many variables, that is quicker than following their changes


class _Change(Struct, eq=False):
    names: Collection[str]
    earlier: _Change | None
    count: int  # of the changes until now


class Variables(dict[str, T]):
    """Never changed in place."""

    _change: _Change | None = None

    def updated(self, values: Mapping[str, T], removed: Collection[str] = ()) -> Variables[T]:
        new = Variables(self)
        for name in removed:
            new.pop(name, None)
        new.update(values)
        if len(new) > _COMPARED_WHOLE:
            earlier = self._change
            new._change = _Change((*values, *removed), earlier, earlier.count + 1 if earlier else 0)
        return new

    def differing(self, other: Variables[T]) -> set[str]:
        if self is other:
            return set()
        changed = self._changed_since_common_ancestor(other)
        if changed is None:
            return {name for name, _ in self.items() ^ other.items()}
        return {name for name in changed if self.get(name, ...) != other.get(name, ...)}

    def _changed_since_common_ancestor(self, other: Variables[T]) -> set[str] | None:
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
