"""`test`, `[` and `[[`: which way they go, where the values alone decide it."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from operator import eq, ge, gt, le, lt, ne

from shellguard import marks
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State
from shellguard.analysis.context.values import joined
from shellguard.analysis.words.choices import Expandable, names_in

_FILE_TESTS = frozenset({"-d", "-e", "-f", "-r", "-s", "-w", "-x", "-L"})
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "-eq": eq, "-ne": ne, "-lt": lt, "-le": le, "-gt": gt, "-ge": ge,
}  # fmt: skip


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
    for test, path in pairwise(words):
        if test in _FILE_TESTS:
            scope.trace.tested_paths.add(joined(scope.cwd(state), path))
    # On the line itself every branch is judged, so only a script needs the answer.
    holds = None if scope.file is None else _holds(words)
    return Result(state if holds is not False else None, state if holds is not True else None)


def after_testing(tested: Iterable[Expandable], result: Result, scope: Scope) -> Result:
    """`[ -n "$x" ] && rm -r "$x"/*` is not about `/*`: once tested, a missing value counts as unknown."""
    state = result.ok
    if state is None or state is not result.failed:
        return result
    empty = [name for name in names_in(tested) if scope.variable(name, state) in (None, "", marks.UNSET)]
    if empty:
        state = state.assign(dict.fromkeys(empty, marks.UNKNOWN))
    return Result(state, state)
