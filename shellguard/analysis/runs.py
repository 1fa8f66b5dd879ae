"""What a described program runs: a wrapped command, shell text, code, a script or a task."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.expansion import items
from shellguard.analysis.line_files import Text
from shellguard.analysis.processes import child_state, with_environment
from shellguard.analysis.scope import Scope, Stream
from shellguard.analysis.scripts import open_script, run_code, run_file, run_shell, run_steps
from shellguard.analysis.state import ARGUMENTS, CWD, State
from shellguard.analysis.tasks import find_steps
from shellguard.analysis.values import is_installed_program, is_sensitive, joined
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Description, RunSpec
from shellguard.programs.selectors import select, takes_stdin

is_assignment = re.compile(r"[A-Za-z_]\w*=").match
_STDIN_NAMES = ("-", "/dev/stdin", "/dev/fd/0")
_MOUNT_KEYS = {"source": "src", "target": "dst", "destination": "dst"}


def run_described(description: Description, call: Call, state: State, scope: Scope) -> bool:
    """Whether the call handed its output over to commands that it runs."""
    handed_over = False
    for spec in description.runs:
        if fits(call.invocation, spec.when):
            handed_over |= _run(spec, call, *_entered(spec, call, state, scope))
    if description.tasks and call.host == "here":
        _run_tasks(description, call, state, scope)
    return handed_over


def _entered(spec: RunSpec, call: Call, state: State, scope: Scope) -> tuple[State, Scope]:
    scope = replace(scope.inside(" ".join(call.invocation.path)), in_calling_shell=False)
    if spec.where == "here":
        return state, scope
    elsewhere = replace(scope, host=spec.where, mounts=tuple(_mounts(spec, call)), dialect="bash")
    folder = next(iter(select(call.invocation, spec.workdir)), marks.UNKNOWN)
    return State({CWD: joined(marks.UNKNOWN, folder), ARGUMENTS: ()}), elsewhere


def _mounts(spec: RunSpec, call: Call) -> Iterator[tuple[str, str]]:
    for mount in select(call.invocation, spec.mounts) if call.host == "here" else ():
        keys = {
            _MOUNT_KEYS.get(key, key): value
            for key, _, value in (pair.partition("=") for pair in mount.split(","))
        }
        outside, inside, *_ = (
            (keys["src"], keys["dst"]) if {"src", "dst"} <= keys.keys() else (*mount.split(":"), "")
        )
        if inside and outside[:1] in ("/", ".", *marks.OPAQUE):  # any other name is a volume
            yield inside.rstrip("/"), joined(call.cwd, outside).rstrip("/")


def _run(spec: RunSpec, call: Call, state: State, scope: Scope) -> bool:
    words = select(call.invocation, spec.code)
    if spec.language == "command":
        return _run_command(spec, words, call, state, scope)
    arguments = tuple(select(call.invocation, spec.arguments))
    files = select(call.invocation, spec.file)
    scope = replace(scope, dialect="zsh" if call.invocation.typed_program == "zsh" else "bash")
    handed_over = False
    if words:
        text = (" " if spec.language == "shell" else "\n").join(words)
        handed_over = _run_text(spec, text, arguments, call, state, scope)
    reads_stdin = takes_stdin(spec.code) or any(word in _STDIN_NAMES for word in files)
    if reads_stdin and scope.stdin is not None:
        stdin, scope = scope.stdin, replace(scope, stdin=Stream([marks.UNKNOWN]))
        if not (stdin.file and _run_file(spec, stdin.file, arguments, call, state, scope, stdin.file_host)):
            handed_over = _run_text(spec, stdin.text, arguments, call, state, scope)
    for word in files:
        if word not in _STDIN_NAMES:
            _run_file(spec, word, arguments, call, state, scope)
    return handed_over


def _hand_over(spec: RunSpec, call: Call) -> bool:
    call.transparent = not spec.acts_too and is_installed_program(call.invocation.argv[0])
    if spec.where == "remote" and is_sensitive(call.stdin or ""):
        call.signs.add("copies-secret")
    return True


def _run_command(spec: RunSpec, words: list[str], call: Call, state: State, scope: Scope) -> bool:
    assigned = 0
    while spec.assignments and assigned < len(words) and is_assignment(words[assigned]):
        assigned += 1
    state = with_environment(state, dict(word.split("=", 1) for word in words[:assigned]))
    if assigned == len(words):
        return False
    call.wrapped = len(words) - assigned
    scope.trace.launch(tuple(words[assigned:]), state, scope)
    return _hand_over(spec, call)


def _shell_state(call: Call, state: State, scope: Scope, arguments: tuple[str, ...]) -> State:
    state = child_state(state, scope, arguments)
    return replace(state, options=frozenset({"errexit"})) if "-e" in call.invocation.options else state


def _run_text(
    spec: RunSpec, text: str, arguments: tuple[str, ...], call: Call, state: State, scope: Scope
) -> bool:
    if spec.language == "shell":
        run_shell(
            text,
            _shell_state(call, state, scope, arguments),
            replace(scope, runs_text=bool(marks.has_opaque(text))),
        )
        return _hand_over(spec, call)
    label = f"the {spec.language} code" if scope.file is None else scope.file
    run_code(spec.language, Text(text, is_from_line=True), arguments, label, call, state, scope)
    return False


def _run_file(
    spec: RunSpec, word: str, arguments: tuple[str, ...], call: Call, state: State, scope: Scope
) -> bool:
    if spec.language != "shell" and word in call.invocation.operands and scope.trace.programs.describes(word):
        # A well-known script, such as manage.py, is described like any program.
        rest = call.invocation.operands[call.invocation.operands.index(word) + 1 :]
        scope.trace.launch((word.rpartition("/")[2], *rest), state, scope)
    text = open_script(word, call, scope, host)
    if text is None:
        if spec.language != "shell" and not call.signs:
            call.statements.append(f"{spec.language}:unread")
        return "runs-download" in call.signs
    if word.startswith("/dev/fd/"):  # `<( )` is text from the line, not a script
        _run_text(spec, text.content, (word, *arguments), call, state, scope)
    else:
        state = _shell_state(call, state, scope, (word, *arguments))
        run_file(spec.language, word, text, arguments, call, state, scope)
    return True


def _run_tasks(description: Description, call: Call, state: State, scope: Scope) -> None:
    assert description.tasks
    identity = repr((call.cwd, call.invocation.argv))
    if identity in scope.expanding or marks.has_mark(call.cwd):
        return
    scope = replace(scope.inside(" ".join(call.invocation.path)), expanding=scope.expanding | {identity})
    in_task = replace(scope, file="")

    def read(path: str) -> str | None:
        text = scope.trace.files.text("here", joined(call.cwd, path))
        return text and text.content

    def variable(name: str) -> str:
        value = in_task.variable(name, child_state(state, scope))
        return marks.UNSET if value is None else " ".join(items(value))

    steps = find_steps(description.tasks, call.invocation, call.cwd, read, variable)
    if steps:
        run_steps(steps, call.invocation.program, call, state, scope, is_from_line=False)
