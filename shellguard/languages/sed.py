"""Tells a sed script that only edits its stream from one that may write a file or run a command."""

import re

from shellguard import marks
from shellguard.languages.steps import ShellText, Statement, Step

_BRACKETS = r"\[\^?+\]?+(?:\[:\w+:\]|[^\]\n])*+\]"


def _pattern_until(delimiter: str) -> str:
    return rf"(?:(?!{delimiter})(?:\\.|{_BRACKETS}|[^\\\[\n]))*+{delimiter}"


def _text_until(delimiter: str) -> str:
    return rf"(?:(?!{delimiter})(?:\\.|[^\\]))*+{delimiter}"


def _address(group: str) -> str:
    pattern = rf"(?:/{_pattern_until('/')}|\\(?P<{group}>.){_pattern_until(f'(?P={group})')})[IM]*"
    return rf"(?:[+~]?\d+(?:~\d+)?|\$|{pattern})"


_COMMAND = re.compile(
    rf"""
    [\s;]*+ (?:{_address("first")} (?:[ \t]*,[ \t]*{_address("last")})?)? [ \t!]*+
    (?: [{{}}=dDgGhHnNpPxzF] | [lqQ][ \t]*\d*
      | [:btT][ \t]*[^\s;]*
      | [\#rR][^\n]*
      | [aic](?:\\.|[^\\\n])*+\\?
      | y(?P<y>[^\\\n]){_text_until("(?P=y)") * 2}
      | s(?P<s>[^\\\n]){_pattern_until("(?P=s)")}{_text_until("(?P=s)")}(?P<flags>[gpiImMe\d \t]*)
      | [wW][ \t]*(?P<file>[^\n]*)
      | e[ \t]*(?P<command>[^\n]*)
      | \Z )
    """,
    re.VERBOSE | re.DOTALL,
)
_STANDARD_STREAMS = (None, "/dev/stdout", "/dev/stderr")


def read_sed(text: str) -> list[Step]:
    """The `w` flag of `s` is read as a `w` command after it. What cannot be read may act."""
    acts = marks.has_opaque(text)
    commands: list[Step] = []
    position = 0
    while position < len(text) and (match := _COMMAND.match(text, position)):
        position = match.end()
        runs = match["command"] is not None or "e" in (match["flags"] or "")
        acts = acts or runs or match["file"] not in _STANDARD_STREAMS
        if match["command"]:
            commands.append(ShellText(match["command"]))
    return [Statement("sed:acts" if acts or position < len(text) else "sed:read"), *commands]
