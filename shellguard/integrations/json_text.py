"""Adding to and removing from JSON text, leaving every other character as it is, comments included."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from shellguard.languages.agent_settings import without_comments

Path = Sequence[str | int]  # keys of objects, and indexes of arrays

_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value_start: int
    end: int


class _Container(NamedTuple):
    start: int
    children: list[_Child]
    close: int  # where its closing bracket is


def add(text: str, path: Path, key: str | None, value: Any) -> str:
    """Adds a last member to the object at the path or, with no key, a last item to the array."""
    plain = without_comments(text)
    container = _find(plain, path)
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    unit, newline = indented[1] if indented else "  ", "\r\n" if "\r\n" in text else "\n"
    label = "" if key is None else f"{json.dumps(key)}: "
    rows = f"\n{label}{json.dumps(value, indent=unit)}"
    added = rows.replace("\n", newline + unit * (len(path) + 1))
    tail = len(text[: container.close].rstrip())  # after any comment on the last child
    if not container.children:
        return f"{text[:tail]}{added}{newline}{unit * len(path)}{text[container.close :]}"
    end = container.children[-1].end
    return f"{text[:end]},{text[end:tail]}{added}{text[tail:]}"


def remove(text: str, path: Path) -> str:
    plain = without_comments(text)
    container = _find(plain, path[:-1])
    children = container.children
    index = max(index for index, child in enumerate(children) if child.key == path[-1])
    child = children[index]
    start = len(text[: child.start].rstrip())
    around = text[container.start + 1 : start] + text[child.end : container.close]
    if len(children) == 1 and not around.strip():
        return text[: container.start + 1] + text[container.close :]
    if plain[start - 1] == " " and not re.match(r",?[ \t]*[\r\n]", plain[child.end :]):
        start = child.start  # the line break ends a comment
    if len(children) == 1:
        return text[:start] + text[child.end :]
    if child is children[-1]:
        comma = plain.index(",", children[index - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[child.end :]
    comma = plain.index(",", child.end)
    return text[:start] + text[child.end : comma] + text[comma + 1 :]


def _find(plain: str, path: Path) -> _Container:
    container = _container(plain, _skip(plain, 0))
    for step in path:
        starts = {child.key: child.value_start for child in container.children}
        container = _container(plain, starts[step])
    return container


def _container(plain: str, start: int) -> _Container:
    children: list[_Child] = []
    position = _skip(plain, start + 1)
    while plain[position] not in "]}":
        key, value_start = len(children), position
        if plain[start] == "{":
            key, key_end = _DECODER.raw_decode(plain, position)
            value_start = _skip(plain, key_end)
        end = _DECODER.raw_decode(plain, value_start)[1]
        children.append(_Child(key, position, value_start, end))
        position = _skip(plain, end)
    return _Container(start, children, position)


def _skip(plain: str, position: int) -> int:
    found = _SEPARATORS.match(plain, position)
    assert found
    return found.end()
