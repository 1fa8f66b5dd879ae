"""The glob patterns of conditions, in which `a|b` is either."""

import fnmatch
import re
from collections.abc import Callable
from functools import cache

from shellguard.programs.schema import Patterns

is_glob = re.compile(r"[*?\[]").search


def listed(patterns: Patterns) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else patterns


@cache
def matcher(patterns: Patterns) -> Callable[[str], object]:
    """A test for text that matches one of the patterns."""
    choices = [choice for pattern in listed(patterns) for choice in pattern.split("|")]
    if not any(map(is_glob, choices)):
        return frozenset(choices).__contains__
    return re.compile("|".join(map(fnmatch.translate, choices))).match


def starts_with(words: tuple[str, ...], pattern: tuple[str, ...], start: int = 0) -> bool:
    """Whether the words from `start` begin with the pattern's, where `**` stands for any number."""
    for position, expected in enumerate(pattern):
        at = start + position
        if expected == "**":
            rest = pattern[position + 1 :]
            return any(starts_with(words, rest, skipped) for skipped in range(at, len(words) + 1))
        if at >= len(words) or not matcher(expected)(words[at]):
            return False
    return True
