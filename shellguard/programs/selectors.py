"""Selectors: how a description picks values out of a command."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from shellguard.errors import UserError
from shellguard.programs.invocation import Invocation

_Picker = Callable[[Invocation], Sequence[str]]
_OPERANDS = re.compile(r"operands(?:\[(-?\d+)?(:)?(-?\d+)?\])?")


def _operand_slice(start: str | None, colon: str | None, stop: str | None) -> slice:
    if start and not colon:
        return slice(int(start), int(start) + 1 or None)
    return slice(int(start) if start else None, int(stop) if stop else None)


def _picker(term: str) -> _Picker:
    if match := _OPERANDS.fullmatch(term):
        chosen = _operand_slice(*match.groups())
        return lambda command: command.operands[chosen]
    if term == "after--":
        return lambda command: () if command.dashes_at is None else command.operands[command.dashes_at :]
    if term == "stdin":
        return lambda command: ()  # not among the words: see `takes_stdin`
    if term.startswith("'"):
        return lambda command: (term[1:],)
    if term.startswith(("-", "+", "^")):
        return lambda command: command.options.get(term, ())
    if term.endswith("="):
        return lambda command: [word[len(term) :] for word in command.operands if word.startswith(term)]
    raise UserError(f"{term!r} is not a selector")


@cache
def pickers(selector: str) -> tuple[_Picker, ...]:
    return tuple(map(_picker, selector.split()))


def select(invocation: Invocation, selector: str) -> list[str]:
    return [value for pick in pickers(selector) for value in pick(invocation)]


def takes_stdin(selector: str) -> bool:
    return "stdin" in selector.split()
