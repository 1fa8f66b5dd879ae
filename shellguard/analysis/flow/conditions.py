"""`test`, `[` and `[[`: which way they go, where the values alone decide it."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise
from operator import eq, ge, gt, le, lt, ne

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State
from shellguard.analysis.context.values import joined
from shellguard.analysis.words.choices import Expandable, names_in

_FILE_TESTS = frozenset({"-d", "-e", "-f", "-r", "-s", "-w", "-x", "-L"})
_EXISTENCE_TESTS = frozenset({"-e", "-f", "-s"})
_AND, _OR = ("&&", "-a"), ("||", "-o")
_MOST_ABSENT = 64  # paths; every later call carries the whole set
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "-eq": eq, "-ne": ne, "-lt": lt, "-le": le, "-gt": gt, "-ge": ge,
}  # fmt: skip
ARITHMETIC_TESTS = frozenset({*_COMPARISONS, "-v"})  # in `[[ ]]`, their operands are arithmetic


def _holds(words: Sequence[str]) -> bool | None:
    if any(map(marks.has_mark, words)):
        return None
    match words:
        case [value] | ["-n", value]:
            return bool(value)
        case ["-z", value]:
            return not value
        case [test, ""] if test in _FILE_TESTS:
            return False
        case [left, "=" | "==" | "!=" as operator, right]:
            return (left == right) is (operator != "!=")
        case [left, operator, right] if operator in _COMPARISONS and _NUMBER(left) and _NUMBER(right):
            return _COMPARISONS[operator](int(left), int(right))
        case ["!", *rest] if len(rest) <= 3:
            holds = _holds(rest)
            return None if holds is None else not holds
    return None


def run_test(words: Sequence[str], state: State, scope: Scope) -> Result:
    ok = failed = state
    if paths := [joined(scope.cwd(state), path) for test, path in pairwise(words) if test in _FILE_TESTS]:
        scope.trace.tested_paths.update(paths)
        negated = [term[1:] for term in _terms(words, _AND, _OR) if term[0] == "!"]
        ok = _with_absent_files(negated, state, scope)
        failed = _with_absent_files(_terms(words, _OR, _AND), state, scope)
    # On the line itself every branch is judged, so only a script needs the answer.
    holds = None if scope.file is None else _holds(words)
    return Result(ok if holds is not False else None, failed if holds is not True else None)


def _terms(words: Sequence[str], joiners: tuple[str, ...], others: tuple[str, ...]) -> list[list[str]]:
    """The parts of a test that has just one kind of joiner."""
    if any(word in ("(", *others) for word in words):
        return []
    return [list(term) for is_joiner, term in groupby(words, joiners.__contains__) if not is_joiner]


def _with_absent_files(false_terms: list[list[str]], state: State, scope: Scope) -> State:
    """The state once these parts of a test have turned out false."""
    if scope.host != "here" or len(state.absent) >= _MOST_ABSENT:
        return state
    words = (term[1] for term in false_terms if len(term) == 2 and term[0] in _EXISTENCE_TESTS and term[1])
    paths = (joined(scope.cwd(state), word) for word in words)
    absent = [
        posixpath.normpath(path)
        for path in paths
        if not (marks.has_mark(path) or "/../" in path or scope.trace.files.is_folder(path))
    ]
    return replace(state, absent=state.absent.union(absent)) if absent else state


def after_testing(tested: Iterable[Expandable], result: Result, scope: Scope) -> Result:
    """`[ -n "$x" ] && rm -r "$x"/*` is not about `/*`: once tested, a missing value counts as unknown."""
    ok, failed = result
    if ok is None or failed is None:
        return result
    empty = [name for name in names_in(tested) if scope.variable(name, ok) in (None, "", marks.UNSET)]
    if not empty:
        return result
    unknown = dict.fromkeys(empty, marks.UNKNOWN)
    tested_ok = ok.assign(unknown)
    return Result(tested_ok, tested_ok if failed is ok else failed.assign(unknown))
