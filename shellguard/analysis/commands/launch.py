"""Starting a builtin or a program: records the call, then follows what it runs, does and prints."""

import os

from shellguard import marks
from shellguard.analysis.builtins.table import BUILTINS, run_builtin
from shellguard.analysis.calls import Call, Effect
from shellguard.analysis.commands.effects import STANDARD_STREAM, find_effects
from shellguard.analysis.commands.models import MODELS
from shellguard.analysis.commands.outputs import described_output
from shellguard.analysis.commands.runs import run_described
from shellguard.analysis.commands.scripts import run_executable
from shellguard.analysis.commands.settings import add_settings
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import CWD, Result, State
from shellguard.analysis.context.values import is_installed_program, joined
from shellguard.analysis.limits import MOST_ALTERNATIVES
from shellguard.analysis.wrappers import WRAPPERS
from shellguard.analysis.wrappers.guesses import follow_guesses
from shellguard.programs.conditions import is_dry_run
from shellguard.programs.help import asks_for_help
from shellguard.programs.schema import Action, Description
from shellguard.programs.selectors import select
from shellguard.workspace import paths

_SURE_TO_SUCCEED = frozenset({"true", ":"})
_READS_STDIN = Effect(Action.READ, STANDARD_STREAM, STANDARD_STREAM)
_PRODUCING = (Action.WRITE, Action.CREATE, Action.APPEND)


def launch(argv: tuple[str, ...], state: State, scope: Scope) -> Result:
    scope.step()
    if not argv[0].isascii():
        argv = _resolved(argv, state, scope)
    result = _follow(scope.record(scope.trace.programs.read(argv), state), state, scope)
    if result.failed and 2 in scope.descriptors:
        scope.descriptors[2].add_unknown()
    return result


def _follow(call: Call, state: State, scope: Scope) -> Result:
    invocation, name = call.invocation, call.invocation.argv[0]
    if marks.has_opaque(invocation.program):
        _unknown_program(call, state, scope)
    elif asks_for_help(invocation) and is_installed_program(name):
        call.inert = call.transparent = True
        scope.write(marks.UNKNOWN, call)
    elif name in BUILTINS and (result := run_builtin(call, state, scope)):
        return result
    elif _run_program(call, state, scope):
        return Result(state, None)
    return Result(state, state)


def _resolved(argv: tuple[str, ...], state: State, scope: Scope) -> tuple[str, ...]:
    """A wildcard can name a program, as in `/bin/r?`."""
    word = argv[0]
    if scope.host != "here" or marks.has_opaque(word) or not marks.has_wildcard(word) or "/" not in word:
        return argv
    found = scope.trace.workspace.matches(joined(scope.cwd(state), word), MOST_ALTERNATIVES)
    return (*found, *argv[1:]) if found else argv


def _unknown_program(call: Call, state: State, scope: Scope) -> None:
    name, *arguments = call.invocation.argv
    call.signs.add("unknown-program")
    may_be_code = scope.runs_text and "/" not in name
    if name.startswith(marks.DOWNLOADED) or (may_be_code and marks.DOWNLOADED in name):
        call.signs.add("runs-download")
    elif name == marks.TRUSTED:
        call.signs.add("loads-tool")
    elif may_be_code and name[0] in marks.OPAQUE and not arguments:
        loads_tool = name == marks.GENERATED and scope.via[-1] in ("eval", "source")
        call.signs.add("loads-tool" if loads_tool else "runs-unknown-text")
    elif arguments and scope.trace.programs.describes(arguments[0]):  # `$SUDO rm` is rm either way
        launch(tuple(arguments), state, scope.conditional())
    scope.write(marks.UNKNOWN, call)


def _run_program(call: Call, state: State, scope: Scope) -> bool:
    """Whether it surely succeeds."""
    invocation, description = call.invocation, call.invocation.description
    word, program = invocation.argv[0], invocation.program
    delegated = False
    if description is not None:
        state = _find_own_effects(description, call, state, scope)
        if not call.inert and program in WRAPPERS:
            delegated = WRAPPERS[program](call, state, scope)
        if (description.runs or description.tasks) and (not call.inert or description.runs_in_dry_run):
            delegated |= run_described(description, call, state, scope)
    # An installed program is not read, unless the line has just put it there.
    is_installed = is_installed_program(word)
    if not is_installed or ("/" in word and scope.trace.files.written(call.host, word) is not None):
        call.transparent = False
        run_executable(call, state, scope)
    if delegated or call.contains is not None:
        _note_effects(call, marks.UNKNOWN, scope)
        return False
    if not (call.effects or call.inert or program in MODELS) and scope.trace.calls[-1] is call:
        follow_guesses(call, state, scope)
    modelled = MODELS[program](call, state, scope) if is_installed and program in MODELS else None
    output, file = (modelled, None) if modelled is not None else described_output(call, state, scope)
    is_sure = program in _SURE_TO_SUCCEED or (program == "mkdir" and _can_make_folders(call, scope))
    if not _note_effects(call, output, scope):
        scope.write(output, call, file)
    return modelled is not None or is_sure


def _can_make_folders(call: Call, scope: Scope) -> bool:
    """False if the disk shows that `mkdir` may fail, which skips the `cd` in `mkdir a && cd a`."""
    files, workspace = scope.trace.files, scope.trace.workspace
    if call.host != "here" or workspace.disk.is_blind:
        return True
    made = {paths.normalise(effect.path) for effect in call.effects if not marks.has_mark(effect.path)}
    for path in made:
        if workspace.disk.is_file(path):
            return False
        parent = os.path.dirname(path)
        is_new = not files.is_folder(path) and (parent in made or files.is_folder(parent))
        if not (is_new or "--parents" in call.invocation.options):
            return False
    return True


def _find_own_effects(description: Description, call: Call, state: State, scope: Scope) -> State:
    """Gives the state in the folder that the program works in."""
    call.inert = is_dry_run(call.invocation)
    if description.chdir and (folders := select(call.invocation, description.chdir)):
        for folder in filter(None, folders):
            call.cwd = joined(call.cwd, folder)
        state = state.assign({CWD: call.cwd})
    if description.settings:
        add_settings(description.settings, call, state, scope)
    if description.effects or description.sends:
        find_effects(description, call, scope)
    if len(call.effects) > 1:
        scope.spend(sum(len(_known_content(effect, call, scope)) for effect in call.effects))
    return state


def _known_content(effect: Effect, call: Call, scope: Scope) -> str:
    is_piped = effect.path == STANDARD_STREAM
    return (call.stdin if is_piped else scope.trace.files.written(effect.host, effect.path)) or ""


def _note_effects(call: Call, output: str, scope: Scope) -> bool:
    """Note what the call leaves on disk. Says whether its output went there instead of to its stream."""
    if not call.effects:
        return False
    stdin = scope.stdin
    if stdin and stdin.file and not stdin.is_pipe and _READS_STDIN in call.effects:  # `sort < f` reads f
        call.effects.append(Effect(Action.READ, stdin.file, stdin.file, host=stdin.file_host))
    call.effects = [effect for effect in call.effects if effect.path != STANDARD_STREAM]
    for effect in call.effects:
        scope.note_effect(call, effect, output)
    produces = any(
        effect.action in _PRODUCING and not effect.path.startswith("/dev/") for effect in call.effects
    )
    return produces and call.invocation.program != "tee" and scope.out.is_screen
