"""Loops: turn by turn where the words are known, and otherwise until another turn would show nothing new."""

from collections.abc import Callable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.context.processes import run_branch
from shellguard.analysis.context.scope import Loop, Scope
from shellguard.analysis.context.state import (
    ARGUMENTS,
    CWD,
    Result,
    State,
    alternatives,
    blurred,
    differing,
    merge,
    merge_all,
    one_of,
)
from shellguard.analysis.limits import MOST_REPEATS
from shellguard.analysis.words.choices import for_each_choice
from shellguard.analysis.words.expansion import Expander, items
from shellguard.syntax import tree


def run_while(node: tree.While, state: State, scope: Scope) -> Result:
    def turn(state: State, scope: Scope) -> State | None:
        ok, failed = scope.trace.run(node.condition, state, replace(scope, tested=True))
        scope.loops[-1].breaks += [failed] if failed else []
        return run_branch(node.body, ok, state, scope.doubtful()).either

    return _repeat(turn, state, scope)


def run_for(node: tree.For, state: State, scope: Scope) -> Result:
    def evaluate(state: State, scope: Scope) -> Result:
        expander = Expander(state, scope)
        words = (
            items(scope.variable(ARGUMENTS, state)) if node.words is None else expander.all_fields(node.words)
        )
        if len(words) * scope.repeats <= MOST_REPEATS and not any(map(marks.has_mark, words)):
            return _turn_by_turn(node, tuple(words), expander.state, scope)
        value = {node.name: one_of(words)}
        return _repeat(
            lambda state, scope: scope.trace.run(node.body, state.assign(value), scope).either,
            expander.state,
            scope,
        )

    return for_each_choice(node.words or (), evaluate, state, scope)


def _turn_by_turn(node: tree.For, words: tuple[str, ...], state: State, scope: Scope) -> Result:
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


def _repeat(turn: Callable[[State, Scope], State | None], state: State, scope: Scope) -> Result:
    """Any number of turns: what one turn changes and the next one reads is unknown from then on."""
    loop = Loop()
    scope = replace(scope, loops=(*scope.loops, loop), doubts=scope.doubts + 1)
    entry = state
    while True:
        first_read = len(scope.trace.reads)
        end = merge_all((turn(entry, scope), *loop.continues)) or entry
        carried = differing(entry, end) & _read_from(entry, first_read, scope)
        widened = {name: blurred((entry.stored(name), end.stored(name))) for name in carried}
        either = merge(entry, end) or entry
        following = replace(either, variables=entry.variables).assign(widened)
        # In a script on disk, another turn with unknown values could find nothing definite.
        if following == entry or scope.on_disk:
            final = merge_all((state, either, following, *loop.breaks))
            return Result(final, final)
        entry = following


def _read_from(entry: State, first_read: int, scope: Scope) -> set[str]:
    """The variables that were read while they could still hold what they held on entry."""
    return {CWD, "IFS"} | {
        name
        for name, value in scope.trace.reads[first_read:]
        if not set(alternatives(value)).isdisjoint(alternatives(entry.stored(name)))
    }
