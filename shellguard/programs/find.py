"""find's own grammar: which paths each of its actions is given."""

import re
from typing import NamedTuple

from shellguard import marks

_LEADING_OPTIONS = re.compile(r"-([HLPEXdsx]+|O\d*)")
_RUNNERS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_WRITERS = {"-fprint": 1, "-fprint0": 1, "-fls": 1, "-fprintf": 2}
_PRINTERS = {"-print": 0, "-print0": 0, "-printf": 1, "-ls": 0}
# These leave the selection as wide as it was. The number is how many values each takes.
_NEUTRAL = dict.fromkeys(("-mindepth", "-maxdepth", "-regextype"), 1) | dict.fromkeys(
    ("-depth", "-d", "-xdev", "-mount", "-follow", "-noleaf", "-daystart", "-true", "-prune", "-quit"), 0
)
_TESTS_WITHOUT_VALUE = frozenset(
    {"-false", "-nouser", "-nogroup", "-readable", "-writable", "-executable", "-acl", "-sparse"}
)
_HOLDING_NOTHING = (("-size", "0"), ("-size", "0c"), ("-xtype", "l"))  # the last: broken links
_MOST_ALTERNATIVES = 32


class FindAction(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    paths: tuple[str, ...]


def _rank(name: str) -> int:
    """How much a selection says; of two that both hold, the one that says more is kept."""
    return {marks.STAR: 0, marks.SOME: 1, marks.EMPTY: 3}.get(name, 2)


def _both(first: list[str], second: list[str]) -> list[str]:
    kept = list(dict.fromkeys(max(one, other, key=_rank) for one in first for other in second))
    return kept if len(kept) <= _MOST_ALTERNATIVES else [marks.SOME]


class _Expression:
    def __init__(self, words: tuple[str, ...]) -> None:
        self._words = list(reversed(words))
        self.actions: list[tuple[str, tuple[str, ...], list[str]]] = []
        self.one_level = False
        self.selected = self._alternatives([marks.STAR])
        while self._words:  # after a stray `)`
            self._alternatives([marks.STAR])

    def _take(self, count: int = 1) -> tuple[str, ...]:
        return tuple(self._words.pop() if self._words else "" for _ in range(count))

    def _alternatives(self, entering: list[str]) -> list[str]:
        finished: list[str] = []
        current = entering
        while self._words and (word := self._words.pop()) != ")":
            if word in ("-o", "-or", ","):
                finished += current
                current = entering if word == "," else _both(entering, [marks.SOME])
            elif word not in ("-a", "-and"):
                current = self._primary(word, current)
        return list(dict.fromkeys(finished + current))

    def _primary(self, word: str, current: list[str]) -> list[str]:
        if word == "(":
            return self._alternatives(current)
        if word in ("!", "-not"):
            self._primary(self._take()[0], current)
            return _both(current, [marks.SOME])
        if word in _RUNNERS:
            self.actions.append((word, self._command(), current))
        elif word == "-delete" or word in _WRITERS or word in _PRINTERS:
            self.actions.append((word, self._take(_WRITERS.get(word) or _PRINTERS.get(word, 0)), current))
        elif word in _NEUTRAL:
            self.one_level |= (word, *self._take(_NEUTRAL[word])) == ("-maxdepth", "1")
        else:
            return _both(current, [self._test(word)])
        return current

    def _test(self, word: str) -> str:
        if word == "-empty":
            return marks.EMPTY
        if word in _TESTS_WITHOUT_VALUE or not word.startswith("-"):
            return marks.SOME
        value = self._take()[0] if self._words[-1:] != ["-delete"] or word.endswith("name") else ""
        if word in ("-name", "-iname") or (word in ("-path", "-ipath") and value.startswith("*/")):
            return marks.from_pattern(value.removeprefix("*/"))
        if (word, value) in _HOLDING_NOTHING:
            return marks.EMPTY
        return marks.STAR if word == "-type" and value in ("f", "d") else marks.SOME

    def _command(self) -> tuple[str, ...]:
        command: list[str] = []
        while self._words and (word := self._words.pop()) != ";":
            if word == "+" and command[-1:] == ["{}"]:
                break
            command.append(word)
        return tuple(command)


def read_find(argv: tuple[str, ...]) -> list[FindAction]:
    start = 1
    while start < len(argv) and (_LEADING_OPTIONS.fullmatch(argv[start]) or argv[start] == "--"):
        start += 1
    end = start
    while end < len(argv) and not argv[end].startswith("-") and argv[end] not in ("(", "!"):
        end += 1
    roots = argv[start:end] or (marks.UNKNOWN if "-files0-from" in argv else ".",)
    expression = _Expression(argv[end:])
    between = "/" if expression.one_level else f"/{marks.DESCEND}/"
    return [
        FindAction(
            name, arguments, tuple(root.rstrip("/") + between + n for root in roots if root for n in names)
        )
        for name, arguments, names in expression.actions or [("-print", (), expression.selected)]
    ]
