"""The files and environment that a task runner would see, and the limits on reading them."""

import posixpath
import re
from collections.abc import Callable, Iterable

from shellguard import marks

_MAX_TEXT = 8_000_000
_MAX_WORK = 500_000

is_shell_script = re.compile(r"\s*#!.*\b(?:ba|z|da)?sh\b").match


class Unreadable(Exception):
    """The task file is missing or broken, or does not hold the task, so the runner fails too."""


class PastLimit(Exception):
    """The runner may go on where reading has to stop."""


class Surroundings:
    def __init__(self, cwd: str, read: Callable[[str], str | None], variable: Callable[[str], str]) -> None:
        self.cwd = cwd
        self.variable = variable
        self._read = read
        self._text_left = _MAX_TEXT
        self._work_left = _MAX_WORK

    def spend(self, work: int = 1) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise PastLimit

    def path(self, name: str, folder: str | None = None) -> str:
        return posixpath.normpath(posixpath.join(folder or self.cwd, name))

    def read(self, path: str) -> str | None:
        text = None if marks.has_mark(path) else self._read(path)
        if text is None:
            return None
        self._text_left -= len(text)
        if self._text_left < 0:
            raise PastLimit
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    def first_of(self, names: Iterable[str], *, upwards: bool = False) -> tuple[str, str]:
        """The path and text of the first of these files in the folder, or else in the nearest above it."""
        folder = self.path(".")
        while True:
            for path in (self.path(name, folder) for name in names):
                if (text := self.read(path)) is not None:
                    return path, text
            if not upwards or folder == posixpath.dirname(folder):
                raise Unreadable
            folder = posixpath.dirname(folder)


def line_of(text: str, *sought: str) -> int:
    """The line of the last text, each being looked for after the one before it."""
    position = 0
    for each in sought:
        position = max(text.find(each, position), position)
    return text.count("\n", 0, position) + 1
