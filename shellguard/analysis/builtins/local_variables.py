"""A function's local variables.

What each one hides is kept in the state too, since `local` may run on only some branches.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.context.variables import Inherited, Stored, alternatives, one_of


def _hidden(name: str, scope: Scope) -> str:
    """No variable's name holds a space."""
    return f"{name} {len(scope.frames)}"


def _exchanged(stored: Stored, old: Inherited, new: Stored) -> Stored:
    return one_of(new if value is old else value for value in alternatives(stored))


def made_local(names: Iterable[str], state: State, scope: Scope) -> State:
    """A name that was local already keeps its value."""
    changes: dict[str, Stored] = {}
    for name in names:
        scope.frames[-1].local_names.add(name)
        key, current = _hidden(name, scope), state.stored(name)
        outer = _exchanged(current, Inherited.VALUE, Inherited.HIDDEN)
        changes[key] = _exchanged(state.stored(key), Inherited.VALUE, outer)
        # One that the caller gave as `name=value function` keeps that value too.
        fresh = one_of((None, current)) if name in state.exported else None
        changes[name] = one_of(
            fresh if value is Inherited.VALUE else current for value in alternatives(state.stored(key))
        )
    return replace(state.assign(changes), uncertain=state.uncertain | state.exported.intersection(changes))


def without_locals(state: State, scope: Scope) -> State:
    """The state as the innermost function returns."""
    names = scope.frames[-1].local_names
    if not names:
        return state
    uncovered: dict[str, Stored] = {}
    for name in names:
        outer = _exchanged(state.stored(_hidden(name, scope)), Inherited.VALUE, state.stored(name))
        if not isinstance(outer, Inherited):
            uncovered[name] = _exchanged(outer, Inherited.HIDDEN, Inherited.VALUE)
    variables = state.variables.updated(
        uncovered, removed=[*names, *(_hidden(name, scope) for name in names)]
    )
    return replace(state, variables=variables, uncertain=state.uncertain | (state.exported & names))
