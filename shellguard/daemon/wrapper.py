"""Finds what an agent asked for in its `source SNAPSHOT && eval '…'`, whose other parts change each time."""

from shellguard import syntax
from shellguard.analysis.snapshots import find_snapshot
from shellguard.syntax.tree import AndOr, Literal, Simple, Word


def own_line(line: str) -> str:
    """A line with no wrapper is its own."""
    return (_evaluated(line) or line).strip()


def _evaluated(line: str) -> str | None:
    parsed = syntax.parse(line) if "eval" in line else None
    wrapper = parsed.readings[0] if parsed and not parsed.problem else None
    if not (isinstance(wrapper, AndOr) and find_snapshot(wrapper)):
        return None
    for _, command in wrapper.rest:
        match command:
            case Simple(words=(Word((Literal("eval"),)), Word(parts))):
                texts = [part.text for part in parts if isinstance(part, Literal)]
                return "".join(texts) if len(texts) == len(parts) else None
    return None
