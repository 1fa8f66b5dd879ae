"""find's own grammar: which paths each of its actions is given."""

import re
from typing import NamedTuple

from shellguard import marks
from shellguard.programs.find_tests import NOT_NAME, FileTest
from shellguard.workspace import places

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
_CHANGING_TESTS = frozenset({"-daystart", "-L", "-follow"})
_MOST_ALTERNATIVES = 32
_MOST_TESTED_WORDS = 200


class FindAction(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    paths: tuple[str, ...]
    tests: tuple[tuple[FileTest, ...], ...]  # for each path, those that its files pass


class _Selection(NamedTuple):
    name: str
    tests: tuple[FileTest, ...] = ()

    @property
    def marked_name(self) -> str:
        """`-type f` alone leaves `find X` as wide as X."""
        if all(test.name == "-type" and test.value in "fd" for test in self.tests):
            return self.name
        return self.name.replace(marks.SOME, marks.TESTED).replace(marks.STAR, marks.TESTED)


_ALL, _SOME = _Selection(marks.STAR), _Selection(marks.SOME)


def _rank(name: str) -> int:
    """How much a selection says; of two that both hold, the one that says more is kept."""
    return {marks.STAR: 0, marks.SOME: 1, marks.EMPTY: 3}.get(name, 2)


def _both(selections: list[_Selection], other: _Selection) -> list[_Selection]:
    both = (_Selection(max(name, other.name, key=_rank), tests + other.tests) for name, tests in selections)
    kept = list(dict.fromkeys(both))
    return kept if len(kept) <= _MOST_ALTERNATIVES else [_SOME]


def _in_either_case(name: str) -> str:
    """The shipped lists ignore case themselves, and must still be able to recognise the name."""
    path = f"/{name}"
    if (
        marks.BRACKET in name
        or places.is_junk(path)
        or places.is_named_like_build(path)
        or places.is_secret(path)
    ):
        return name
    return re.sub("[a-zA-Z]", lambda letter: f"{marks.BRACKET}{letter[0]}{letter[0].swapcase()}]", name)


class _Expression:
    def __init__(self, words: tuple[str, ...], reads_tests: bool) -> None:
        self._reads_tests = reads_tests
        self._words = list(reversed(words))
        self.actions: list[tuple[str, tuple[str, ...], list[_Selection]]] = []
        self.one_level = False
        self.selected = self._alternatives([_ALL])
        while self._words:  # after a stray `)`
            self._alternatives([_ALL])

    def _take(self, count: int = 1) -> tuple[str, ...]:
        return tuple(self._words.pop() if self._words else "" for _ in range(count))

    def _alternatives(self, entering: list[_Selection]) -> list[_Selection]:
        finished: list[_Selection] = []
        current = entering
        while self._words and (word := self._words.pop()) != ")":
            if word in ("-o", "-or", ","):
                finished += current
                current = entering if word == "," else _both(entering, _SOME)
            elif word not in ("-a", "-and"):
                current = self._primary(word, current)
        return list(dict.fromkeys(finished + current))

    def _primary(self, word: str, current: list[_Selection]) -> list[_Selection]:
        if word == "(":
            return self._alternatives(current)
        if word in ("!", "-not"):
            test = FileTest(f"! {self._words[-1]}", self._words[-2]) if self._words[1:] else None
            self._primary(self._take()[0], current)
            return _both(current, self._tested(marks.SOME, test) if test and test.name == NOT_NAME else _SOME)
        if word in _RUNNERS:
            self.actions.append((word, self._command(), current))
        elif word == "-delete" or word in _WRITERS or word in _PRINTERS:
            self.actions.append((word, self._take(_WRITERS.get(word) or _PRINTERS.get(word, 0)), current))
        elif word in _NEUTRAL:
            self.one_level |= (word, *self._take(_NEUTRAL[word])) == ("-maxdepth", "1")
        else:
            return _both(current, self._test(word))
        return current

    def _test(self, word: str) -> _Selection:
        if word == "-empty":
            return _Selection(marks.EMPTY)
        if word in _TESTS_WITHOUT_VALUE or not word.startswith("-"):
            return _SOME
        value = self._take()[0] if self._words[-1:] != ["-delete"] or word.endswith("name") else ""
        if word in ("-name", "-iname") or (word in ("-path", "-ipath") and value.startswith("*/")):
            name = marks.from_pattern(value.removeprefix("*/"))
            return _Selection(_in_either_case(name) if word.startswith("-i") else name)
        if (word, value) in _HOLDING_NOTHING:
            return _Selection(marks.EMPTY)
        is_wide = word == "-type" and value in ("f", "d")
        return self._tested(marks.STAR if is_wide else marks.SOME, FileTest(word, value))

    def _tested(self, name: str, test: FileTest) -> _Selection:
        is_usable = self._reads_tests and test.is_known and len(self._words) < _MOST_TESTED_WORDS
        return _Selection(name, (test,) if is_usable else ())

    def _command(self) -> tuple[str, ...]:
        command: list[str] = []
        while self._words and (word := self._words.pop()) != ";":
            if word == "+" and command[-1:] == ["{}"]:
                break
            command.append(word)
        return tuple(command)


def starting_points(word: str) -> tuple[str, ...]:
    """With an unset variable in place of its folder, GNU find and fd start here, and never at `/`."""
    return (f"./{word}", marks.UNKNOWN) if word and not word.strip(marks.UNSET) else (word,)


def read_find(argv: tuple[str, ...]) -> list[FindAction]:
    start = 1
    while start < len(argv) and (_LEADING_OPTIONS.fullmatch(argv[start]) or argv[start] == "--"):
        start += 1
    end = start
    while end < len(argv) and not argv[end].startswith("-") and argv[end] not in ("(", "!"):
        end += 1
    given = argv[start:end] or (marks.UNKNOWN if "-files0-from" in argv else ".",)
    roots = [root for word in given for root in starting_points(word)]
    expression = _Expression(argv[end:], reads_tests=_CHANGING_TESTS.isdisjoint(argv))
    between = "/" if expression.one_level else f"/{marks.DESCEND}/"
    actions = []
    for name, arguments, selections in expression.actions or [("-print", (), expression.selected)]:
        found = [(root.rstrip("/") + between, one) for root in roots if root for one in selections]
        paths = tuple(folder + one.marked_name for folder, one in found)
        actions.append(FindAction(name, arguments, paths, tuple(one.tests for _, one in found)))
    return actions
