"""Subshells and child shells: what they inherit, and what is left when they end."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, partial

from msgspec.structs import replace

from shellguard import syntax
from shellguard.analysis.context.scope import Process, Scope, Stream
from shellguard.analysis.context.state import ARGUMENTS, CWD, ENDED, Result, State, merge_all, merge_results
from shellguard.analysis.context.variables import Inherited, Stored, Variables, alternatives, one_of
from shellguard.analysis.limits import ScriptUnread
from shellguard.syntax.limits import DELIMITER_TOO_LONG, TOO_DEEP, TOO_LONG, TOO_SLOW
from shellguard.syntax.tree import Node

# Loops and a second evaluation of a line meet the same text again; so does each run of a script.
parse = lru_cache(maxsize=8)(syntax.parse)

_PARSER_LIMITS = (TOO_LONG, TOO_DEEP, TOO_SLOW, DELIMITER_TOO_LONG)

Evaluation = Callable[[State, Scope], Result]
EXPORTED_FUNCTION = "function "  # before a function's name, among the exported variables


def in_process(evaluate: Evaluation, state: State, scope: Scope, process: Process) -> Result:
    """The result only says whether the process can succeed, and whether it can fail."""
    jumps = scope.trace.jumps
    result = evaluate(state, replace(scope, process=process, returns=None, caught=None, loops=()))
    if process.traps_failures:  # an inherited handler may have set one for this process's end
        process.trapped += filter(None, result)
    handled = 0
    while handled < len(process.traps):  # a handler may set further traps
        final = (merge_all((*result, *process.trapped)) or state).with_uncertain("errexit")
        handlers = list(process.traps.values())[handled:]
        handled += len(handlers)
        process.trapped += filter(None, [handle(final, scope.out) for handle in handlers])
    scope.trace.jumps = jumps
    return Result(process.exit, process.exit) if process.exit else result


def in_subshell(body: Node, state: State, scope: Scope) -> Result:
    process = Process(traps_failures=scope.process.traps_failures)  # as in zsh, and in bash under `set -E`
    result = in_process(partial(scope.trace.run, body), state, scope, process)
    if scope.process.traps_failures:
        scope.process.trapped += process.trapped
    return Result(result.ok and state, result.failed and state)


def run_branch(node: Node, state: State | None, last: State, scope: Scope) -> Result:
    """With no state the node seems unreachable. On the line itself it is judged all the same."""
    if state is not None:
        return scope.trace.run(node, state, scope)
    if scope.file is None:
        discarded = Stream(is_screen=scope.out.is_screen)
        in_subshell(node, last, replace(scope.conditional(), out=discarded))
    return ENDED


def run_text(text: str, state: State, scope: Scope) -> Result:
    """Run shell code in the current process."""
    parsed = parse(text.replace("\0", "") if scope.dialect == "bash" else text, scope.dialect)  # as bash does
    if scope.file is None:
        scope.trace.comments += parsed.comments
        scope.trace.problem = scope.trace.problem or parsed.problem
    result = scope.trace.run(parsed.tree, state, scope)
    if parsed.problem and scope.file is not None:
        raise scope.limit_error(parsed.problem) if parsed.problem in _PARSER_LIMITS else ScriptUnread
    return result


def child_state(state: State, arguments: tuple[str, ...] = (), stops_at_error: bool = False) -> State:
    """A new shell, whose `arguments` start with $0."""
    names = state.variables if state.may_have("allexport") else state.exported
    passed = {name: _passed_on(name, state) for name in names if name in state.variables and name != "IFS"}
    own = {CWD: state.stored(CWD), "0": arguments[0] if arguments else "sh", ARGUMENTS: arguments[1:]}
    variables = Variables(passed | own)
    functions = {
        name: (*definitions, None) if EXPORTED_FUNCTION + name in state.uncertain else definitions
        for name, definitions in state.functions.items()
        if EXPORTED_FUNCTION + name in state.exported
    }
    options = frozenset(["errexit"] if stops_at_error else [])
    return replace(
        state, variables=variables, functions=functions, aliases={}, options=options, untracked=frozenset()
    )


def _passed_on(name: str, state: State) -> Stored:
    """No environment holds an array."""
    values = alternatives(state.variables[name])
    is_sure = name in state.exported and name not in state.uncertain
    passed = [Inherited.VALUE if isinstance(value, tuple) else value for value in values]
    return one_of(passed if is_sure else [*passed, Inherited.VALUE])


def exporting(state: State, names: Collection[str]) -> State:
    return replace(state, exported=state.exported.union(names), uncertain=state.uncertain.difference(names))


def with_environment(state: State, variables: Mapping[str, Stored]) -> State:
    if not variables:
        return state
    return exporting(state.assign(variables), variables)


def assigned(state: State, scope: Scope, variables: Mapping[str, Stored]) -> State:
    """A variable that came from the environment stays in it when it is given a new value."""
    if not state.untracked.isdisjoint(variables):  # text that is no number is an error
        scope.may_exit(state)
    if scope.on_disk:
        variables = scope.trace.inheritance.from_file(variables, is_sourced="source" in scope.via)
    inherits = scope.trace.inheritance.is_exported
    exported = [name for name in variables if "allexport" in state.options or inherits(name)]
    state = state.assign(variables)
    return exporting(state, exported) if exported else state


def restored(result: Result, before: State, names: set[str]) -> Result:
    """Undo prefix assignments, or the arguments of a function or a sourced file."""
    earlier = {name: before.variables[name] for name in names if name in before.variables}

    def restore(state: State | None) -> State | None:
        if state is None:
            return None
        variables = state.variables.updated(earlier, removed=names - earlier.keys())
        exported = state.exported - (names - before.exported)
        uncertain = state.uncertain | (names & before.uncertain)
        return replace(state, variables=variables, exported=exported, uncertain=uncertain)

    ok = restore(result.ok)
    return Result(ok, ok if result.failed is result.ok else restore(result.failed))


def until_return(
    evaluate: Evaluation, state: State, scope: Scope, leave: Callable[[State], State] = lambda state: state
) -> Result:
    """Run a function's body or a sourced file."""
    returns: list[State] = []
    ok, failed = evaluate(state, replace(scope, returns=returns))
    left = ok and leave(ok)
    result = Result(left, left if failed is ok else failed and leave(failed))
    returned = merge_all([leave(state) for state in returns])
    return merge_results((result, Result(returned, returned))) if returned else result
