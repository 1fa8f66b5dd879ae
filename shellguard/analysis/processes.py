"""Subshells and child shells: what they inherit, and what is left when they end."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from msgspec.structs import replace

from shellguard import syntax
from shellguard.analysis.limits import ScriptUnread
from shellguard.analysis.scope import Process, Scope
from shellguard.analysis.state import ARGUMENTS, CWD, Result, State, Stored, merge_all, merge_results
from shellguard.syntax.tree import Node

# Loops and a second evaluation of a line meet the same text again; so does each run of a script.
parse = lru_cache(maxsize=8)(syntax.parse)

Evaluation = Callable[[State, Scope], Result]
EXPORTED_FUNCTION = "function "  # before a function's name, among the exported variables


def in_process(evaluate: Evaluation, state: State, scope: Scope) -> Result:
    """The result is in the process's own final states."""
    process = Process()
    result = evaluate(state, replace(scope, process=process, returns=None, loop_exits=None))
    exited = merge_all(process.exits)
    if process.traps:
        final = merge_all((*result, exited)) or state
        for handle in process.traps[:]:
            handle(final)
    return merge_results((result, Result(exited, exited))) if exited else result


def in_subshell(body: Node, state: State, scope: Scope) -> Result:
    result = in_process(lambda state, scope: scope.trace.run(body, state, scope), state, scope)
    # With neither outcome, it ended by `set -e`.
    return Result(result.ok and state, state if result.failed or not result.ok else None)


def run_text(text: str, state: State, scope: Scope) -> Result:
    """Run shell code in the current process."""
    parsed = parse(text, scope.dialect)
    if scope.file is None:
        scope.trace.comments += parsed.comments
        scope.trace.problem = scope.trace.problem or parsed.problem
    results = [scope.trace.run(reading, state, scope) for reading in parsed.readings]
    if parsed.problem and scope.file is not None:
        raise ScriptUnread
    return merge_results(results) if results else Result(state, state)


def child_state(state: State, arguments: tuple[str, ...] = (), stops_at_error: bool = False) -> State:
    """A new shell, whose `arguments` start with $0."""
    variables = {name: state.variables[name] for name in (CWD, *state.exported) if name in state.variables}
    variables |= {"0": arguments[0] if arguments else "sh", ARGUMENTS: arguments[1:]}
    functions = {
        name: value for name, value in state.functions.items() if EXPORTED_FUNCTION + name in state.exported
    }
    options = frozenset(["errexit"] * stops_at_error)
    return replace(state, variables=variables, functions=functions, aliases={}, options=options)


def with_environment(state: State, variables: Mapping[str, Stored]) -> State:
    if not variables:
        return state
    return replace(state.assign(variables), exported=state.exported.union(variables))


def assigned(state: State, scope: Scope, variables: Mapping[str, Stored]) -> State:
    """A variable that came from the environment stays in it when it is given a new value."""
    inherits = scope.trace.inheritance.is_exported
    exported = [name for name in variables if "allexport" in state.options or inherits(name)]
    state = state.assign(variables)
    return replace(state, exported=state.exported.union(exported)) if exported else state


def restored(result: Result, before: State, names: set[str]) -> Result:
    """Undo prefix assignments, or a function's local variables."""

    def restore(state: State | None) -> State | None:
        if state is None:
            return None
        variables = {name: value for name, value in state.variables.items() if name not in names}
        variables |= {name: before.variables[name] for name in names if name in before.variables}
        return replace(state, variables=variables, exported=state.exported - (names - before.exported))

    ok = restore(result.ok)
    return Result(ok, ok if result.failed is result.ok else restore(result.failed))


def until_return(evaluate: Evaluation, state: State, scope: Scope) -> Result:
    """Run a function's body or a sourced file."""
    returns: list[State] = []
    result = evaluate(state, replace(scope, returns=returns, loop_exits=None))
    returned = merge_all(returns)
    return merge_results((result, Result(returned, returned))) if returned else result
