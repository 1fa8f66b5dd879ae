"""What a described program runs: a wrapped command, shell text, code, a script or a task."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call, Host
from shellguard.analysis.commands.effects import STDIN_NAMES, make_effect
from shellguard.analysis.commands.script_files import in_full, open_scripts, open_sql
from shellguard.analysis.commands.scripts import Script, dialect_of, run_shell, run_steps
from shellguard.analysis.context.processes import child_state, with_environment
from shellguard.analysis.context.scope import Scope, Stream
from shellguard.analysis.context.state import ARGUMENTS, CWD, State
from shellguard.analysis.context.values import is_installed_program, is_sensitive, joined
from shellguard.analysis.context.variables import Variables, items
from shellguard.analysis.files.tracker import Text
from shellguard.analysis.limits import MOST_WORDS
from shellguard.languages.tasks import find_steps
from shellguard.languages.tasks.package import main_file
from shellguard.languages.tasks.surroundings import PastLimit
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Action, Description, RunSpec
from shellguard.programs.selectors import select, takes_stdin

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MOUNT_KEYS = {"source": "src", "target": "dst", "destination": "dst"}


def run_described(description: Description, call: Call, state: State, scope: Scope) -> bool:
    """Whether the call's output is that of the commands that it runs."""
    delegated = False
    for spec in description.runs:
        if fits(call.invocation, spec.when):
            delegated |= _Run(spec, call, state, scope).follow()
    if description.tasks and call.host == "here":
        _run_tasks(description, call, state, scope)
    if call.statements and call.invocation.program == "sqlite3":
        _find_sqlite_file(call, scope)
    return delegated


def _find_sqlite_file(call: Call, scope: Scope) -> None:
    from shellguard.languages.databases.sql import changes_database, database_file, in_memory

    path = database_file("".join(call.invocation.operands[:1]))
    if path is None:
        call.statements = in_memory(call.statements)
    elif changes_database(call.statements) and "-readonly" not in call.invocation.options:
        call.effects.append(make_effect(Action.EDIT, path, call, scope))


