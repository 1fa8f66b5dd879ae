"""Word splitting: how expanded pieces become a command's arguments."""

import re
from functools import lru_cache

from shellguard import marks
from shellguard.analysis.context.state import State
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import Inherited

BLANKS = " \t\n"

_WILDCARD = re.compile(r"[*?\[]")
_UNCLOSED_BRACKET = re.compile(f"{marks.BRACKET}(?![^/]{{1,200}}?\\])")


def with_wildcards(text: str) -> str:
    return marks.from_pattern(text) if _WILDCARD.search(text) else text


def with_plain_brackets(text: str) -> str:
    """A `[` that nothing closes is an ordinary character."""
    return _UNCLOSED_BRACKET.sub("[", text) if marks.BRACKET in text else text


def separators_in(state: State) -> str | None:
    """None: they are not known."""
    value = state.stored("IFS")
    if value is None or value is Inherited.VALUE:
        return BLANKS
    return value if isinstance(value, str) and not marks.has_mark(value) else None


@lru_cache(maxsize=64)
def separator_pattern(separators: str) -> re.Pattern[str]:
    """Group 1 is set for a separator that is not white space, which ends even an empty field."""
    blank = re.escape("".join(character for character in separators if character in BLANKS))
    other = re.escape("".join(character for character in separators if character not in BLANKS))
    blank, other = (f"[{characters}]" if characters else "(?!)" for characters in (blank, other))
    return re.compile(f"(?:{blank})*+({other})(?:{blank})*|(?:{blank})+")


class Fields:
    """The fields of one word, as they are built from left to right."""

    __slots__ = ("_finished", "_pieces", "size")

    def __init__(self) -> None:
        self._finished: list[str] = []
        self._pieces: list[str] = []
        self.size = 0

    def add(self, text: str) -> None:
        """Even empty text starts a field, as `""` does."""
        self._pieces.append(text)
        self.size += len(text)

    def end(self) -> None:
        if self._pieces:
            self._finished.append(with_plain_brackets("".join(self._pieces)))
            self._pieces = []

    def add_split(self, text: str, separators: str | None, globbing: bool) -> None:
        if separators is None:
            self.add(unknown_from(text))
            return
        split = separator_pattern(separators).split(text)
        for position in range(0, len(split), 2):
            if position:
                if split[position - 1]:
                    self.add("")
                self.end()
            if piece := split[position]:
                self.add(with_wildcards(piece) if globbing else piece)

    def finish(self) -> list[str]:
        self.end()
        return self._finished
