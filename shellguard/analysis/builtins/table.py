"""Every builtin that is modelled, and those among them that run code or leave."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from shellguard import locations, marks
from shellguard.analysis.builtins import declarations, options
from shellguard.analysis.builtins.folders import change_folder
from shellguard.analysis.builtins.reading_input import read, read_lines
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.script_files import open_scripts
from shellguard.analysis.commands.scripts import reading, run_as_script
from shellguard.analysis.context.processes import restored, run_text, until_return
from shellguard.analysis.context.scope import Scope, Stream
from shellguard.analysis.context.state import ARGUMENTS, ENDED, Result, State, merge_results
from shellguard.analysis.context.values import joined
from shellguard.analysis.context.variables import Stored
from shellguard.analysis.files.tracker import STDIN_FILES, Text
from shellguard.analysis.flow.conditions import run_test
from shellguard.analysis.flow.functions import call_function
from shellguard.analysis.limits import ScriptUnread
from shellguard.analysis.words.arithmetic import run_subscripts, targets_in

# None: there is nothing to add to what the builtin's description says.
Builtin = Callable[[Call, State, Scope], Result | None]

_PRINTS_TRAPS = re.compile(r"-[lpP]+").fullmatch
_INDEXED = re.compile(r"[^=[]*\[").match
_TAKING_NAMES = frozenset({"declare", "typeset", "local", "export", "readonly", "unset", "read"})
_OWN_HOOKS = frozenset(
    f"{folder}/hook.{shell}"
    for folder in (locations.HOOKS, locations.SHIPPED / "shell")
    for shell in ("bash", "zsh")
)


def _run_value(text: str, name: str, state: State, scope: Scope) -> Result:
    is_partly_unknown = marks.has_opaque(text)
    if is_partly_unknown:
        state = replace(state, unread_setup=True)
    inner = replace(scope.inside(name), runs_text=is_partly_unknown, first_line=scope.line)
    return run_text(text, state, replace(inner, source_is_fixed=is_partly_unknown))


def _eval(call: Call, state: State, scope: Scope) -> Result:
    words = call.invocation.argv[1:]
    return _run_value(" ".join(words[1:] if words[:1] == ("--",) else words), "eval", state, scope)


def _source(call: Call, state: State, scope: Scope) -> Result:
    word = "".join(call.invocation.operands[:1])
    if word in _OWN_HOOKS:  # loading the guard is not held against a line
        return Result(state, state)
    piped = call.stdin if word in STDIN_FILES else None
    texts = open_scripts(word, call, scope) if word and piped is None else []
    if piped is not None or (texts and word.startswith("/dev/fd/")):
        return _run_value(texts[-1].content if texts else piped or "", "source", state, scope)
    call.transparent = False  # a file may hold more than can be read
    if texts:
        return merge_results(_source_text(text, call, state, scope) for text in texts)
    is_secret = scope.trace.workspace.is_secret(joined(call.cwd, word))
    unread = replace(state, unread_setup=True, loaded_secrets=state.loaded_secrets or is_secret)
    return Result(unread, unread)


def _source_text(text: Text, call: Call, state: State, scope: Scope) -> Result:
    word, *arguments = call.invocation.operands
    variables: dict[str, Stored] = {"BASH_SOURCE": word}
    if arguments:
        variables[ARGUMENTS] = tuple(arguments)

    def evaluate(scope: Scope) -> Result:
        result = until_return(partial(run_text, text.content), state.assign(variables), scope)
        return restored(result, state, set(variables))

    inner = reading(word, call, scope.inside("source"))
    result = run_as_script(marks.shown(word), evaluate, call, inner, text.is_from_line)
    if result and result.either:
        return result
    unread = replace(state, unread_setup=True)
    return Result(unread, unread)


def _trap(call: Call, state: State, scope: Scope) -> Result:
    if not call.invocation.operands or _PRINTS_TRAPS(call.invocation.argv[1]):
        scope.write(marks.UNKNOWN, call)
        return Result(state, state)
    handler, *signals = call.invocation.operands

    def handle(final: State, out: Stream) -> State | None:
        """A handler sees the variables as they are when the shell ends."""
        with suppress(ScriptUnread):  # the sourced file that set it has been left by then
            return _run_value(handler, "trap", final, replace(scope.conditional(), out=out)).either
        return None

    if signals and handler != "-":
        scope.process.traps.setdefault((handler, scope.source, scope.file), handle)
        scope.process.traps_failures |= any(signal.upper().endswith("ERR") for signal in signals)
        if set(signals) - {"EXIT", "0"}:  # it may run at any time, and the shell goes on
            state = state.losing_track_of(targets_in(handler))
    return Result(state, None)


def _precommand(call: Call, state: State, scope: Scope) -> Result | None:
    """`command`, `exec` and their kin run the rest of their words in this same shell."""
    invocation = call.invocation
    name, words = invocation.argv[0], invocation.operands
    if name == "command" and invocation.options.keys() & {"-v", "-V"}:
        call.transparent = False
        scope.write(f"{marks.UNKNOWN}/{''.join(words[:1])}\n", call)
        return Result(state, state)
    if not words:
        if name == "exec":  # its redirects stay, so what follows may go into them and not where it seems to
            for stream in scope.descriptors.values():
                stream.add_unknown()
            scope.trace.jumps += 1
        return Result(state, None)
    run = call_function if name in ("noglob", "nocorrect") else scope.trace.launch
    result = run(words, state, scope.inside(name))
    return _leave(call, state, scope) if name == "exec" else result


def _leave(call: Call, state: State, scope: Scope) -> Result:
    name, count = call.invocation.argv[0], "".join(call.invocation.argv[1:2]) or "1"
    if name == "return" and scope.returns is not None:
        scope.returns.append(state)
    elif name in ("break", "continue") and scope.loops:
        is_known = count.isdecimal() and len(count) < 9 and int(count)
        for loop in scope.loops[-int(count) :][:1] if is_known else scope.loops:
            (loop.breaks if name == "break" else loop.continues).append(state)
    else:
        scope.may_exit(state)
        if name in ("return", "break", "continue"):  # out of place, it ends some shells and not others
            return Result(state, state)
    scope.trace.jumps += 1
    return ENDED


def _test(call: Call, state: State, scope: Scope) -> Result:
    name, *words = call.invocation.argv
    return run_test(words[:-1] if name == "[" else words, state, scope)


_NAMES: tuple[tuple[str, Builtin], ...] = (
    ("cd chdir pushd popd", change_folder),
    ("export declare typeset local readonly", declarations.declare),
    ("unset", declarations.unset),
    ("set", options.set_options),
    ("shopt setopt unsetopt", options.switch),
    ("emulate", options.emulate),
    ("shift", declarations.shift),
    ("read", read),
    ("mapfile readarray", read_lines),
    ("printf", declarations.printf_to_variable),
    ("let getopts", declarations.compute),
    ("alias", declarations.alias),
    ("eval", _eval),
    ("source .", _source),
    ("trap", _trap),
    ("command builtin exec noglob nocorrect", _precommand),
    ("exit logout return break continue", _leave),
    ("test [", _test),
    ("false", lambda call, state, scope: Result(None, state)),
)
BUILTINS = {name: builtin for names, builtin in _NAMES for name in names.split()}


def run_builtin(call: Call, state: State, scope: Scope) -> Result | None:
    name, *words = call.invocation.argv
    if name in _TAKING_NAMES or "-v" in words:
        indexed = [word[: word.rfind("]=") + 1] or word for word in words if _INDEXED(word)]
        run_subscripts(indexed, state, scope)
    call.transparent = True  # unless the builtin says otherwise
    result = BUILTINS[name](call, state, scope)
    if result is None:
        call.transparent = False
    return result
