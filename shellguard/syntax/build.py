"""Helpers that build and inspect the words and lists of the tree."""

import re
from collections.abc import Iterator
from itertools import groupby

from shellguard.syntax import tree
from shellguard.syntax.tree import Literal, Node, Parameter, Part, Word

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
                parts += [Literal(part.text[position : tilde.start()]), tree.Tilde(tilde[1])]
                position = tilde.end()
        parts.append(Literal(part.text[position:]))
    return Word(tuple(part for part in parts if part != Literal("")))


def unmodelled(*operands: Word, name: str = "", quoted: bool = False) -> Parameter:
    return Parameter(name, quoted, "other", operands)


def evaluated(code: Word, source: str, line: int) -> Word:
    """Text that zsh runs as code in the middle of an expansion."""
    return Word((tree.Substitution(tree.Simple((), (plain("eval"), code), (), source, line)),))


def sequence(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else tree.Sequence(tuple(items))


def members(node: Node) -> Iterator[Node]:
    """The commands of a list, in order, through its groups and its `&&` and `||` chains."""
    if type(node) is tree.Sequence:
        for item in node.items:
            yield from members(item)
    elif type(node) is tree.AndOr:
        yield from members(node.first)
        for _, item in node.rest:
            yield from members(item)
    else:
        yield node
