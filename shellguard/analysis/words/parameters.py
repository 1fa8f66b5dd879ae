"""The subscripts and operators of `${name…}`."""

import fnmatch
import posixpath
import re
from collections.abc import Callable
from typing import TypeVar

from shellguard import marks
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import Value
from shellguard.request import Dialect
from shellguard.syntax import tree

Items = TypeVar("Items", str, tuple[str, ...])

# Matching tries many pieces of the value, so a long one is not worked out.
_LONGEST_MATCHED = 500
_PLAIN_REPLACEMENT = re.compile(rf"[^&\\]{{0,{_LONGEST_MATCHED}}}").fullmatch
_STAR = ((tree.Literal("*"),), (tree.Literal("*", quoted=True),))

_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda text: text[:1].upper() + text[1:],
    ",": lambda text: text[:1].lower() + text[1:],
    ":h": lambda text: posixpath.dirname(text.rstrip("/")) or ("/" if text.startswith("/") else "."),
    ":t": lambda text: posixpath.basename(text.rstrip("/")),
    ":r": lambda text: posixpath.splitext(text)[0],
    ":e": lambda text: posixpath.splitext(text)[1][1:],
}


def is_joined(part: tree.Part) -> bool:
    """Whether it makes one word of an array, as "$*" does."""
    if type(part) is not tree.Parameter or not part.quoted:
        return False
    return part.name != "@" if part.index is None else part.index.parts[:1] in _STAR


def subscripted(value: Value, index: str, dialect: Dialect) -> Value:
    if isinstance(value, tuple) or (value is None and dialect == "bash"):
        return picked(value or (), index, first=1 if dialect == "zsh" else 0)
    # Plain text is its own only item in bash, and is indexed by character in zsh.
    is_whole = index in ("@", "*") or (index == "0" and dialect == "bash")
    return value if is_whole else unknown_from(value or "")


def picked(values: tuple[str, ...], index: str, first: int) -> Value:
    """A wildcard or an unknown value may be any number of items, so those after it have no place."""
    if index in ("@", "*"):
        return values
    if index == "#":
        return length(values)
    if len(values) == 1 and marks.has_opaque(values[0]):
        return values[0]
    at = int(index) - first if index.isdecimal() and len(index) < 9 else -1
    if at < 0 or any(map(marks.has_mark, values[:at])):
        return unknown_from(*values)
    return values[at] if at < len(values) else None


def is_modelled(pattern: str) -> bool:
    """Character classes and extended globs are beyond fnmatch."""
    return not (marks.has_opaque(pattern) or "(" in pattern or marks.BRACKET + ":" in pattern)


def matches(pattern: str) -> Callable[[str], object]:
    """The pattern's wildcards are marks."""
    return re.compile(fnmatch.translate(marks.as_pattern(pattern).replace("[^", "[!"))).match


def transformed(value: str, operator: str, operands: list[str]) -> str:
    if value == marks.UNSET and operator != "other":
        return value
    if operator in _CONVERSIONS and not any(operands) and value[-1:] not in marks.OPAQUE:
        return _CONVERSIONS[operator](value)
    pattern = operands[0] if operands else ""
    if operator == ":" and not marks.has_mark(value):
        return sliced(value, operands) if is_slice(operands) else marks.UNKNOWN
    is_blind = marks.has_opaque(value) and (marks.has_wildcard(pattern) or len(value) == 1)
    if len(value) <= _LONGEST_MATCHED and is_modelled(pattern) and not is_blind:
        if operator in ("#", "##", "%", "%%"):
            return _trimmed(value, operator, pattern)
        new = "".join(operands[1:])
        is_plain = not marks.has_wildcard(pattern) and _PLAIN_REPLACEMENT(new)
        if operator.startswith("/") and is_plain and (pattern or (value and operator[1:] in ("#", "%"))):
            return _replaced(value, operator, pattern, new)
    return unknown_from(value, *operands)


def length(value: Value) -> str:
    """Of a text, or of an array."""
    return marks.UNKNOWN if marks.has_mark("".join(value or "")) else str(len(value or ""))


def is_missing(value: Value, counts_empty: bool, dialect: Dialect) -> bool | None:
    """Whether `${name-word}` takes the word, or with `counts_empty`, `${name:-word}`. None: it may."""
    if value in (None, marks.UNSET, (marks.UNSET,)):
        return True
    if value == ():
        return True if counts_empty or dialect == "bash" else None
    text = "".join(value or "")
    if not text:  # shells differ on an array of empty items
        return counts_empty and (isinstance(value, str) or None)
    return False if text.strip(marks.OPAQUE) else None


def is_slice(operands: list[str]) -> bool:
    return bool(operands) and all(re.fullmatch(r"\s*-?(0|[1-9]\d{0,8})\s*", operand) for operand in operands)


def sliced(value: Items, operands: list[str]) -> Items:
    offset, *length = map(int, operands)
    rest = value[offset:] if -offset <= len(value) else value[:0]
    return rest[: length[0]] if length else rest


def _trimmed(value: str, operator: str, pattern: str) -> str:
    fits = matches(pattern)
    sizes = range(len(value) + 1)
    for size in reversed(sizes) if len(operator) == 2 else sizes:
        cut = size if operator[0] == "#" else len(value) - size
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fits(removed):
            break
    else:
        removed, kept = "", value
    # A wildcard's matches may hold more of the pattern than it shows, though never a slash.
    is_inside_wildcard = marks.has_wildcard(value if len(operator) == 2 or not removed else removed)
    is_by_component = pattern.strip(marks.STAR) == "/"
    if is_inside_wildcard and marks.has_wildcard(pattern) and not is_by_component:
        return marks.UNKNOWN
    return kept


def _replaced(value: str, operator: str, old: str, new: str) -> str:
    if operator == "/#":
        return new + value[len(old) :] if value.startswith(old) else value
    if operator == "/%":
        return value.removesuffix(old) + new if value.endswith(old) else value
    return value.replace(old, new, -1 if operator == "//" else 1)
