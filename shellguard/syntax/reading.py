"""Has both parsers read a text, and keeps each distinct reading."""

from __future__ import annotations

from time import monotonic

from shellguard.syntax import limits
from shellguard.syntax.source import Notes, Source
from shellguard.syntax.tree import Parsed
from shellguard.syntax.tree_sitter_reading import read_commands


def parse(text: str, dialect: str = "bash") -> Parsed:
    """Never raises. Text that is not bash is tried as zsh, since callers often do not know the shell."""
    deadline = monotonic() + limits.MAX_SECONDS
    if len(text) > limits.MAX_CHARACTERS:
        head = parse(text[: text.rfind("\n", 0, limits.OVERSIZE_HEAD) + 1], dialect)
        return Parsed(head.readings, head.comments, limits.TOO_LONG)
    parsed = _read(text, dialect == "zsh", deadline)
    if parsed.problem:
        other = _read(text, dialect != "zsh", deadline)
        if not other.problem:
            return other
    return parsed


def warm() -> None:
    """Loads what the first line would otherwise wait for."""
    parse("a | b")


def _read(text: str, zsh: bool, deadline: float) -> Parsed:
    notes = Notes(deadline)
    reading, _ = read_commands(Source(text, zsh, notes, read_commands), 0, "")
    return Parsed((reading,), tuple(notes.comments), notes.problem)
