"""Items of an array or of the positional parameters."""

from shellguard import marks
from shellguard.analysis.context.state import Value
from shellguard.analysis.context.values import made_from
from shellguard.analysis.words.parameters import length
from shellguard.request import Dialect
from shellguard.syntax import tree

_STAR = ((tree.Literal("*"),), (tree.Literal("*", quoted=True),))


def is_joined(part: tree.Part) -> bool:
    """Whether it makes one word of an array, as "$*" does."""
    if type(part) is not tree.Parameter or not part.quoted:
        return False
    return part.name != "@" if part.index is None else part.index.parts[:1] in _STAR


def subscripted(value: Value, index: str, dialect: Dialect) -> Value:
    if isinstance(value, tuple) or (value is None and dialect == "bash"):
        return picked(value or (), index, first=int(dialect == "zsh"))
    # Plain text is its own only item in bash, and is indexed by character in zsh.
    is_whole = index in ("@", "*") or (index == "0" and dialect == "bash")
    return value if is_whole else made_from(value or "")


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
        return made_from(*values)
    return values[at] if at < len(values) else None
