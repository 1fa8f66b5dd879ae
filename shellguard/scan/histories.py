"""Reads the history files of bash and zsh."""

import re
from collections.abc import Iterable, Iterator

from shellguard.request import Caller, Dialect
from shellguard.scan.entry import Entry
from shellguard.syntax import parse

ZSH_TIME = re.compile(rb": ?\d+:\d+;")  # under EXTENDED_HISTORY
_BASH_TIME = re.compile(rb"#\d{9,}")  # with HISTTIMEFORMAT set
_ZSH_ESCAPE = re.compile(rb"\x83(.)", re.DOTALL)  # zsh stores some bytes as 0x83 and the byte xor 32

Rows = Iterable[tuple[int, bytes]]  # numbered, with no line ends


def bash_entries(rows: Rows) -> Iterator[Entry]:
    """Only the time before each entry tells where one of several rows ends. Not every entry need have one."""
    start, held, is_timed = 0, list[bytes](), False
    for number, row in rows:
        is_time = _BASH_TIME.fullmatch(row) is not None
        if held and (is_time or not (held[-1].endswith(b"\\") or (is_timed and _is_unfinished(held)))):
            yield _entry(start, b"\n".join(held), "bash")
            held = []
        is_timed |= is_time
        if not is_time:
            start = start if held else number
            held.append(row)
    yield _entry(start, b"\n".join(held), "bash")


def _is_unfinished(rows: list[bytes]) -> bool:
    return len(rows) > 1 or b"<<" in rows[0] or parse(rows[0].decode(errors="replace")).problem is not None


def zsh_entries(rows: Rows) -> Iterator[Entry]:
    """A backslash at the end of a row stands for a line break in the entry."""
    held = list[bytes]()
    for number, row in rows:
        time = None if held else ZSH_TIME.match(row)
        held.append(row[time.end() if time else 0 :].removesuffix(b"\\"))
        if not row.endswith(b"\\"):
            text = _ZSH_ESCAPE.sub(lambda escape: bytes([escape[1][0] ^ 32]), b"\n".join(held))
            yield _entry(number - len(held) + 1, text, "zsh")
            held = []


def _entry(number: int, text: bytes, dialect: Dialect) -> Entry:
    return Entry(number, text.decode(errors="replace"), Caller.TERMINAL, dialect=dialect)
