"""A statement with its words taken out, and the way back from bashlex's tree of it to ours.

`if grep -q "$x" f; then echo no >&2; fi >log` has the outline `if c ; then c ; fi > x`. Each token can have
a meaning: a `c` has its command, a `>` its redirect, and an opener a function to apply to the body. So the
forms that bashlex lacks are spelled as ones that it has. A `case`, for one, is a group of groups.
The token `stray` stands for text that fits nowhere, which bashlex then rejects.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from shellguard.syntax.build import listed
from shellguard.syntax.tree import If, Node, Not, Redirected, While


class Outline:
    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.meanings: list[Any] = []
        self.positions: list[int] = []  # in the text

    def add(self, token: str, meaning: object, position: int) -> None:
        self.tokens.append(token)
        self.meanings.append(meaning)
        self.positions.append(position)

    def without_structure(self) -> Node:
        """The commands with only their pipes and chains, for an outline that has no valid tree."""
        pairs = zip(self.tokens, self.meanings, strict=True)
        return listed([meaning if token == "c" else token for token, meaning in pairs])

    def lowered(self, node: Any) -> Node:
        """Our tree for one of bashlex's nodes."""
        meaning = self.meanings[node.pos[0]]
        result: Node
        match node.kind:
            case "command":
                result = meaning
            case "list" | "pipeline":
                result = self._list(node.parts)
            case "compound":
                result = self.lowered(node.list[len(node.list) // 2])  # alone, or between two brackets
                if len(node.list) > 1 and meaning:
                    result = meaning(result)
                if node.redirects:
                    result = Redirected(result, tuple(self.meanings[one.pos[0]] for one in node.redirects))
            case "for":
                result = meaning(self.lowered(node.parts[-2]))
            case "function":
                result = meaning(self.lowered(node.body))
            case "while" | "until":
                condition, body = self._clauses(node.parts)
                result = While(Not(condition) if node.kind == "until" else condition, body)
            case _:
                result = _branches(*self._clauses(node.parts))
        return result

    def _list(self, parts: list[Any]) -> Node:
        """Commands and operators take turns, after any `!`."""
        if parts[0].kind == "reservedword":
            prefixed: Node = self.meanings[parts[0].pos[0]](self._list(parts[1:]))
            return prefixed
        return listed(
            [self.tokens[one.pos[0]] if at % 2 else self.lowered(one) for at, one in enumerate(parts)]
        )

    def _clauses(self, parts: list[Any]) -> Iterator[Node]:
        """What stands between the keywords. bashlex gives a further `elif` as a keyword that holds a list."""
        for part in parts:
            if part.kind != "reservedword":
                yield self.lowered(part)
            elif isinstance(part.word, list):
                yield from self._clauses(part.word)


def _branches(condition: Node, then: Node, *rest: Node) -> If:
    """The rest is an `else`, or the clauses from an `elif` on."""
    return If(condition, then, _branches(*rest) if len(rest) > 1 else next(iter(rest), None))
