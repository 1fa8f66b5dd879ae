"""Turns the calls that a program makes into steps, whatever its language.

A value is a string with marks, or a list of them. An environment variable stands in it as the inside of a
shell's `${...}` between two NULs, so that the shell's evaluator looks it up.
"""

import posixpath
import re
import shlex
from collections.abc import Sequence

from shellguard import marks
from shellguard.analysis.steps import ShellText, Statement, Step, Words
from shellguard.workspace.places import is_protected

Value = str | list[str]

STDIN = "\ufdef"  # what the program reads from its standard input; never leaves this package
TEMPORARY = f"/tmp/tmp{marks.FRESH}"
MAX_VALUE_LENGTH = 16_384

# Code that names none of these is not parsed for what it writes.
PROTECTED_FILE_HINTS = (r"\.(?:env[\w.]*|\w+rc|z?profile|db|sqlite3?|pem|key)['\"`]", r"\.ssh\b", r"/etc/")

_VARIABLE_EDGE = "\0"
_is_plain_default = re.compile(r"[\w./@:+-]*").fullmatch


def as_text(value: Value) -> str:
    return value if isinstance(value, str) and len(value) <= MAX_VALUE_LENGTH else marks.UNKNOWN


def literal(text: str) -> str:
    return text.replace(_VARIABLE_EDGE, marks.UNKNOWN)


def is_spelled_out(text: str) -> bool:
    return _VARIABLE_EDGE not in text and not marks.has_mark(text)


def join_paths(parts: Sequence[Value]) -> str:
    """As Python joins them: an absolute part starts afresh."""
    return posixpath.join("", *map(as_text, parts))


def parent_of(path: str) -> str:
    if not is_spelled_out(path):
        return marks.UNKNOWN
    return posixpath.normpath(posixpath.join(path, ".."))


def _for_shell(text: str, *, quoted: bool) -> str:
    pieces = text.replace(STDIN, marks.UNKNOWN).split(_VARIABLE_EDGE)
    pieces[1::2] = [f'"${{{name}}}"' if quoted else f"${{{name}}}" for name in pieces[1::2]]
    if quoted:
        pieces[::2] = [piece and shlex.quote(piece) for piece in pieces[::2]]
    return "".join(pieces) or "''"


class Recorder:
    def __init__(self, language: str, home: str, file: str) -> None:
        self.language = language
        self.home = home
        self.file = file  # the program's own path
        self.files_read: set[str] = set()
        self.steps: list[Step] = []
        self.folder = ""  # where the program has moved to, if anywhere

    def environment(self, name: str, default: str = marks.UNKNOWN) -> str:
        if name == "HOME":
            return self.home
        if not (name.isascii() and name.isidentifier()):
            return marks.UNKNOWN
        if_unset = f":-{default}" if _is_plain_default(default) else ":?"
        return f"{_VARIABLE_EDGE}{name}{if_unset}{_VARIABLE_EDGE}"

    def expand_user(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith("~/") else path

    def change_folder(self, path: Value) -> None:
        self.folder = join_paths([self.folder, path])

    def delete(self, paths: Value, line: int, *, recursive: bool) -> None:
        command = ("rm", "-r", "--") if recursive else ("rm", "--")
        for path in filter(None, [paths] if isinstance(paths, str) else paths):
            self._act_on(command, [path], line)

    def overwrite(self, path: str, line: int) -> None:
        """Only a protected file can be lost to new text, and one that was read first is being edited."""
        if path not in self.files_read and is_protected(join_paths(["/", self.folder, path])):
            self._act_on(("tee", "--"), [path], line)

    def empty(self, path: str, line: int) -> None:
        self._act_on(("truncate", "--size=0", "--"), [path], line)

    def transfer(self, program: str, paths: Sequence[str], line: int) -> None:
        """`program` is cp or mv."""
        self._act_on((program, "--"), paths, line)

    def _act_on(self, command: Sequence[str], paths: Sequence[str], line: int) -> None:
        targets = [join_paths([self.folder, path]) for path in paths]
        if not any(marks.UNKNOWN in target or STDIN in target for target in targets):
            self._record_words((*command, *targets), line, folder="")

    def start(self, argv: Sequence[str], line: int, folder: str = "") -> None:
        if argv and not marks.has_mark(argv[0]):
            self._record_words(argv, line, self._folder_for(folder))

    def run_shell(self, text: str, line: int, folder: str = "") -> None:
        if text in (marks.DOWNLOADED, STDIN):
            self.evaluate(text, line)
        elif text.strip() and not text.startswith(marks.UNKNOWN):
            self._record_text(_for_shell(text, quoted=False), line, self._folder_for(folder))

    def evaluate(self, code: str, line: int) -> None:
        if code == marks.DOWNLOADED:
            self.steps.append(Words(("eval", marks.DOWNLOADED), line))
        elif code == STDIN:
            self.steps.append(Statement(f"{self.language}:runs-stdin", line))

    def _folder_for(self, folder: str) -> str:
        return join_paths([self.folder, folder]) if folder else self.folder

    def _record_words(self, argv: Sequence[str], line: int, folder: str) -> None:
        if folder or any(_VARIABLE_EDGE in word for word in argv):
            self._record_text(" ".join(_for_shell(word, quoted=True) for word in argv), line, folder)
        else:
            self.steps.append(Words(tuple(word.replace(STDIN, marks.UNKNOWN) for word in argv), line))

    def _record_text(self, text: str, line: int, folder: str) -> None:
        if folder:
            text = f"cd -- {_for_shell(folder, quoted=True)} || exit; {text}"
        self.steps.append(ShellText(text, line))
