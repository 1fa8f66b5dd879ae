"""Looking inside what a command runs: scripts, code in other languages, and task files."""

import re
import shlex
from collections.abc import Call, Sequence

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.embedded import read_code
from shellguard.analysis.limits import ScriptUnread
from shellguard.analysis.line_files import Text
from shellguard.analysis.processes import child_state, in_process, run_text, with_environment
from shellguard.analysis.scope import Scope
from shellguard.analysis.state import CWD, Result, State
from shellguard.analysis.steps import ShellText, Statement, Step, Words
from shellguard.analysis.values import joined
from shellguard.programs.schema import Language

_SHEBANG = re.compile(r"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?(\S+)([^\n]*)")
# These read data, so bytes from a download are no more a program to them than any other input.
_DATA_LANGUAGES = frozenset({"sql", "redis", "mongo"})


def look_inside(
    file: str, evaluate: Callable[[Scope], Result], call: Call, scope: Scope, is_from_line: bool = False
) -> Result | None:
    """Evaluate code in which only definite findings count. None: it could not be read in full."""
    calls = scope.trace.calls
    first = len(calls)
    on_disk = scope.on_disk or not is_from_line
    inner = replace(scope, file=file, first_line=1, on_disk=on_disk, source_is_fixed=False, runs_text=False)
    try:
        result = evaluate(inner)
    except ScriptUnread:
        scope.write(marks.UNKNOWN, call)
        return None
    call.contains = range(first, len(calls))
    return result


def open_script(word: str, call: Call, scope: Scope, host: Host | None = None) -> Text | None:
    """The text of a file that the call runs, unless that is a download or is already being read."""
    path = joined(call.cwd, word)
    text = None if path in scope.expanding else scope.trace.files.text(host or call.host, path)
    if text and text.content.lstrip().startswith(marks.DOWNLOADED):
        call.signs.add("runs-download")
        return None
    return text


def reading(word: str, call: Call, scope: Scope) -> Scope:
    return replace(scope, expanding=scope.expanding | {joined(call.cwd, word)})


def run_shell(text: str, state: State, scope: Scope) -> Result:
    """Run shell code in a new process, whose state is `state`."""
    scope = replace(scope, frames=(), tested=False, in_calling_shell=False, source_is_fixed=scope.runs_text)
    return in_process(lambda state, scope: run_text(text, state, scope), state, scope)


def run_executable(call: Call, state: State, scope: Scope) -> None:
    """`./x` is what its first line says it is."""
    word, *arguments = call.invocation.argv
    text = open_script(word, call, scope)
    if text is None:
        return
    shebang = _SHEBANG.match(text.content)
    interpreter = scope.trace.programs.read((shebang[1] if shebang else "sh",))
    specs = interpreter.description.runs if interpreter.description else ()
    if language := next((spec.language for spec in specs if spec.file), None):
        inner = replace(
            scope.inside(marks.shown(word)), dialect="zsh" if interpreter.typed_program == "zsh" else "bash"
        )
        state = child_state(state, scope, (word, *arguments))
        if shebang and re.search(r"\s-\w*e", shebang[2]):
            state = replace(state, options=frozenset({"errexit"}))
        run_file(language, word, text, tuple(arguments), call, state, inner)


def run_file(
    language: Language,
    word: str,
    text: Text,
    arguments: tuple[str, ...],
    call: Call,
    state: State,
    scope: Scope,
) -> None:
    scope, file = reading(word, call, scope), marks.shown(word)
    if language == "shell":
        state = state.assign({"BASH_SOURCE": word})
        look_inside(file, lambda scope: run_shell(text.content, state, scope), call, scope, text.is_from_line)
    else:
        run_code(language, text, arguments, file, call, state, scope)


def run_code(
    language: Language,
    text: Text,
    arguments: tuple[str, ...],
    label: str,
    call: Call,
    state: State,
    scope: Scope,
) -> None:
    """Code in a language other than the shell's."""
    if text.content.lstrip().startswith(marks.DOWNLOADED) and language not in _DATA_LANGUAGES:
        call.signs.add("runs-download")
    home = scope.variable("HOME", state)
    steps = read_code(language, text.content, home if isinstance(home, str) else marks.UNKNOWN, arguments)
    call.statements += [step.kind for step in steps if isinstance(step, Statement)]
    if f"{language}:runs-stdin" in call.statements and marks.DOWNLOADED in (call.stdin or ""):
        call.signs.add("runs-download")
    if commands := [step for step in steps if not isinstance(step, Statement)]:
        run_steps(commands, label, call, state, scope.capturing(), text.is_from_line)
        call.contains = None  # the rest of the code is still unread


def run_steps(
    steps: Sequence[Step], label: str, call: Call, state: State, scope: Scope, is_from_line: bool
) -> None:
    def evaluate(scope: Scope) -> Result:
        for step in steps:
            if isinstance(step, ShellText):
                start = with_environment(child_state(state, scope), step.variables)
                start = start.assign({CWD: joined(call.cwd, step.cwd)}) if step.cwd else start
                inner = replace(scope, file=step.file or label, dialect="bash", first_line=step.line)
                run_shell(step.text, start, inner)
            elif isinstance(step, Words) and step.argv:
                scope.trace.launch(
                    step.argv, state, replace(scope, line=step.line, source=shlex.join(step.argv))
                )
        return Result(state, state)

    look_inside(label, evaluate, call, scope, is_from_line)
