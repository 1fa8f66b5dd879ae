"""Loops: unrolled where the words are known, and otherwise read until nothing new shows."""

from collections.abc import Callable, Iterator
from itertools import chain

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Host
from shellguard.analysis.context.processes import run_branch
from shellguard.analysis.context.scope import Loop, Scope
from shellguard.analysis.context.state import (
    ARGUMENTS,
    CWD,
    ENDED,
    Result,
    State,
    merge,
    merge_all,
    merge_results,
)
from shellguard.analysis.context.variables import LoopCarried, Stored, alternatives, as_unknown, items, one_of
from shellguard.analysis.limits import MOST_REPEATS
from shellguard.analysis.words.choices import for_each_choice
from shellguard.analysis.words.expansion import Expander
from shellguard.syntax import tree
from shellguard.syntax.build import members

_Iteration = Callable[[State, Scope], State | None]


def run_while(node: tree.While, state: State, scope: Scope) -> Result:
    def iteration(state: State, scope: Scope) -> State | None:
        ok, failed = scope.trace.run(node.condition, state, replace(scope, tested=True))
        if failed:
            scope.loops[-1].breaks.append(failed)
        return run_branch(node.body, ok, state, scope.conditional()).either

    return _repeat(node, iteration, state, scope)


def run_for(node: tree.For, state: State, scope: Scope) -> Result:
    """Its words may differ by branch. All the lists that are not wholly known are read as one."""
    lists: dict[tuple[str, ...], list[State]] = {}

    def expand(state: State, scope: Scope) -> Result:
        expander = Expander(state, scope)
        given = node.words
        words = items(scope.variable(ARGUMENTS, state)) if given is None else expander.all_fields(given)
        lists.setdefault(tuple(words), []).append(expander.state)
        return ENDED

    for_each_choice(node.words or (), expand, state, scope)
    most = MOST_REPEATS // (scope.repeats * len(lists))
    unknown_lists = [words for words in lists if len(words) > most or any(map(marks.has_mark, words))]
    if unknown_lists and () in lists:
        unknown_lists.append(())

    def within() -> Scope:
        return scope if len(lists) == 1 else replace(scope.conditional(), repeats=scope.repeats * len(lists))

    results = [
        _unrolled(node, words, merge_all(states) or state, within())
        for words, states in lists.items()
        if words not in unknown_lists
    ]
    if unknown_lists:
        entry = merge_all([one for words in unknown_lists for one in lists[words]]) or state
        results.append(_in_any_order(node, one_of(chain(*unknown_lists)), entry, within()))
    return merge_results(results)


def _in_any_order(node: tree.For, value: Stored, state: State, scope: Scope) -> Result:
    def iteration(state: State, scope: Scope) -> State | None:
        return scope.trace.run(node.body, state.assign({node.name: value}), scope).either

    return _repeat(node, iteration, state, scope)


def _unrolled(node: tree.For, words: tuple[str, ...], state: State, scope: Scope) -> Result:
    if not words:
        run_branch(node.body, None, state.assign({node.name: marks.UNKNOWN}), scope)
    loop = Loop()
    scope = replace(scope, loops=(*scope.loops, loop), repeats=scope.repeats * (len(words) or 1))
    end: State | None = state
    for word in words:
        state = (end or state).assign({node.name: word})
        end = merge_all((run_branch(node.body, end and state, state, scope).either, *loop.continues))
        loop.continues.clear()
    final = merge_all((end, *loop.breaks))
    return Result(final, final)


def _repeat(node: tree.Node, iteration: _Iteration, state: State, scope: Scope) -> Result:
    """Any number of iterations. Most loops are read once, with what they assign unknown from the start.

    Whatever else one iteration changes and the next one reads is unknown from then on.
    """
    loop = Loop()
    scope = replace(scope, loops=(*scope.loops, loop), conditions=scope.conditions + 1)
    assignments = list(_assigned_in(node))
    names = {one.name for one in assignments}
    carried = LoopCarried({one.name for one in assignments if one.index or isinstance(one.value, tuple)})
    entry = state.assign({name: _with_carried(state.stored(name), carried) for name in names})
    either, following = _fixed_point(iteration, entry, scope)
    final = merge_all((state, either, following, *loop.breaks)) or state
    # By now each value that an iteration can leave is among the others.
    final = final.assign({name: _without(final.stored(name), carried) for name in names})
    return Result(final, final)


def _fixed_point(iteration: _Iteration, entry: State, scope: Scope) -> tuple[State, State]:
    """Iterates until nothing new shows. Gives the states that the last iteration may leave."""
    files, reads = scope.trace.files, [] if scope.reads is None else scope.reads
    scope = replace(scope, reads=reads)
    first_file, stale_files = len(files.invalidated()), set[tuple[Host, str]]()
    while True:
        first_read = len(reads)
        end = merge_all((iteration(entry, scope), *scope.loops[-1].continues)) or entry
        either = merge(entry, end) or entry
        widened = _widened(entry, end, reads[first_read:])
        following = replace(either, variables=entry.variables).assign(widened)
        # Each file counts once, or a loop that may remove a file that it reads would never settle.
        newly_stale = set(files.invalidated()[first_file:]) - stale_files
        # In a script on disk, another iteration with unknown values could find nothing definite.
        if scope.on_disk or (following == entry and not newly_stale):
            return either, following
        entry, stale_files = following, stale_files | newly_stale


def _assigned_in(*nodes: tree.Node | None) -> Iterator[tree.Assignment]:
    """The plain assignments, outside subshells."""
    for command in chain.from_iterable(map(members, filter(None, nodes))):
        match command:
            case tree.Simple(assignments, words=()):
                yield from assignments
            case tree.If(condition, then, otherwise):
                yield from _assigned_in(condition, then, otherwise)
            case tree.Case(_, arms):
                yield from _assigned_in(*(arm.body for arm in arms))
            case tree.While() | tree.For() | tree.Redirected():
                yield from _assigned_in(command.body)


def _with_carried(stored: Stored, carried: LoopCarried) -> Stored:
    """It replaces an outer loop's LoopCarried. With both, each use of the variable would be read twice."""
    known = [value for value in alternatives(stored) if not isinstance(value, LoopCarried)]
    return stored if marks.UNKNOWN in known else one_of((*known, carried))


def _without(stored: Stored, carried: LoopCarried) -> Stored:
    return one_of(value for value in alternatives(stored) if value != carried)


def _widened(entry: State, end: State, reads: list[tuple[str, Stored]]) -> dict[str, Stored]:
    """Unknown values for the variables that the iteration both read and changed, unless they had one."""
    changed = entry.variables.differing(end.variables)
    read = {CWD, "IFS"} | {
        name
        for name, value in reads
        if name in changed and not set(alternatives(value)).isdisjoint(alternatives(entry.stored(name)))
    }
    widened = {name: as_unknown((entry.stored(name), end.stored(name))) for name in changed & read}
    return {name: value for name, value in widened.items() if not _stands_for(entry.stored(name), value)}


def _stands_for(stored: Stored, unknown: str) -> bool:
    return unknown in (marks.UNKNOWN if isinstance(one, LoopCarried) else one for one in alternatives(stored))
