"""The reading by bashlex, a port of bash's own grammar. It splits the text by itself, without the scanner.

Importing bashlex builds its parser tables, which is slow, so this module is imported on first use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from bashlex import parser, tokenizer

from shellguard.syntax import limits
from shellguard.syntax.build import listed, plain_text
from shellguard.syntax.commands import DECLARATIONS, read_assignment
from shellguard.syntax.redirects import read_redirect
from shellguard.syntax.source import Source
from shellguard.syntax.tree import (
    Assignment,
    For,
    Function,
    If,
    Node,
    Not,
    Redirect,
    Redirected,
    Simple,
    Subshell,
    While,
    Word,
)
from shellguard.syntax.words import read_word

T = TypeVar("T")

_RAW_WORDS = -1  # the expansion limit at which bashlex leaves words alone; it decodes them wrongly, or hangs


class _Unusable(Exception):
    """bashlex ran out of steps, or split the text where bash would not."""


class _BoundedTokenizer(tokenizer.tokenizer):  # type: ignore[misc]
    steps_left = 0

    def _getc(self, remove_quoted_newline: bool = True) -> Any:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise _Unusable
        return super()._getc(remove_quoted_newline)


def read(source: Source) -> Node | None:
    """None if bashlex cannot read all of the text."""
    # As a group, several lines are one command. bashlex keeps a table entry for each character that it meets.
    text = "{ " + source.text.encode("ascii", "replace").decode() + "\n}"
    reader = parser._parser(text, expansionlimit=_RAW_WORDS)
    reader.tok = _BoundedTokenizer(text, reader.parserstate)
    reader.tok.steps_left = limits.BASHLEX_STEPS_PER_CHARACTER * len(text)
    try:
        group = reader.parse()
    except Exception:  # besides its own errors, it fails with assertions, index errors and type errors
        return None
    if group.kind != "compound" or group.list[-1].pos[1] != len(text):
        return None
    try:
        return _Lowering(source, shift=len("{ ")).node(group)
    except _Unusable:
        return None


class _Lowering:
    def __init__(self, source: Source, shift: int) -> None:
        self._source = source
        self._shift = shift

    def node(self, node: Any) -> Node:
        match node.kind:
            case "command":
                return self._simple(node)
            case "list":
                return listed(part.op if part.kind == "operator" else self.node(part) for part in node.parts)
            case "pipeline" if node.parts[0].kind == "reservedword":
                return Not(listed(self._piped(node.parts[1:])))
            case "pipeline":
                return listed(self._piped(node.parts))
            case "compound":
                return self._compound(node)
            case "function":
                return Function(self._name(node.name), self.node(node.body))
            case "if":
                return self._if(node.parts)
            case "while" | "until":
                condition = self.node(node.parts[1])
                return While(Not(condition) if node.kind == "until" else condition, self.node(node.parts[3]))
            case "for":
                name, *words = [part for part in node.parts if part.kind == "word"]
                has_list = node.parts[2].kind == "reservedword" and node.parts[2].word == "in"
                values = tuple(map(self._word, words)) if has_list else None
                return For(self._name(name), values, self.node(node.parts[-2]))
        raise _Unusable

    def _piped(self, parts: list[Any]) -> Iterator[Node | str]:
        return (part.pipe if part.kind == "pipe" else self.node(part) for part in parts)

    def _compound(self, node: Any) -> Node:
        body = self.node(node.list[len(node.list) // 2])  # alone, or between two brackets
        if len(node.list) > 1 and node.list[0].word == "(":
            body = Subshell(body)
        redirects = tuple(self._decoded(read_redirect, redirect) for redirect in node.redirects)
        return Redirected(body, redirects) if redirects else body

    def _if(self, parts: list[Any]) -> Node:
        """Each further `elif` comes as a list inside the one before."""
        clauses: list[Node] = []
        while parts:
            clauses += [
                self.node(part) for part in parts if type(part) is not list and part.kind != "reservedword"
            ]
            parts = next((part for part in parts if type(part) is list), [])
        branch = clauses.pop() if len(clauses) % 2 else None
        while len(clauses) > 2:
            then = clauses.pop()
            branch = If(clauses.pop(), then, branch)
        return If(clauses[0], clauses[1], branch)

    def _simple(self, node: Any) -> Simple:
        assignments: list[Assignment] = []
        words: list[Word | Assignment] = []
        redirects: list[Redirect] = []
        start, end = self._span(node)
        line = self._source.line_at(start)
        for part in node.parts:
            if part.kind == "redirect":
                redirects.append(self._decoded(read_redirect, part))
            elif (not words or plain_text(words[0]) in DECLARATIONS) and (
                assignment := read_assignment(self._source, self._span(part)[0], bool(words))
            ):
                (words if words else assignments).append(self._checked(assignment, part))
            else:
                words.append(self._word(part))
        return Simple(tuple(assignments), tuple(words), tuple(redirects), self._source.text[start:end], line)

    def _word(self, node: Any) -> Word:
        return self._decoded(read_word, node)

    def _decoded(self, decode: Callable[[Source, int], tuple[T, int] | None], node: Any) -> T:
        return self._checked(decode(self._source, self._span(node)[0]), node)

    def _checked(self, decoded: tuple[T, int] | None, node: Any) -> T:
        """bashlex misjudges where some quotes and substitutions end."""
        if decoded is None or decoded[1] != self._span(node)[1]:
            raise _Unusable
        return decoded[0]

    def _name(self, node: Any) -> str:
        return plain_text(self._word(node)) or ""

    def _span(self, node: Any) -> tuple[int, int]:
        return node.pos[0] - self._shift, node.pos[1] - self._shift
