"""Decodes `$name` and `${…}`."""

from __future__ import annotations

import re
from collections.abc import Callable

from shellguard.syntax import contexts
from shellguard.syntax.build import evaluated, unmodelled, with_tildes
from shellguard.syntax.contexts import Context
from shellguard.syntax.source import Source
from shellguard.syntax.tree import Literal, Parameter, Part, Word

TextReader = Callable[[Source, int, Context], tuple[Word, int]]

NAME = r"[A-Za-z_][A-Za-z0-9_]*+(?:\\\n[A-Za-z0-9_]*+)*"

_BARE = re.compile(rf"(?P<prefix>)(?P<name>{NAME}|[0-9@*#?$!-])")
_ZSH_BARE = re.compile(rf"(?P<prefix>[#+=~^]+(?=[A-Za-z_])|)(?P<name>{NAME}|[0-9]+|[@*#?$!-])")
_ZSH_SUBSCRIPT = re.compile(r"""\[[^\]\s"';]{1,200}\]""")
_ZSH_MODIFIERS = re.compile(r"(?::[htreaAlquPQ])+")
_HEAD = re.compile(
    r"(?P<flags>\([^()$`}]*\))?(?P<prefix>[#!](?=\w|[@*#?$!-]\})|[+=~^]*)"
    rf"""(?P<name>{NAME}|[0-9]+|[@*#?!-]|\$(?![({{\['"\w])|)"""
)
_OPERATOR = re.compile(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|:|")
_ZSH_OPERATOR = re.compile(r":[htrea](?=\})|(?=:[A-Za-z#|*^/:&])|" + _OPERATOR.pattern)
_FLAG_ARGUMENT = re.compile(r"([^\w@#%~(])[^)]*?\1")
_PREFIX_OPERATORS = {"#": "length", "!": "indirect"}
_MODELLED_MODIFIERS = {":h", ":t", ":r", ":e", ":a"}


def read_bare_parameter(source: Source, start: int, quoted: bool, read_in: TextReader) -> tuple[Part, int]:
    """Reads what follows a `$` with no bracket."""
    head = (_ZSH_BARE if source.zsh else _BARE).match(source.text, start)
    if not head:
        return Literal("$", quoted), start
    name, end = head["name"].replace("\\\n", ""), head.end()
    if not source.zsh:
        return Parameter(name, quoted), end
    index = None
    operator = _PREFIX_OPERATORS.get(head["prefix"], "other") if head["prefix"] else ""
    if _ZSH_SUBSCRIPT.match(source.text, end):
        index, end = read_subscript(source, end, read_in)
    if modifiers := _ZSH_MODIFIERS.match(source.text, end):
        operator = modifiers[0] if modifiers[0] in _MODELLED_MODIFIERS and not operator else "other"
        end = modifiers.end()
    return Parameter(name, quoted, operator, (), index), end


def read_braced_parameter(source: Source, start: int, quoted: bool, read_in: TextReader) -> tuple[Part, int]:
    """Reads what follows `${`."""
    head = _HEAD.match(source.text, start)
    assert head
    name, prefix, position = head["name"].replace("\\\n", ""), head["prefix"], head.end()
    index = None
    if source.text.startswith("[", position):
        index, position = read_subscript(source, position, read_in)
    found = (_ZSH_OPERATOR if source.zsh else _OPERATOR).match(source.text, position)
    assert found
    operator = found[0]
    operands, position = _read_operands(source, found.end(), operator, quoted, read_in)
    end = source.close(position, "}", start)

    if "e" in _FLAG_ARGUMENT.sub("", head["flags"] or ""):  # zsh expands the value once more
        value = Word((Literal(": ", quoted=True), Parameter(name, True, operator, operands, index)))
        code = evaluated(value, source.text[start - 2 : end], source.line_at(start))
        return unmodelled(code, name=name, quoted=quoted), end
    if head["flags"] or not name or (operands and not operator):
        operator = "other"
    elif prefix:
        lists_keys = prefix == "!" and index is not None
        operator = "other" if operator or lists_keys else _PREFIX_OPERATORS.get(prefix, "other")
    return Parameter(name, quoted, operator, operands, index), end


def read_subscript(source: Source, start: int, read_in: TextReader) -> tuple[Word, int]:
    source.notes.depth += 1
    index, end = read_in(source, start + 1, contexts.SUBSCRIPT)
    source.notes.depth -= 1
    return index, source.close(end, "]", start)


def _read_operands(
    source: Source, start: int, operator: str, quoted: bool, read_in: TextReader
) -> tuple[tuple[Word, ...], int]:
    if operator in _MODELLED_MODIFIERS or (not operator and source.text.startswith("}", start)):
        return (), start
    unquoted = contexts.ZSH_OPERAND if source.zsh and not quoted else contexts.OPERAND
    if operator == ":":
        first, second = contexts.OFFSET, contexts.QUOTED_OPERAND
    elif operator.startswith("/"):
        first, second = (
            contexts.SEARCH_PATTERN,
            contexts.QUOTED_OPERAND if source.zsh and quoted else unquoted,
        )
    else:
        # A pattern keeps its wildcards and its own quoting inside double quotes.
        is_pattern = operator.startswith(("#", "%", "^", ","))
        first = second = contexts.QUOTED_OPERAND if quoted and not is_pattern else unquoted
    operand, end = read_in(source, start, first)
    if not source.text.startswith(("/", ":"), end):
        return (with_tildes(operand),), end
    other, end = read_in(source, end + 1, second)
    return (with_tildes(operand), with_tildes(other)), end
