"""Splits SQL into statements and the commands to its client. A quote that is never closed hides nothing."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class ClientCommand(NamedTuple):
    name: str
    rest: str  # of its line


_MAX_STATEMENTS = 100_000

_COMMENT = r"(?:--|# )[^\r\n]*+|/\*.*?(?:\*/|\Z)"
_STRING = "|".join(rf"{q}(?:[^{q}\\]++|{q}{q}|\\.|\\(?={q}))*{q}" for q in "'\"")
# The bound keeps a text of tags that are never closed from taking quadratic time.
_DOLLAR_QUOTED = r"(?<![\w\"$])\$(?P<tag>(?:[^\W\d]\w*+)?\$)(?:[^$]*+\$){1,400}?(?P=tag)"
_QUOTED = rf"{_STRING}|`[^`]*+`|(?<![\w\])])\[[^\[\]]++\]|{_DOLLAR_QUOTED}"
_BATCH_END = r"\n(?i:go)(?: \d+)?(?![\w$#])"
_BACKSLASH_COMMAND = r"\\G|\\[!?]|\\[a-zA-Z]+\+?"

_PART = re.compile(
    rf"(?:(?!{_BATCH_END})\s|{_COMMENT})*+"
    rf"(?:(?P<command>{_BACKSLASH_COMMAND}|\.[a-z]+|system\b|source\b)[ \t]*(?P<rest>(?<!\\G)[^\n]*|)"
    rf"|(?P<statement>(?:[^;'\"`\[$#/\\\n-]++|{_COMMENT}|{_QUOTED}|(?!{_BATCH_END}|{_BACKSLASH_COMMAND})[^;])*+)"
    rf"(?:;|{_BATCH_END})?)",
    re.DOTALL,
)
_find_words = re.compile(
    rf"\s*+(?:(\w[\w$#]*+|[(),]|(?!{_COMMENT})(?:{_QUOTED}|[<>=~!]++|[@:]?\w++|\S))|{_COMMENT}|\Z)", re.DOTALL
).findall
_is_insert = re.compile(r"insert\s", re.IGNORECASE).match
_END_OF_ROWS = "\n\\."


def statements(text: str) -> Iterator[tuple[int, list[str] | ClientCommand | None]]:
    """Each statement's lower-case words and signs, or a command to the client itself, with its line.

    None stands for all that is past the limit.
    """
    position, line, counted_to = 0, 1, 0
    last_end_of_rows = text.rfind(_END_OF_ROWS)
    for _ in range(_MAX_STATEMENTS):
        if position == len(text) or not (part := _PART.match(text, position)):
            return
        start, position = part.start("command" if part["command"] else "statement"), part.end()
        line += text.count("\n", counted_to, start)
        counted_to = start
        if part["command"]:
            yield line, ClientCommand(part["command"], part["rest"])
        elif words := _words(part["statement"]):
            yield line, words
            if words[0] == "copy" and words[-2:] == ["from", "stdin"] and position <= last_end_of_rows:
                position = text.index(_END_OF_ROWS, position) + len(_END_OF_ROWS)
    yield line, None


def _words(statement: str) -> list[str]:
    """A string, or a function's body in dollar quotes, is one word."""
    if _is_insert(statement):  # most of any long text is rows, and only the verb is needed to name them
        return ["insert"]
    return [word for word, _tag in _find_words(statement.lower()) if word]
