"""A text that is being parsed, and the state of that parse.

Parsing does not stop at a syntax error. It records the first one and goes on, so that what was read is kept.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from time import thread_time
from typing import NamedTuple

from shellguard.syntax import limits
from shellguard.syntax.tree import Node, Redirect, Word

CONTINUATIONS = r"(?:\\\n)*"
WORD_END = r"(?=[ \t\n;&|()<>]|\Z)"

_STEPS_BETWEEN_CLOCK_READS = 128
_BLANKS = re.compile(r"(?:[ \t]++|\\\n)++")
_TOKEN = re.compile(r"[;&|()<>]{1,2}|[^\s;&|()<>]{1,20}")


class ParseState:
    """What one attempt at a text shares with the backticks and here-documents in it."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.depth = 0
        self.comments: list[str] = []
        self.error: str | None = None
        self.limit: str | None = None
        self.looks_like_zsh = False
        self.runs_up_to = 0  # bash runs the whole lines before an error, and this is where they end
        self._steps = 0

    def exhausted(self) -> bool:
        self._steps += 1
        if self.limit is None:
            if self.depth > limits.MAX_NESTING:
                self.limit = limits.TOO_DEEP
            elif self._steps % _STEPS_BETWEEN_CLOCK_READS == 0 and thread_time() > self.deadline:
                self.limit = limits.TOO_SLOW
        return self.limit is not None


class PendingDocument(NamedTuple):
    """A `<<` whose document starts after the next newline."""

    redirect: Redirect
    delimiter: str
    expands: bool
    strips_tabs: bool


# Reads the commands from a position up to a closer, or to the end with "". Also returns where it stopped.
CommandReader = Callable[["Source", int, str], tuple[Node, int]]


class Source:
    def __init__(
        self, text: str, zsh: bool, state: ParseState, read_commands: CommandReader, line: int = 1
    ) -> None:
        self.text = text
        self.zsh = zsh
        self.state = state
        self.read_commands = read_commands
        self.pending: list[PendingDocument] = []
        self.words: dict[int, tuple[Word, int]] = {}  # by start, so that none is decoded twice
        self.in_substitution = False
        self._line = line
        self._line_position = 0

    def inner(self, text: str, position: int) -> Source:
        """Text from `position` that the shell unescapes or cuts out before it reads it."""
        return Source(text, self.zsh, self.state, self.read_commands, self.line_at(position))

    def line_at(self, position: int) -> int:
        """Counts from the position last asked for, which is always near."""
        if position >= self._line_position:
            self._line += self.text.count("\n", self._line_position, position)
        else:
            self._line -= self.text.count("\n", position, self._line_position)
        self._line_position = position
        return self._line

    def skip_blanks(self, position: int) -> int:
        blanks = _BLANKS.match(self.text, position)
        return blanks.end() if blanks else position

    def skip_comment(self, position: int) -> int:
        end = self.text.find("\n", position)
        end = len(self.text) if end < 0 else end
        self.state.comments.append(self.text[position:end])
        return end

    def close(self, position: int, closer: str, opened_at: int) -> int:
        """Steps over the closer that must stand at `position`."""
        if self.text.startswith(closer, position):
            return position + len(closer)
        self.fail(f"A closing {closer} is missing", opened_at)
        return position

    def unexpected(self, position: int) -> None:
        token = _TOKEN.match(self.text, position)
        self.fail(f"`{token[0]}` is out of place" if token else "A command is cut short", position)

    def fail(self, error: str, position: int) -> None:
        if self.state.error is None:
            self.state.error = f"{error} (line {self.line_at(position)})."