class _Run:
    """One entry of a description's `runs`, for one call."""

    def __init__(self, spec: RunSpec, call: Call, state: State, scope: Scope) -> None:
        invocation = call.invocation
        self._spec, self._call, self._state = spec, call, state
        self._arguments = tuple(select(invocation, spec.arguments))
        self._scope = replace(
            scope.inside(" ".join(invocation.path)), in_calling_shell=False, dialect=dialect_of(invocation)
        )
        self._delegated = False
        if spec.where != "here":
            folder = next(iter(select(invocation, spec.workdir)), marks.UNKNOWN)
            self._state = State(Variables({CWD: joined(marks.UNKNOWN, folder), ARGUMENTS: ()}))
            self._scope = replace(self._scope, host=spec.where, mounts=tuple(_mounts(spec, call)))

    def follow(self) -> bool:
        spec, invocation = self._spec, self._call.invocation
        words, files = select(invocation, spec.code), select(invocation, spec.file)
        if spec.language == "command":
            self._command(words)
        elif words:
            self._text((" " if spec.language == "shell" else "\n").join(words))
        if takes_stdin(spec.code) or any(word in STDIN_NAMES for word in files):
            self._stdin()
        for word in files:
            if word not in STDIN_NAMES:
                self._described_script(word)
                self._file(self._entry_point(word), self._call.host)
        for name in select(invocation, spec.module):
            self._module(name.replace(".", "/"))
        return self._delegated

    def _delegate(self) -> None:
        call = self._call
        self._delegated = True
        call.transparent = not self._spec.acts_too and is_installed_program(call.invocation.argv[0])
        if self._spec.where == "remote" and is_sensitive(call.stdin or ""):
            call.signs.add("copies-secret")

    def _command(self, words: list[str]) -> None:
        assignments = list(takewhile(_ASSIGNMENT.match, words)) if self._spec.assignments else []
        if argv := tuple(words[len(assignments) :]):
            state = with_environment(self._state, dict(word.split("=", 1) for word in assignments))
            self._call.wrapped = len(argv)
            self._scope.trace.launch(argv, state, self._scope)
            self._delegate()

    def _script(self, name: str, text: Text) -> Script:
        stops_at_error = "-e" in self._call.invocation.options
        return Script(name, self._spec.language, text, self._arguments, stops_at_error)

    def _text(self, text: str) -> None:
        if self._spec.language != "shell":
            name = self._scope.file or f"the {self._spec.language} code"
            self._script(name, Text(text, is_from_line=True)).run_code(self._call, self._state, self._scope)
            return
        state = child_state(self._state, self._arguments, "-e" in self._call.invocation.options)
        run_shell(text, state, replace(self._scope, runs_text=marks.has_opaque(text)))
        self._delegate()

    def _stdin(self) -> None:
        stdin = self._scope.stdin
        if stdin is not None:
            self._scope = replace(self._scope, stdin=Stream([marks.UNKNOWN]))
            file = stdin.file
            if not file or marks.has_wildcard(file) or not self._file(file, stdin.file_host):
                self._text(stdin.text)
                self._piped_dumps(stdin)

    def _piped_dumps(self, stdin: Stream) -> None:
        """What `gunzip -c dump.sql.gz` or `sed … dump.sql` prints is taken to be the file's statements."""
        if self._spec.language != "sql" or not marks.has_opaque(stdin.text):
            return
        for host, pattern in sorted(stdin.sources):
            is_glob = host == "here" and marks.has_wildcard(pattern)
            paths = self._scope.trace.workspace.matches(pattern, MOST_WORDS) if is_glob else [pattern]
            for path in paths or ():
                self._file(path, host)

    def _entry_point(self, word: str) -> str:
        """Python and Node also run a folder, and Node adds a missing extension."""
        call, files = self._call, self._scope.trace.files
        path = joined(call.cwd, word)
        if self._spec.language == "python" and call.host == "here" and files.is_folder(path):
            return posixpath.join(word, "__main__.py")
        if self._spec.language != "javascript" or word.endswith((".js", ".mjs", ".cjs", ".ts")):
            return word
        packages = files.texts(call.host, posixpath.join(path, "package.json"))
        mains = [posixpath.join(word, main) for text in packages if (main := main_file(text.content))]
        names = [word, f"{word}.js", *(main + end for main in mains for end in ("", ".js", "/index.js"))]
        names.append(posixpath.join(word, "index.js"))
        return next((name for name in names if files.texts(call.host, joined(call.cwd, name))), word)

    def _described_script(self, word: str) -> None:
        """A well-known script, such as manage.py, is described like any program."""
        operands, trace = self._call.invocation.operands, self._scope.trace
        if self._spec.language != "shell" and word in operands and trace.programs.describes(word):
            rest = operands[operands.index(word) + 1 :]
            trace.launch((word.rpartition("/")[2], *rest), self._state, self._scope)

    def _module(self, path: str) -> None:
        for word in (f"{path}/__main__.py", f"{path}.py"):
            for text in open_scripts(word, self._call, self._scope):
                self._script(word, text).run(self._call, self._state, self._scope)

    def _file(self, word: str, host: Host) -> bool:
        """Whether the file could be read, or is known to be a download."""
        call = self._call
        texts = (open_sql if self._spec.language == "sql" else open_scripts)(word, call, self._scope, host)
        if not texts:
            if self._spec.language != "shell":
                call.statements.append(f"{self._spec.language}:unread")
            return "runs-download" in call.signs
        for text in texts:
            if word.startswith("/dev/fd/"):  # `<( )` is text from the line, not a script
                self._text(text.content)
            else:
                self._script(word, text).run(call, self._state, self._scope)
        return True


def _mounts(spec: RunSpec, call: Call) -> Iterator[tuple[str, str]]:
    for mount in select(call.invocation, spec.mounts) if call.host == "here" else ():
        pairs = (pair.partition("=") for pair in mount.split(","))
        keys = {_MOUNT_KEYS.get(key, key): value for key, _, value in pairs}
        outside, inside, *_ = (keys["src"], keys.get("dst", "")) if "src" in keys else (*mount.split(":"), "")
        if inside and outside[:1] in ("/", ".", *marks.OPAQUE):  # any other name is a volume
            yield inside.rstrip("/"), joined(call.cwd, outside).rstrip("/")


def _run_tasks(description: Description, call: Call, state: State, scope: Scope) -> None:
    assert description.tasks
    identity = repr((call.cwd, call.invocation.argv))
    if identity in scope.expanding or marks.has_mark(call.cwd):
        return
    scope = replace(scope.inside(" ".join(call.invocation.path)), expanding=scope.expanding | {identity})

    def read(path: str) -> str | None:
        texts = scope.trace.files.texts("here", joined(call.cwd, path))
        text = in_full(texts[-1], scope) if texts else None
        return text.content if text else None

    def variable(name: str) -> str:
        value = replace(scope, file="").variable(name, child_state(state))
        return marks.UNSET if value is None else " ".join(items(value))

    try:
        steps = find_steps(description.tasks, call.invocation, call.cwd, read, variable)
    except PastLimit:
        name = f"The task file of {call.invocation.program}"
        scope.trace.report_unread(name, "It is too large or too intricate.")
        return
    if steps:
        run_steps(steps, call.invocation.program, call, state, scope, is_from_line=False)
