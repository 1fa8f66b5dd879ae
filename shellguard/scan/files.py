"""Opens a history or a transcript, and tells which of them it is."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import zstandard

from shellguard.errors import UserError
from shellguard.scan.entry import Entry
from shellguard.scan.histories import ZSH_TIME, bash_entries, zsh_entries
from shellguard.scan.transcripts import transcript_entries

_ROWS_TO_TELL = 20
_is_json_object = re.compile(rb'\s*\{\s*"[^"]*"\s*:').match
_is_zsh_name = re.compile(r"(?i)zsh|zhistory|histfile").search


def transcripts_below(folder: Path) -> list[Path]:
    """Codex compresses its older ones."""
    return sorted(chain(folder.rglob("*.jsonl"), folder.rglob("*.jsonl.zst")))


def read_entries(path: Path) -> Iterator[Entry]:
    try:
        with _opened(path) as file:
            yield from (entry for entry in _entries(path, file) if entry.command.strip())
    except (OSError, zstandard.ZstdError) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _opened(path: Path) -> IO[bytes]:
    if str(path) == "-":
        return sys.stdin.buffer
    return io.BufferedReader(zstandard.open(path, "rb")) if path.suffix == ".zst" else path.open("rb")


def _entries(path: Path, file: IO[bytes]) -> Iterator[Entry]:
    # After a crash, a history can hold a run of NULs.
    rows = enumerate((row.removeprefix(codecs.BOM_UTF8).lstrip(b"\0").rstrip(b"\r\n") for row in file), 1)
    head = list(islice((one for one in rows if one[1].strip()), 1))
    head += islice(rows, _ROWS_TO_TELL)
    if any(b"\0" in row for _, row in head):
        raise UserError(f"{path} is neither a history nor a transcript: it is not UTF-8 text.")
    if head and _is_json_object(head[0][1]):
        return transcript_entries(chain(head, rows))
    is_zsh = _is_zsh_name(path.name) or any(ZSH_TIME.match(row) for _, row in head)
    return (zsh_entries if is_zsh else bash_entries)(chain(head, rows))
