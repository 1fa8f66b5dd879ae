"""Looking inside what a command runs: scripts, code in other languages, and task files."""

import re
import shlex
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.script_files import open_scripts, open_sql
from shellguard.analysis.context.processes import child_state, in_process, run_text, with_environment
from shellguard.analysis.context.scope import Process, Scope
from shellguard.analysis.context.state import CWD, Result, State
from shellguard.analysis.context.values import joined, taints
from shellguard.analysis.files.tracker import Text
from shellguard.analysis.limits import ScriptUnread
from shellguard.languages import read_code
from shellguard.languages.steps import TOO_INTRICATE, Include, ShellText, Statement, Words
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Language
from shellguard.request import Dialect

_SHEBANG = re.compile(r"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?(\S+)([^\n]*)")
# These read data, so bytes from a download are no more a program to them than any other input.
_DATA_LANGUAGES = frozenset({"sql", "redis", "mongo"})


def run_as_script(
    file: str, evaluate: Callable[[Scope], Result], call: Call, scope: Scope, is_from_line: bool = False
) -> Result | None:
    """Evaluate code in which only definite findings count. None: it could not be read in full."""
    calls = scope.trace.calls
    first = call.contains.start if call.contains else len(calls)
    on_disk = scope.on_disk or not is_from_line
    inner = replace(scope, file=file, first_line=1, on_disk=on_disk, source_is_fixed=False, runs_text=False)
    try:
        result = evaluate(inner)
    except ScriptUnread:
        scope.write(marks.UNKNOWN, call)
        return None
    call.contains = range(first, len(calls))
    return result


def reading(word: str, call: Call, scope: Scope) -> Scope:
    return replace(scope, expanding=scope.expanding | {joined(call.cwd, word)})


def run_shell(text: str, state: State, scope: Scope) -> Result:
    """Run shell code in a new process, whose state is `state`."""
    scope = replace(scope, frames=(), tested=False, in_calling_shell=False, source_is_fixed=scope.runs_text)
    return in_process(partial(run_text, text), state, scope, Process())


def dialect_of(interpreter: Invocation) -> Dialect:
    return "zsh" if interpreter.typed_program == "zsh" else "bash"


class Script(Struct, frozen=True):
    name: str
    language: Language
    text: Text
    arguments: tuple[str, ...]
    stops_at_error: bool

    def run(self, call: Call, state: State, scope: Scope) -> None:
        """Run it as a file."""
        scope = reading(self.name, call, scope)
        if self.language != "shell":
            self.run_code(call, state, scope, joined(call.cwd, self.name))
            return
        state = child_state(state, (self.name, *self.arguments), self.stops_at_error)
        evaluate = partial(run_shell, self.text.content, state.assign({"BASH_SOURCE": self.name}))
        run_as_script(marks.shown(self.name), evaluate, call, scope, self.text.is_from_line)

    def run_code(self, call: Call, state: State, scope: Scope, file: str = marks.UNKNOWN) -> None:
        """Read it as code in a language other than the shell's."""
        code, home = self.text.content, state.variables.get("HOME", scope.home)
        home = home if isinstance(home, str) else marks.UNKNOWN
        steps = read_code(self.language, code, home, self.arguments, file)
        call.statements += [step.kind for step in steps if isinstance(step, Statement)]
        if TOO_INTRICATE in steps:
            cause = f"It is past the limit of how intricate {self.language} may be."
            scope.trace.report_unread(self.name, cause)
        for path in dict.fromkeys(step.path for step in steps if isinstance(step, Include)):
            for text in open_sql(path, call, scope, call.host):
                replace(self, name=path, text=text).run(call, state, scope.inside(marks.shown(path)))
        is_download = code.lstrip().startswith(marks.DOWNLOADED) and self.language not in _DATA_LANGUAGES
        runs_stdin = f"{self.language}:runs-stdin" in call.statements
        if is_download or (runs_stdin and marks.DOWNLOADED in (call.stdin or "")):
            call.signs.add("runs-download")
        if commands := [step for step in steps if isinstance(step, ShellText | Words)]:
            inner = scope.capturing()
            run_steps(commands, marks.shown(self.name), call, state, inner, self.text.is_from_line)
            scope.write(taints(inner.out.parts), call)
            call.contains = None  # the rest of the code is still unread


def run_executable(call: Call, state: State, scope: Scope) -> None:
    """`./x` is what its first line says it is."""
    word, *arguments = call.invocation.argv
    for text in open_scripts(word, call, scope):
        shebang = _SHEBANG.match(text.content)
        interpreter = scope.trace.programs.read((shebang[1], *shebang[2].split()) if shebang else ("sh",))
        specs = interpreter.description.runs if interpreter.description else ()
        if language := next((spec.language for spec in specs if spec.file), None):
            inner = replace(scope.inside(marks.shown(word)), dialect=dialect_of(interpreter))
            script = Script(word, language, text, tuple(arguments), "-e" in interpreter.options)
            script.run(call, state, inner)


def run_steps(
    steps: Sequence[ShellText | Words], label: str, call: Call, state: State, scope: Scope, is_from_line: bool
) -> None:
    def evaluate(outer: Scope) -> Result:
        is_whole = True
        for step in steps:
            try:
                _run_step(step, label, call, state, outer if step.prints else outer.capturing())
            except ScriptUnread:
                outer.step()  # raises again if the time is up
                is_whole = False  # a step that cannot be parsed does not hide the next
        if not is_whole:
            raise ScriptUnread
        return Result(state, state)

    run_as_script(label, evaluate, call, scope, is_from_line)


def _run_step(step: ShellText | Words, label: str, call: Call, state: State, scope: Scope) -> None:
    if isinstance(step, ShellText):
        start = with_environment(child_state(state), step.variables)
        start = start.assign({CWD: joined(call.cwd, step.cwd)}) if step.cwd else start
        inner = replace(scope, file=step.file or label, dialect="bash", first_line=step.line)
        run_shell(step.text, start, inner)
    elif step.argv:
        scope.trace.launch(step.argv, state, replace(scope, line=step.line, source=shlex.join(step.argv)))
