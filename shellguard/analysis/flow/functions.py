"""Calls of shell functions: those that the line defines, and those of the calling shell."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.builtins.local_variables import without_locals
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.scripts import run_as_script
from shellguard.analysis.context.processes import restored, run_text, until_return
from shellguard.analysis.context.scope import Frame, Scope
from shellguard.analysis.context.state import ARGUMENTS, Defined, Result, State, merge_results
from shellguard.analysis.limits import THOROUGH_SCRIPT_STEPS, ScriptUnread
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action

# A recursive function is read as it is called, then with its next arguments, then with unknown ones.
# In a script it is read once.
_MOST_ENTRIES = 3
# Installed programs that are functions only so that they can change PATH.
_VERSION_MANAGERS = ("nvm", "rvm", "sdk")


def call_function(argv: tuple[str, ...], state: State, scope: Scope) -> Result:
    """Run the function of that name, or else the builtin or program."""
    name = argv[0]
    may_be_live = name not in state.functions and scope.in_calling_shell and not marks.has_mark(name)
    if may_be_live and (definition := scope.trace.inheritance.function(name)):
        with suppress(ScriptUnread):  # then it is judged as a program of that name
            state = run_text(definition, state, replace(scope, file=f"function {name}")).ok or state
    if name not in state.functions:
        return scope.trace.launch(argv, state, scope)
    return merge_results(
        _enter(defined, argv, state, scope) if defined else scope.trace.launch(argv, state, scope)
        for defined in state.functions[name]
    )


def _may_lose_files(call: Call) -> bool:
    return any(one.action is not Action.READ and not one.path.startswith("/dev/") for one in call.effects)


def _enter(defined: Defined, argv: tuple[str, ...], state: State, scope: Scope) -> Result:
    if defined.file is not None and argv[0] in _VERSION_MANAGERS:
        return scope.trace.launch(argv, replace(state, unread_setup=True), scope)
    scope.step()
    call = scope.record(Invocation(argv, (f"{argv[0]}()",), {}, argv[1:]), state)
    call.transparent = defined.file is None or scope.file is not None
    entries = [frame for frame in scope.frames if frame.name == argv[0]]
    if entries and scope.forks > entries[-1].forks and scope.conditions == entries[-1].conditions:
        call.signs.add("fork-bomb")
    if call.signs or len(entries) >= (_MOST_ENTRIES if scope.file is None else 1):
        scope.write(marks.UNKNOWN, call)
        return Result(state, state)
    trace, first_call = scope.trace, len(scope.trace.calls)
    is_long = scope.frames and trace.script_steps[defined.file] > THOROUGH_SCRIPT_STEPS
    if is_long and (defined.file, argv[0]) in trace.harmless_functions:
        call.transparent = False  # so it is judged as a program of that name
        scope.write(marks.UNKNOWN, call)
        return Result(state, state)
    arguments = argv[1:] if len(entries) < _MOST_ENTRIES - 1 else (marks.UNKNOWN,)
    frame = Frame(argv[0], scope.conditions, scope.forks)
    inner = replace(scope.inside(f"function {argv[0]}"), frames=(*scope.frames, frame), source_is_fixed=False)

    def run(scope: Scope) -> Result:
        entry = state.assign({ARGUMENTS: arguments})
        body = partial(scope.trace.run, defined.body)
        loops = scope.loops if scope.dialect == "zsh" else ()  # where `break` can leave the caller's loop
        result = until_return(body, entry, replace(scope, loops=loops), partial(without_locals, scope=scope))
        if scope.on_disk and not any(map(_may_lose_files, trace.calls[first_call:])):
            trace.harmless_functions.add((defined.file, argv[0]))
        return restored(result, state, {ARGUMENTS})

    if defined.file is None or scope.file is not None:
        return run(replace(inner, file=defined.file or scope.file))
    # One from a start-up file or a sourced script is read as that script would be.
    return run_as_script(defined.file, run, call, inner) or Result(replace(state, unread_setup=True), state)
