"""The one option parser, driven by a program's description."""

import re
from typing import NamedTuple

from shellguard.programs.schema import Description

_SPECIFICATION = re.compile(r"(.+?)(=\?|==|=)?")
_FOLLOWING_WORDS = {"=": 1, "==": 2}


class Option(NamedTuple):
    spellings: tuple[str, ...]
    takes: str = ""  # "", "=", "==" or "=?"


def option_table(specification: str, prefix: str = "") -> dict[str, Option]:
    table = {}
    for entry in specification.split():
        pieces = [match.groups("") for match in map(_SPECIFICATION.fullmatch, entry.split("|")) if match]
        names = [name for name, _ in pieces]
        for name, takes in pieces:
            table[name] = Option(tuple(prefix + name for name in names), takes or pieces[-1][1])
    return table


class OptionReader:
    """Takes the options of one command from its words."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self.words = words
        self.position = 1
        self.given: dict[str, list[str]] = {}

    def read(self, word: str, table: dict[str, Option], description: Description | None) -> None:
        """Record the option or cluster in `word`, which has just been taken, with its values."""
        name, equals, value = word.partition("=")
        is_listed = word in table or (len(name) > 2 and name in table)
        has_whole_names = description is not None and description.style == "words"
        if is_listed or has_whole_names or word.startswith("--") or word[1:].isdigit():
            option = table.get(name) or self._find_long(name, table, description)
            self._record(option, value if equals else None)
        else:
            self._read_cluster(word, table, description)
            if description is None:  # with no description, `-force` may as well be one option
                self.given.setdefault(name, [""])

    def read_bundle(self, letters: str, table: dict[str, Option]) -> None:
        """tar's `czf FILE`: each letter's value is one of the next words."""
        for letter in letters:
            self._record(table.get(f"-{letter}") or Option((f"-{letter}",)), None)

    def _find_long(self, name: str, table: dict[str, Option], description: Description | None) -> Option:
        """What a name that is not in the table stands for."""
        spellings: tuple[str, ...] = (name,)
        if description and description.style == "words":  # Go's flags take one dash or two
            spellings = ("-" + name.lstrip("-"), "--" + name.lstrip("-"))
        known = [spelling for spelling in spellings if spelling in table]
        if description and description.abbreviations and len(name) > 2:
            known += sorted((full for full in table if full.startswith(name)), key=len)
        return table[known[0]] if known else Option(spellings, self._unlisted_takes(description))

    def _unlisted_takes(self, description: Description | None) -> str:
        following = self.words[self.position : self.position + 1]
        takes = description and description.unlisted_take_values and following
        return "=" if takes and not following[0].startswith("-") else ""

    def _read_cluster(self, word: str, table: dict[str, Option], description: Description | None) -> None:
        unlisted_takes = self._unlisted_takes(description) if len(word) == 2 else ""
        for after, letter in enumerate(word[1:], 2):
            option = table.get(f"-{letter}") or Option((f"-{letter}",), unlisted_takes)
            if option.takes:
                self._record(option, word[after:] or None)
                return
            self._record(option, None)

    def _record(self, option: Option, attached: str | None) -> None:
        count = _FOLLOWING_WORDS.get(option.takes, 0) if attached is None else 0
        taken = self.words[self.position : self.position + count]
        self.position += len(taken)
        values = self.given.setdefault(option.spellings[0], [])
        values.append(taken[-1] if taken else attached or "")
        for spelling in option.spellings[1:]:
            self.given[spelling] = values
