"""The words inside a name, and their classes."""

import re
from collections.abc import Iterator

from msgspec import Struct

_find_pieces = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]").findall
_SHORTEST_STEM = 2
_LONGEST_COMPOUND = 24


class Lexicon(Struct, frozen=True):
    """Each table gives a word's class."""

    verbs: dict[str, str]
    nouns: dict[str, str]
    modifiers: dict[str, str]

    def words(self, name: str) -> list[str]:
        """`deleteUsers`, `delete-users` and `deleteusers` all give "delete" and "user"."""
        return [word for piece in _find_pieces(name) for word in self._split(piece.lower())]

    def _known(self, word: str) -> str | None:
        for form in _singulars(word):
            if form in self.verbs or form in self.nouns or form in self.modifiers:
                return form
        return None

    def _split(self, piece: str) -> tuple[str, ...]:
        if known := self._known(piece):
            return (known,)
        if len(piece) <= _LONGEST_COMPOUND:
            for cut in range(_SHORTEST_STEM, len(piece) - _SHORTEST_STEM + 1):
                if (first := self._known(piece[:cut])) and (second := self._known(piece[cut:])):
                    return first, second
        return (piece,)


def _singulars(word: str) -> Iterator[str]:
    yield word
    if word.endswith("s") and len(word) > 3:
        yield from (word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y")
