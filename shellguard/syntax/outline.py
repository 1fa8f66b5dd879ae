"""A statement with its words taken out, and the way back from bashlex's tree of it to ours.

`if grep -q "$x" f; then echo no >&2; fi >log` has the outline `if c ; then c ; fi > x`. Each token can have
a value: a `c` has its command, a `>` its redirect, and an opener a function to apply to the body. So the
forms that bashlex lacks are spelled as ones that it has. A `case`, for one, is a group of groups.
The token `stray` stands for text that fits nowhere, which bashlex then rejects.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from shellguard.syntax.build import sequence
from shellguard.syntax.tree import AndOr, Background, If, Node, Not, Pipeline, Redirected, While


class Outline:
    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.values: list[Any] = []
        self.positions: list[int] = []  # in the text

    def add(self, token: str, value: object, position: int) -> None:
        self.tokens.append(token)
        self.values.append(value)
        self.positions.append(position)

    def without_structure(self) -> Node:
        """The commands with only their pipes and chains, for an outline that has no valid tree."""
        pairs = zip(self.tokens, self.values, strict=True)
        return _grouped([value if token == "c" else token for token, value in pairs])

    def to_tree(self, node: Any) -> Node:
        """Our tree for one of bashlex's nodes."""
        value = self.values[node.pos[0]]
        result: Node
        match node.kind:
            case "command":
                result = value
            case "list" | "pipeline":
                result = self._list(node.parts)
            case "compound":
                result = self.to_tree(node.list[len(node.list) // 2])  # alone, or between two brackets
                if len(node.list) > 1 and value:
                    result = value(result)
                if node.redirects:
                    result = Redirected(result, tuple(self.values[one.pos[0]] for one in node.redirects))
            case "for":
                result = value(self.to_tree(node.parts[-2]))
            case "function":
                result = value(self.to_tree(node.body))
            case "while" | "until":
                condition, body = self._clauses(node.parts)
                result = While(Not(condition) if node.kind == "until" else condition, body)
            case _:
                result = _branches(*self._clauses(node.parts))
        return result

    def _list(self, parts: list[Any]) -> Node:
        """Commands and operators take turns, after any `!`."""
        if parts[0].kind == "reservedword":
            prefixed: Node = self.values[parts[0].pos[0]](self._list(parts[1:]))
            return prefixed
        items = [self.tokens[one.pos[0]] if at % 2 else self.to_tree(one) for at, one in enumerate(parts)]
        return _grouped(items)

    def _clauses(self, parts: list[Any]) -> Iterator[Node]:
        """What stands between the keywords. bashlex gives a further `elif` as a keyword that holds a list."""
        for part in parts:
            if part.kind != "reservedword":
                yield self.to_tree(part)
            elif isinstance(part.word, list):
                yield from self._clauses(part.word)


def _branches(condition: Node, then: Node, *rest: Node) -> If:
    """The rest is an `else`, or the clauses from an `elif` on."""
    return If(condition, then, _branches(*rest) if len(rest) > 1 else next(iter(rest), None))


def _grouped(tokens: Iterable[Node | str]) -> Node:
    """Nests a list, which bashlex gives flat. An operator that follows no command is dropped."""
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
