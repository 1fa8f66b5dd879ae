"""A shell's state at one point of a line. It is never changed in place, so branches can share it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import is_
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from shellguard.analysis.context.variables import Inherited, Stored, Variables, as_unknown, one_of
from shellguard.syntax.tree import Node

# The working folder and the positional parameters are kept as variables, so that they can differ by branch.
CWD = "."
ARGUMENTS = "@"
# Stands among the options for any of zsh's that make it expand variables as other shells do.
FOREIGN_EXPANSION = "foreign expansion"


class Defined(Struct, frozen=True):
    """A function, with the file that its lines are counted in."""

    body: Node
    file: str | None


Definitions = tuple[Defined | None, ...]  # None: on some branch, there is no such function


class State(Struct, frozen=True):
    variables: Variables
    exported: frozenset[str] = frozenset()
    functions: dict[str, Definitions] = {}
    aliases: dict[str, str] = {}
    options: frozenset[str] = frozenset()
    uncertain: frozenset[str] = frozenset()  # exports and options that hold on only some branches
    # Variables that do not hold what is assigned, as with `declare -i`.
    untracked: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()  # paths at which a test has found no file
    unread_setup: bool = False  # something that could not be read may have set any variable
    loaded_secrets: bool = False  # that something was a secret file

    def assign(self, changes: Mapping[str, Stored]) -> "State":
        if self.untracked and (names := self.untracked.intersection(changes)):
            changes = {**changes, **{name: as_unknown([changes[name]]) for name in names}}
        return replace(self, variables=self.variables.updated(changes)) if changes else self

    def losing_track_of(self, names: Collection[str]) -> "State":
        """These variables are unknown from here on, whatever is assigned to them."""
        return replace(self, untracked=self.untracked.union(names)).assign(dict.fromkeys(names))

    def may_have(self, option: str) -> bool:
        return option in self.options or option in self.uncertain

    def with_uncertain(self, option: str) -> "State":
        if option not in self.options:
            return self
        return replace(self, options=self.options - {option}, uncertain=self.uncertain | {option})

    def stored(self, name: str) -> Stored:
        return self.variables.get(name, Inherited.VALUE)


class Result(NamedTuple):
    """The states after a command has succeeded and after it has failed; None where it cannot."""

    ok: State | None
    failed: State | None

    @property
    def either(self) -> State | None:
        return merge(self.ok, self.failed)


ENDED = Result(None, None)


def merge(first: State | None, second: State | None) -> State | None:
    if first is None or second is None or first is second:
        return first or second
    variables = first.variables
    if names := variables.differing(second.variables):
        merged = {name: one_of((first.stored(name), second.stored(name))) for name in names}
        variables = variables.updated(merged)
    if astuple(first)[1:] == astuple(second)[1:]:  # mostly only the variables differ
        return replace(first, variables=variables) if names else first
    functions = first.functions
    if functions is not second.functions:
        functions = {
            name: _definitions(functions.get(name, (None,)), second.functions.get(name, (None,)))
            for name in functions | second.functions
        }
    on_one_way = (first.exported ^ second.exported) | (first.options ^ second.options)
    return State(
        variables,
        first.exported | second.exported,
        functions,
        first.aliases | second.aliases,
        first.options & second.options,
        first.uncertain | second.uncertain | on_one_way,
        first.untracked | second.untracked,
        first.absent & second.absent,
        first.unread_setup or second.unread_setup,
        first.loaded_secrets or second.loaded_secrets,
    )


def _definitions(first: Definitions, second: Definitions) -> Definitions:
    return first + tuple(defined for defined in second if defined not in first)


def merge_all(states: Sequence[State | None]) -> State | None:
    """In halves, since merging one by one into a state that keeps growing is quadratic."""
    if len(states) <= 2:
        return merge(states[0], states[-1]) if states else None
    half = len(states) // 2
    return merge(merge_all(states[:half]), merge_all(states[half:]))


def merge_results(results: Iterable[Result]) -> Result:
    oks, failures = zip(*results, strict=True)
    ok = merge_all(oks)
    return Result(ok, ok if all(map(is_, oks, failures)) else merge_all(failures))
