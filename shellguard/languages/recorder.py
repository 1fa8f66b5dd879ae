"""Turns the calls that a program makes into steps, whatever its language."""

from collections.abc import Sequence

from shellguard import marks
from shellguard.languages import values
from shellguard.languages.steps import ShellText, Statement, Step, Words
from shellguard.languages.values import ENVIRONMENT, STDIN, for_shell, has_variable, is_unresolved, join_paths
from shellguard.programs.schema import Action
from shellguard.workspace.places import is_secret

# What code does to a file is recorded as the command that does the same, whose effects the rules know.
_COMMANDS = {
    Action.DELETE: "rm",
    Action.DELETE_TREE: "rm -r",
    Action.EMPTY: "truncate --size=0",
    Action.WRITE: "tee",
    Action.APPEND: "tee -a",
    Action.EDIT: "sed -i -e ;",
    Action.CREATE: "touch",
    Action.MAKE_FOLDER: "mkdir -p",
    Action.COPY: "cp",
    Action.MOVE: "mv",
}
_MODES = {"w": Action.WRITE, "a": Action.APPEND, "x": Action.CREATE, "wx": Action.CREATE, "r+": Action.EDIT}


class Recorder:
    def __init__(self, language: str, home: str, file: str, arguments: tuple[str, ...]) -> None:
        self.language = language
        self.home = home
        self.file = file  # the program's own path; UNKNOWN for code on the line
        self.arguments = arguments
        self.folder = ""  # where the program has moved to, if anywhere
        self.line = 1  # of the call that is being recorded
        self.steps: list[Step] = []
        self._files_read: set[str] = set()

    def environment(self, name: str, default: str = marks.UNKNOWN) -> str:
        return self.home if name == "HOME" else values.variable(name, default)

    def expand_user(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith("~/") else path

    def content_of(self, path: str) -> str:
        return marks.SECRET if is_secret(join_paths(["/", self.folder, path])) else marks.UNKNOWN

    def change_folder(self, path: str) -> None:
        self.folder = join_paths([self.folder, path])

    def change(self, action: Action, *paths: str) -> None:
        """Only paths that can be worked out count."""
        targets = [join_paths([self.folder, path]) for path in paths]
        if all(paths) and not any(map(is_unresolved, targets)):
            self._record_words((*_COMMANDS[action].split(), "--", *targets))

    def open(self, path: str, mode: str) -> None:
        """A file that was read before it is written is being edited."""
        letters = "".join(letter for letter in mode.partition(":")[0] if letter not in "bt")
        action = _MODES.get(letters) or _MODES.get(letters.rstrip("+"))
        if action is None:
            self._files_read.add(path)
        elif path not in ("/dev/stdout", "/dev/stderr") and "://" not in path:
            self.change(Action.EDIT if action is Action.WRITE and path in self._files_read else action, path)

    def start(self, argv: Sequence[str], folder: str = "", *, prints: bool = False) -> None:
        if argv and not marks.has_mark(argv[0]):
            self._record_words(argv, self._folder_for(folder), prints)

    def run_shell(self, text: str, folder: str = "", *, prints: bool = False) -> None:
        if text in (marks.DOWNLOADED, STDIN):
            self.evaluate(text)
        elif text.strip() and not is_unresolved(text[0]):
            self._record_text(for_shell(text, quoted=False), self._folder_for(folder), prints)

    def evaluate(self, code: str) -> None:
        if code == marks.DOWNLOADED:
            self.steps.append(Words(("eval", marks.DOWNLOADED), self.line))
        elif code == STDIN:
            self.steps.append(Statement(f"{self.language}:runs-stdin", self.line))

    def print(self, text: str) -> None:
        """Records only what may be a secret or a download."""
        if STDIN in text:
            self._record_words(["cat"], prints=True)
        # A script that mentions a variable may never have been given it.
        is_on_the_line = self.file == marks.UNKNOWN
        if ENVIRONMENT in text and is_on_the_line:
            self._record_words(["env"], prints=True)
        holds_secret = marks.SECRET in text or marks.CREDENTIAL in text
        if holds_secret or marks.DOWNLOADED in text or (has_variable(text) and is_on_the_line):
            self._record_words(["echo", text], prints=True)

    def send(self, url: str, body: str) -> None:
        if any(mark in url + body for mark in (STDIN, ENVIRONMENT, marks.SECRET)):
            self._record_words(["curl", "--data-binary", "@-" if body == STDIN else body, "--", url])

    def _folder_for(self, folder: str) -> str:
        return join_paths([self.folder, folder]) if folder else self.folder

    def _record_words(self, argv: Sequence[str], folder: str = "", prints: bool = False) -> None:
        if folder or any(map(has_variable, argv)):
            self._record_text(" ".join(for_shell(word, quoted=True) for word in argv), folder, prints)
        else:
            self.steps.append(Words(tuple(map(values.with_public_marks, argv)), self.line, prints))

    def _record_text(self, text: str, folder: str, prints: bool) -> None:
        if folder:
            text = f"cd -- {for_shell(folder, quoted=True)} || exit; {text}"
        self.steps.append(ShellText(text, self.line, prints=prints))
