"""What the wrappers share: running one command for each of many values."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.limits import MOST_REPEATS

PLACEHOLDER = re.compile(r"\{(\d?)(\.|/|//|/\.)?\}")


def wrapped_scope(name: str, scope: Scope, runs: int = 1) -> Scope:
    """The scope of the commands that a wrapper starts."""
    repeats = scope.repeats * (runs or 1)
    return replace(scope.inside(name), stdin=None, in_calling_shell=False, repeats=repeats)


def capped(values: list[str], scope: Scope) -> list[str]:
    """Too many values to follow one by one become a single unknown one."""
    return values if len(values) * scope.repeats <= MOST_REPEATS else [unknown_from(*values)]


def substituted(words: tuple[str, ...], placeholder: str, value: str, scope: Scope) -> tuple[str, ...]:
    scope.spend(sum(word.count(placeholder) for word in words) * len(value))
    return tuple(word.replace(placeholder, value) for word in words)


def filled(template: tuple[str, ...], values: tuple[str, ...], quote: Callable[[str], str]) -> list[str]:
    """Put values in place of `{}`, `{2}` and `{.}`, or else after the words."""

    def fill(match: re.Match[str]) -> str:
        position, modifier = match.groups()
        chosen = values[int(position) - 1 :][:1] if position else values
        return marks.UNKNOWN if modifier else " ".join(map(quote, chosen))

    if any(map(PLACEHOLDER.search, template)):
        return [PLACEHOLDER.sub(fill, word) for word in template]
    return [*template, *map(quote, values)]
