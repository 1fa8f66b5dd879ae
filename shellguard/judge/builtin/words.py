"""The words inside a name, and their classes."""

import re

from msgspec import Struct

_find_pieces = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]").findall
_LONGEST_NAME = 80
_LONGEST_COMPOUND = 24
# Shorter words turn up inside others by chance, as "ban" does in "bandit".
_SHORTEST_AFFIX = 4
_SHORT_PREFIXES = frozenset({"rm", "del", "mk", "ls", "get", "set", "add", "zap", "clr"})
_SHORT_SUFFIXES = frozenset({"del", "get", "set", "add", "zap", "key"})
# "deleted" and "undelete" hold a verb without being an order to do it.
_INFLECTIONS = frozenset({"s", "es", "e", "d", "ed", "ing", "ped", "ted", "able", "er", "ers", "or", "ly"})
_NEGATIONS = ("un", "no")


class Lexicon(Struct, frozen=True):
    """Each table gives a word's class."""

    verbs: dict[str, str]
    nouns: dict[str, str]
    modifiers: dict[str, str]
    whole: frozenset[str]  # words that only look like compounds

    def word_class(self, word: str) -> str | None:
        return self.verbs.get(word) or self.noun_class(word) or self.modifiers.get(word)

    def noun_class(self, word: str) -> str | None:
        if word.endswith("s") and word not in self.nouns:
            for singular in (word[:-1], word[:-2], word[:-3] + "y"):
                if singular in self.nouns:
                    return self.nouns[singular]
        return self.nouns.get(word)

    def words(self, name: str) -> list[str]:
        """`deleteUser`, `delete-user` and `deleteuser` all give "delete" and "user"."""
        return [word for piece in _find_pieces(name[:_LONGEST_NAME]) for word in self._split(piece.lower())]

    def _is_affix(self, word: str, short: frozenset[str]) -> bool:
        return bool(self.word_class(word)) if len(word) >= _SHORTEST_AFFIX else word in short

    def _split(self, piece: str) -> tuple[str, ...]:
        if self.word_class(piece) or piece in self.whole or len(piece) > _LONGEST_COMPOUND:
            return (piece,)
        halves = [(piece[:cut], piece[cut:]) for cut in range(1, len(piece))]
        for start, end in halves:
            if self.word_class(start) and self.word_class(end):
                return start, end
        for start, end in halves:
            if self._is_affix(end, _SHORT_SUFFIXES) and not start.endswith(_NEGATIONS):
                return *self._split(start), end
        for start, end in reversed(halves):
            if self._is_affix(start, _SHORT_PREFIXES):
                return (piece,) if end in _INFLECTIONS else (start, end)
        return (piece,)
