"""Puts parts and nodes together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from shellguard.syntax.tree import (
    AndOr,
    Background,
    Literal,
    Node,
    Parameter,
    Part,
    Pipeline,
    Sequence,
    Simple,
    Substitution,
    Tilde,
    Word,
)

_TILDE = re.compile(r"~([\w.+-]*)(?=[/:]|\Z)")
_TILDE_IN_LIST = re.compile(r"(?<=:)" + _TILDE.pattern)


def plain(text: str) -> Word:
    return Word((Literal(text),))


def plain_text(word: object) -> str | None:
    """The text of a word that has no quoting and no expansion."""
    if type(word) is Word and len(word.parts) == 1:
        part = word.parts[0]
        if type(part) is Literal and not part.quoted:
            return part.text
    return None


def joined(parts: list[Part]) -> Word:
    """Merges neighbouring literals with the same quoting."""
    if len(parts) < 2:
        return Word(tuple(parts))
    merged: list[Part] = []
    for quoted, run in groupby(parts, lambda part: part.quoted if type(part) is Literal else None):
        if quoted is None:
            merged += run
        else:
            merged.append(Literal("".join([part.text for part in run if type(part) is Literal]), quoted))
    return Word(tuple(merged))


def with_tildes(word: Word, start: int = 0, after_colons: bool = False) -> Word:
    """Finds a tilde at `start` in the first part and, in an assigned value, after each colon."""
    parts: list[Part] = []
    for index, part in enumerate(word.parts):
        if type(part) is not Literal or part.quoted or "~" not in part.text:
            parts.append(part)
            continue
        tildes = [_TILDE.match(part.text, start)] if index == 0 else []
        if after_colons:
            tildes += _TILDE_IN_LIST.finditer(part.text)
        position = 0
        for tilde in tildes:
            # Something quoted or expanded in the user's name makes the tilde plain text.
            if tilde and (tilde.end() < len(part.text) or index == len(word.parts) - 1):
                parts += [Literal(part.text[position : tilde.start()]), Tilde(tilde[1])]
                position = tilde.end()
        parts.append(Literal(part.text[position:]))
    return Word(tuple(part for part in parts if part != Literal("")))


def unmodelled(*operands: Word, name: str = "", quoted: bool = False) -> Parameter:
    return Parameter(name, quoted, "other", operands)


def evaluated(code: Word, source: str, line: int) -> Word:
    """Text that zsh runs as code in the middle of an expansion."""
    return Word((Substitution(Simple((), (plain("eval"), code), (), source, line)),))


def sequence(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else Sequence(tuple(items))


def members(node: Node) -> Iterator[Node]:
    """The commands of a list, in order, through its groups and its `&&` and `||` chains."""
    if type(node) is Sequence:
        for item in node.items:
            yield from members(item)
    elif type(node) is AndOr:
        yield from members(node.first)
        for _, item in node.rest:
            yield from members(item)
    else:
        yield node


def listed(tokens: Iterable[Node | str]) -> Node:
    """Groups commands by the operators between them. An operator that follows no command is dropped."""
    items: list[Node] = []
    chain: list[tuple[str, Node]] = []
    pipeline: list[Node] = []
    joiner = ""
    for token in (*tokens, ";"):
        if not isinstance(token, str):
            pipeline.append(token)
        elif token != "|":
            if pipeline:
                chain.append((joiner, pipeline[0] if len(pipeline) == 1 else Pipeline(tuple(pipeline))))
                pipeline, joiner = [], token
            if chain and token not in ("&&", "||"):
                item = chain[0][1] if len(chain) == 1 else AndOr(chain[0][1], tuple(chain[1:]))
                items.append(Background(item) if token == "&" else item)
                chain = []
    return sequence(items)
