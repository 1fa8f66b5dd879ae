"""A simple command: aliases, assignments, functions, and then the program."""

from functools import partial

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.agent_wrappers import load_snapshot
from shellguard.analysis.calls import ASSIGNMENT
from shellguard.analysis.context.processes import assigned, restored, with_environment
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State, merge, merge_all
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import LoopCarried, Value, alternatives, as_unknown, items
from shellguard.analysis.flow.aliases import with_alias
from shellguard.analysis.flow.conditions import after_testing
from shellguard.analysis.flow.functions import call_function
from shellguard.analysis.flow.redirects import with_redirects
from shellguard.analysis.flow.zsh_quirks import RUNNING_TEXT
from shellguard.analysis.limits import MOST_ALTERNATIVES
from shellguard.analysis.words.arithmetic import run_subscripts
from shellguard.analysis.words.braces import expand_braces, has_braces
from shellguard.analysis.words.choices import for_each_choice
from shellguard.analysis.words.expansion import Expander
from shellguard.programs.invocation import Invocation
from shellguard.syntax import tree


def run_simple(node: tree.Simple, state: State, scope: Scope) -> Result:
    if not scope.source_is_fixed:
        scope = replace(scope, source=node.source, line=scope.first_line + node.line - 1)
    if state.aliases or scope.trace.inheritance.aliases:
        return with_alias(node, _run_unaliased, state, scope)
    return _run_unaliased(node, state, scope)


def _run_unaliased(node: tree.Simple, state: State, scope: Scope) -> Result:
    return for_each_choice(node.words + node.assignments + node.redirects, partial(_run, node), state, scope)


def _run(node: tree.Simple, state: State, scope: Scope) -> Result:
    expander = Expander(state, scope)
    argv: list[str] = []
    declared_arrays: dict[str, Value] = {}
    for word in node.words:
        if isinstance(word, tree.Word):
            argv += expander.fields(word)
            expander.check_count(argv)
        elif isinstance(value := _assigned_value(word, expander), str):
            is_braced = _is_braced(word, scope)
            argv.append(f"{word.name}={unknown_from(value) if is_braced else value}")
            if is_braced and (len(value.split()) > 1 or marks.has_mark(value)):
                argv.append(marks.UNKNOWN)
        else:
            argv.append(word.name)
            declared_arrays[word.name] = value
    if not argv:
        return _assign(node, expander)

    def run(scope: Scope) -> Result:
        if node is scope.trace.snapshot:
            return load_snapshot(tuple(argv), expander.state, scope)
        start = _eval_in_zsh if scope.dialect == "zsh" and argv[0] in RUNNING_TEXT else _start
        result = start(node.assignments, tuple(argv), expander, scope)
        if declared_arrays and result.ok:
            return Result(result.ok.assign(declared_arrays), None)
        return after_testing(node.words, result, scope) if argv[0] in ("[", "test") else result

    return with_redirects(node.redirects, expander, run)


def _eval_in_zsh(
    assignments: tuple[tree.Assignment, ...], argv: tuple[str, ...], expander: Expander, scope: Scope
) -> Result:
    """An error inside `eval` or `source` ends only that command, and not the shell."""
    caught: list[State] = []
    ok, failed = _start(assignments, argv, expander, replace(scope, caught=caught))
    return Result(ok, merge_all((failed, *caught, expander.state)) if caught else failed)


def _start(
    assignments: tuple[tree.Assignment, ...], argv: tuple[str, ...], expander: Expander, scope: Scope
) -> Result:
    if not assignments:
        return call_function(argv, expander.state, scope)
    before, names = expander.state, {assignment.name for assignment in assignments}
    for assignment in assignments:
        start, value = expander.state, _assigned_value(assignment, expander)
        # What `${x:=1}` assigns may outlast the command.
        if touched := start.variables.differing(expander.state.variables):
            unknown = dict.fromkeys(touched, marks.UNKNOWN)
            before, expander.state = before.assign(unknown), expander.state.assign(unknown)
        expander.state = with_environment(expander.state, {assignment.name: value})
    state = expander.state
    if scope.dialect == "zsh" and argv[0] in RUNNING_TEXT:  # for which zsh exports nothing
        state = replace(state, uncertain=state.uncertain | names)
    result = restored(call_function(argv, state, scope), before, names)
    if argv[0] not in state.functions or scope.dialect == "zsh":
        return result
    # bash lets a value outlast a function that exports it.
    ok, failed = (end and merge(end, end.assign(dict.fromkeys(names, marks.UNKNOWN))) for end in result)
    return Result(ok, failed)


def _is_braced(declared: tree.Assignment, scope: Scope) -> bool:
    """bash expands the braces in `export x={a,b}`, and then splits the results like any other word."""
    parts = declared.value.parts if isinstance(declared.value, tree.Word) else ()
    return scope.dialect == "bash" and has_braces(parts) and expand_braces(parts) != [parts]


def _assign(node: tree.Simple, expander: Expander) -> Result:
    scope = expander.scope
    scope.step()
    values: dict[str, str] = {}
    for assignment in node.assignments:
        value = _assigned_value(assignment, expander)
        expander.state = assigned(expander.state, scope, {assignment.name: value})
        # No rule looks past the start of an array, and all of a growing one would be quadratic.
        values[assignment.name] = " ".join(items(value)[:MOST_ALTERNATIVES])
    if values:
        call = scope.record(Invocation((ASSIGNMENT,), (ASSIGNMENT,), {}, ()), expander.state)
        call.assignments |= values
        call.transparent = True

    def run(scope: Scope) -> Result:
        if scope.stdin is not expander.scope.stdin and not values:  # `$(< file)` is `$(cat file)`
            scope.trace.launch(("cat",), expander.state, scope)
        can_succeed, can_fail = expander.substitution
        return Result(expander.state if can_succeed else None, expander.state if can_fail else None)

    return with_redirects(node.redirects, expander, run)


def _assigned_value(assignment: tree.Assignment, expander: Expander) -> Value:
    is_partial = assignment.append or assignment.index is not None
    given = assignment.value
    new = tuple(expander.all_fields(given)) if isinstance(given, tuple) else expander.text(given)
    old = items(expander.scope.variable(assignment.name, expander.state)) if is_partial else ()
    if isinstance(new, tuple):
        return new if old == (marks.UNSET,) else old + new
    if assignment.index is not None:
        run_subscripts([expander.text(assignment.index)], expander.state, expander.scope)
        return (unknown_from(*old, new),)
    if not is_partial and expander.scope.dialect == "bash":
        return _with_first_item(new, assignment.name, expander.state)
    if not old:
        return new
    expander.scope.check_size(len(old[0]) + len(new))
    if len(old) > 1 and expander.scope.dialect == "zsh":
        return (*old, new)
    return old[0] + new if len(old) == 1 else (old[0] + new, *old[1:])


def _with_first_item(new: str, name: str, state: State) -> Value:
    """In bash, an array stays one when it is assigned plain text."""
    old = state.stored(name)
    if isinstance(old, tuple):
        return (new, unknown_from(*old)) if any(map(marks.has_mark, old[:1])) else (new, *old[1:])
    for value in alternatives(old):
        if isinstance(value, tuple) or (isinstance(value, LoopCarried) and name in value.arrays):
            return (new, as_unknown([old]))
    return new
