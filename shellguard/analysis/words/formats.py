"""The text that `printf` and `echo -e` make."""

import math
import re
from collections.abc import Callable, Iterator

from shellguard import marks
from shellguard.analysis.context.values import unknown_from

_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|([abefnrtv\\]))"
)
_LETTERS = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))
_QUOTED_BY_SHELL = re.compile(r"[\x00-\x1f,~#^!]|^=")  # each shell has its own way with these
_NEEDS_ESCAPE = re.compile(r"[^\w@%+=:./\x80-\U0010ffff-]")
_UNSURE_ESCAPE = re.compile(r"\\[c1-7]")
_CONVERSION = re.compile(r"(%[-+ #0'*.\d]*[a-zA-Z%(])")


def _character(match: re.Match[str]) -> str:
    hexadecimal, unicode, octal, letter = match.groups()
    if letter:
        return _LETTERS[letter]
    return marks.scrub(chr(int(octal, 8) if octal else int(hexadecimal or unicode, 16)))


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def echoed(text: str) -> str:
    """As `echo -e` and `%b` read escapes. They differ by shell on octal ones, and `\\c` ends all output."""
    return unknown_from(text) if _UNSURE_ESCAPE.search(text.replace("\\\\", "")) else unescaped(text)


def _converted(conversion: str, values: Iterator[str]) -> str:
    if conversion == "%%":
        return "%"
    value = next(values, marks.UNKNOWN if conversion == "%q" else "")
    if conversion == "%s" or (conversion in ("%d", "%i") and value.isdecimal() and value[0] != "0"):
        return value
    if conversion == "%b":
        return echoed(value)
    if conversion == "%q" and not _QUOTED_BY_SHELL.search(value):
        return _NEEDS_ESCAPE.sub(r"\\\g<0>", value) or "''"
    return unknown_from(value)


def formatted(template: str, values: tuple[str, ...], check_size: Callable[[int], None]) -> str:
    """`check_size` is told the size before the text is made, since the template repeats for spare values."""
    pieces = _CONVERSION.split(template)
    slots = sum(piece != "%%" for piece in pieces[1::2])
    if slots > 1 and any(map(marks.has_mark, values)):  # it may be several, which shifts the rest
        return unknown_from(template, *values)
    if "%b" in pieces and any("\\c" in value for value in values):  # which ends all output
        return unknown_from(template, *values)
    rounds = max(1, math.ceil(len(values) / slots)) if slots else 1
    check_size(rounds * len(template))
    remaining = iter(values)
    return "".join(
        _converted(piece, remaining) if position % 2 else unescaped(piece)
        for _ in range(rounds)
        for position, piece in enumerate(pieces)
    )
