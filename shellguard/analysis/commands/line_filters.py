"""Which lines of a file grep, head, tail, sed and jq print, where their words show that."""

import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

from shellguard import marks
from shellguard.programs.invocation import Invocation
from shellguard.programs.selectors import select

LineFilter = Callable[[Sequence[str], int], bool]  # given all lines, whether the one at an index is printed

_SEARCHES = (("grep",), ("rg",), ("ag",), ("ack",), ("git", "grep"))
_CLASSES = {"alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "digit": "0-9", "upper": "A-Z", "lower": "a-z"}
_CLASSES |= {"space": r"\s", "blank": r" \t"}
# Python's matcher can take very long with these, so then only the pattern's words are looked for.
_may_be_slow = re.compile(r"\)[*+{]|(?:[*+{?][^*+{?|]*+){3}").search
_LONGEST_MATCHED_LINE = 300
_MOST_CONTEXT = 1000


def has(invocation: Invocation, options: str) -> bool:
    return not invocation.options.keys().isdisjoint(options.split())


def search_patterns(invocation: Invocation) -> list[str]:
    """Empty for another program, and where a pattern is not known."""
    if invocation.path not in _SEARCHES or has(invocation, "-f --match"):
        return []
    patterns = select(invocation, "-e") or select(invocation, "operands[0]")
    if any(map(marks.has_opaque, patterns)):
        return []
    return [line for pattern in patterns for line in marks.shown(pattern).split("\n")]


def line_filter(invocation: Invocation) -> LineFilter | None:
    if patterns := search_patterns(invocation):
        return _search(invocation, patterns)
    choose = _BY_PROGRAM.get(invocation.program)
    return choose(invocation) if choose else None


def _translated(pattern: str, invocation: Invocation) -> str:
    program = invocation.typed_program
    if program == "fgrep" or has(invocation, "-F --fixed-strings -Q --literal"):
        return re.escape(pattern)
    is_extended = program in ("egrep", "rg", "ag", "ack")
    if not (is_extended or has(invocation, "-E -P --extended-regexp --perl-regexp")):
        pattern = re.sub(r"(\\?)([(){}|+?])|\\.", _with_other_escape, pattern)
    pattern = re.sub(r"\[:(\w+):]", lambda found: _CLASSES.get(found[1], r"\S"), pattern)
    return pattern.replace(r"\<", r"\b").replace(r"\>", r"\b")


def _with_other_escape(found: re.Match[str]) -> str:
    """In a basic expression, it is the backslash that makes these characters special."""
    return found[0] if not found[2] else found[2] if found[1] else f"\\{found[2]}"


def _search(invocation: Invocation, patterns: list[str]) -> LineFilter:
    source = "|".join(_translated(pattern, invocation) for pattern in patterns)
    ignores_case = invocation.program == "ag" or has(invocation, "-i -y -S --ignore-case --smart-case")
    flags = re.IGNORECASE if ignores_case else re.NOFLAG
    words = re.compile("|".join(re.findall(r"(?<![\\\w])\w{3,}", source)), flags)
    exact = None
    if has(invocation, "-w --word-regexp"):
        source = rf"(?<!\w)(?:{source})(?!\w)"
    with suppress(re.error, OverflowError, RecursionError), warnings.catch_warnings(action="ignore"):
        exact = None if _may_be_slow(source.replace("(?", "(")) else re.compile(source, flags)
    is_inverted = has(invocation, "-v --invert-match")

    def is_selected(line: str) -> bool:
        if exact is None or len(line) > _LONGEST_MATCHED_LINE or has(invocation, "-x --line-regexp"):
            return is_inverted or words.search(line) is not None
        if has(invocation, "-o --only-matching"):  # a setting's name alone gives nothing away
            return any(found.end() > len(re.split("[=:]", line)[0]) + 4 for found in exact.finditer(line))
        return (exact.search(line) is None) is is_inverted

    after, before = (min(_count(invocation, f"{one} -C") or 0, _MOST_CONTEXT) for one in ("-A", "-B"))
    return lambda lines, index: any(map(is_selected, lines[max(0, index - after) : index + before + 1]))


def _count(invocation: Invocation, options: str) -> int | None:
    """From one of the options, or from the old form `-5`."""
    given = select(invocation, options) + [word[1:] for word in invocation.argv if word.startswith("-")]
    return next((int(word) for word in given if re.fullmatch("[0-9]{1,9}", word)), None)


def _head_or_tail(invocation: Invocation) -> LineFilter | None:
    count = _count(invocation, "-n") if invocation.options else 10
    if count is None or has(invocation, "-c"):
        return None
    if invocation.typed_program == "tail":
        return lambda lines, index: index >= len(lines) - count
    return lambda lines, index: index < count


def _sed(invocation: Invocation) -> LineFilter | None:
    found = re.fullmatch(r"([0-9]{1,9})(?:,([0-9]{1,9}))?p", "".join(invocation.operands[:1]))
    if not (found and has(invocation, "-n")) or len(invocation.operands) > 2:
        return None
    return lambda lines, index: int(found[1]) <= index + 1 <= max(int(found[1]), int(found[2] or 0))


def _jq(invocation: Invocation) -> LineFilter | None:
    """A plain path prints the lines with its last key, and all that is indented below them."""
    found = re.fullmatch(r"(?:\.(\w+))+", "".join(invocation.operands[:1]))

    def is_printed(lines: Sequence[str], index: int) -> bool:
        depth = len(lines[index]) + 1
        for line in reversed(lines[: index + 1]):
            indent = len(line) - len(line.lstrip())
            if indent < depth and found and f'"{found[1]}"' in line:
                return True
            depth = min(depth, indent) if line.strip() else depth
        return False

    return is_printed if found else None


_BY_PROGRAM = {"head": _head_or_tail, "sed": _sed, "jq": _jq}
