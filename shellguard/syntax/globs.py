"""Parentheses inside a word: bash's extended globs, and zsh's groups and glob qualifiers.

The tree has only `*`, `?` and `[…]`, so a group is text that is not modelled, apart from a whole `!(…)`.
Qualifiers that only choose among the matches are dropped, which leaves a pattern that matches no less.
"""

import re

from shellguard.marks import UNKNOWN
from shellguard.syntax.build import evaluated, unmodelled
from shellguard.syntax.source import CONTINUATIONS, WORD_END, Source
from shellguard.syntax.tree import Literal, Parameter, Part, Word

NUMBER_RANGE = re.compile(r"<[0-9]*-[0-9]*>")
ANY_NUMBER = Literal("[0-9]*")

_WORD_END = re.compile(rf"{CONTINUATIONS}(?:{WORD_END}|\}})")
_DELIMITED = r"(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<%s>[^\[{(<]).*?(?P=%s))"
_QUALIFIER = re.compile(
    rf"[oO]?e(?P<code>{_DELIMITED % ('a', 'a')})|[oO]?\+(?P<function>[\w.-]+)"
    rf"|[amcLlYdugf][MwhmsdkKpPgGtT]?[-+=]?[0-9?{UNKNOWN}]+|[oO][nLlamcdN]|%[bc]?|\[[^\]]*\]"
    rf"|[ugf]{_DELIMITED % ('b', 'b')}|(?P<rewrites>P{_DELIMITED % ('c', 'c')}|:.*|{UNKNOWN})"
    r"|[-/F.@=p*rwxAIERWXsStUG^MTNDn,]",
    re.DOTALL,
)


def opens_extended_glob(parts: list[Part]) -> bool:
    return _last_character(parts) in ("?", "*", "+", "@", "!")


def add_group(parts: list[Part], group: Word, source: Source, start: int, end: int) -> None:
    """Adds the group between `start` and `end` to the parts that come before it."""
    text = "".join(part.text if type(part) is Literal else UNKNOWN for part in group.parts)
    # zsh's meaning is taken in bash too, where `*(…)` is an error unless extglob is on.
    may_qualify = source.zsh or _last_character(parts) in ("*", "?")
    is_last = _WORD_END.match(source.text, end) or text.startswith("#q")
    qualifiers = _qualifiers(text.removeprefix("#q"), source) if parts and may_qualify and is_last else None
    if qualifiers is None:
        last = parts[-1] if parts else None
        is_whole_name = parts == [Literal("!")] or (type(last) is Literal and last.text.endswith("/!"))
        is_exclusion = is_whole_name and not source.zsh and (is_last or source.text.startswith("/", end))
        if not source.zsh and type(last) is Literal:  # its last character belongs to the group
            parts[-1:] = [Literal(last.text[:-1])] if len(last.text) > 1 else []
        parts.append(Parameter("", False, "except", (group,)) if is_exclusion else unmodelled(group))
        return
    running = (found for found in qualifiers if found["function"] or found["code"])
    scripts = [found["function"] or found["code"][1:-1] for found in running]
    if scripts or UNKNOWN in text or any(found["rewrites"] for found in qualifiers):
        typed, line = source.text[start:end], source.line_at(start)
        runs = [evaluated(Word((Literal(script, quoted=True),)), typed, line) for script in scripts]
        parts.append(unmodelled(group, *runs))


def _last_character(parts: list[Part]) -> str:
    last = parts[-1] if parts else None
    return last.text[-1:] if type(last) is Literal and not last.quoted else ""


def _qualifiers(text: str, source: Source) -> list[re.Match[str]] | None:
    qualifiers = []
    position = 0
    while position < len(text):
        found = _QUALIFIER.match(text, position)
        if not found or source.state.exhausted():
            return None
        qualifiers.append(found)
        position = found.end()
    return qualifiers
