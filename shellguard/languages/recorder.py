"""Turns the calls that a program makes into steps, whatever its language."""

from collections.abc import Sequence

from shellguard import marks
from shellguard.languages.steps import ShellText, Statement, Step, Words
from shellguard.languages.values import (
    CONTENTS,
    ENVIRONMENT,
    STDIN,
    Value,
    exported,
    for_shell,
    has_variable,
    is_unresolved,
    join_paths,
    variable,
)
from shellguard.workspace.places import is_secret

# What code does to a file is recorded as the command that does the same, whose effects the rules know.
DELETE, DELETE_TREE, EMPTY = "rm", "rm -r", "truncate --size=0"
WRITE, APPEND, EDIT, CREATE, MAKE_FOLDER = "tee", "tee -a", "sed -i -e ;", "touch", "mkdir -p"
COPY, MOVE = "cp", "mv"

_OPENING_MODES = {"w": WRITE, "a": APPEND, "x": CREATE, "wx": CREATE, "r+": EDIT}


class Recorder:
    def __init__(self, language: str, home: str, file: str) -> None:
        self.language = language
        self.home = home
        self.file = file  # the program's own path; UNKNOWN for code on the line
        self._files_read: set[str] = set()
        self.steps: list[Step] = []
        self.folder = ""  # where the program has moved to, if anywhere

    def environment(self, name: str, default: str = marks.UNKNOWN) -> str:
        return self.home if name == "HOME" else variable(name, default)

    def expand_user(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith("~/") else path

    def content_of(self, path: str) -> str:
        return marks.SECRET if is_secret(join_paths(["/", self.folder, path])) else marks.UNKNOWN

    def change_folder(self, path: Value) -> None:
        self.folder = join_paths([self.folder, path])

    def change(self, command: str, paths: Sequence[str], line: int) -> None:
        """`command` is one of those above. Only paths that can be worked out count."""
        targets = [join_paths([self.folder, path]) for path in paths]
        if paths and all(paths) and not any(map(is_unresolved, targets)):
            self._record_words((*command.split(), "--", *targets), line)

    def open(self, path: str, mode: str, line: int) -> None:
        """A file that was read before it is written is being edited."""
        letters = "".join(letter for letter in mode.partition(":")[0] if letter not in "bt")
        command = _OPENING_MODES.get(letters) or _OPENING_MODES.get(letters.rstrip("+"))
        if command is None:
            self._files_read.add(path)
        elif path not in ("/dev/stdout", "/dev/stderr") and "://" not in path:
            self.change(EDIT if command == WRITE and path in self._files_read else command, [path], line)

    def start(self, argv: Sequence[str], line: int, folder: str = "", *, prints: bool = False) -> None:
        if argv and not marks.has_mark(argv[0]):
            self._record_words(argv, line, self._folder_for(folder), prints)

    def run_shell(self, text: str, line: int, folder: str = "", *, prints: bool = False) -> None:
        if text in (marks.DOWNLOADED, STDIN):
            self.evaluate(text, line)
        elif text.strip() and not is_unresolved(text[0]):
            self._record_text(for_shell(text, quoted=False), line, self._folder_for(folder), prints)

    def evaluate(self, code: str, line: int) -> None:
        if code == marks.DOWNLOADED:
            self.steps.append(Words(("eval", marks.DOWNLOADED), line))
        elif code == STDIN:
            self.steps.append(Statement(f"{self.language}:runs-stdin", line))

    def print(self, text: str, line: int) -> None:
        """Records only what may be a secret or a download."""
        if STDIN in text:
            self._record_words(["cat"], line, prints=True)
        # A script that mentions a variable may never have been given it.
        is_on_the_line = self.file == marks.UNKNOWN
        if ENVIRONMENT in text and is_on_the_line:
            self._record_words(["env"], line, prints=True)
        holds_secret = marks.SECRET in text or marks.CREDENTIAL in text
        if holds_secret or marks.DOWNLOADED in text or (has_variable(text) and is_on_the_line):
            self._record_words(["echo", text], line, prints=True)

    def send(self, url: str, body: str, line: int) -> None:
        if any(mark in url + body for mark in CONTENTS if mark != marks.DOWNLOADED):
            self._record_words(["curl", "--data-binary", "@-" if body == STDIN else body, "--", url], line)

    def _folder_for(self, folder: str) -> str:
        return join_paths([self.folder, folder]) if folder else self.folder

    def _record_words(self, argv: Sequence[str], line: int, folder: str = "", prints: bool = False) -> None:
        if folder or any(map(has_variable, argv)):
            self._record_text(" ".join(for_shell(word, quoted=True) for word in argv), line, folder, prints)
        else:
            self.steps.append(Words(tuple(map(exported, argv)), line, prints))

    def _record_text(self, text: str, line: int, folder: str, prints: bool) -> None:
        if folder:
            text = f"cd -- {for_shell(folder, quoted=True)} || exit; {text}"
        self.steps.append(ShellText(text, line, prints=prints))
