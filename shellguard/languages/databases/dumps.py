"""Skims SQL that is too large to read, or compressed, for the statements that may destroy something."""

import bz2
import codecs
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from io import BufferedIOBase, BufferedReader

_DECOMPRESSORS: dict[bytes, Callable[[BufferedReader], BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
# zstd, lz4, zip and lzip
_OTHER_COMPRESSION = (b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18", b"PK\x03\x04", b"LZIP")
_NOT_SQL = (b"SQLite format 3", b"PGDMP")
_BLOCK_BYTES = 1 << 20
_LONGEST_STATEMENT = 4_000  # characters of it that are kept
# Quotes are not followed, so a row that holds the start of a statement may count as one.
_STATEMENT = re.compile(
    r"[;\n][ \t\r]*+(?=[/\\.dDtTuUaAcCwWs])(?:/\*[^*]{0,200}\*/ *)?(?P<statement>"
    r"(?i:drop|truncate|delete\s+from|update\s+\S{1,200}\s+set|alter|create table|with|do)"
    rf"\s[^;]{{0,{_LONGEST_STATEMENT}}}"
    rf"|(?:\\!|\\i(?:nclude)? |\.shell |\.system |\.read |(?:system|source) )[^\n]{{0,{_LONGEST_STATEMENT}}})"
)


class UnreadableDump(Exception):
    """It is damaged, or compressed in a format that Python cannot open."""


def skim(file: BufferedReader) -> Iterator[str]:
    """Gives the statements of one block after another, so that the caller can stop when time is up."""
    rest = "\n"
    try:
        for block in _blocks(file):
            text = rest + block
            # A statement that starts near the end waits for the next block, unless there is none.
            last_start = max(len(text) - 2 * _LONGEST_STATEMENT, 0) if block else len(text)
            found = (match for match in _STATEMENT.finditer(text) if match.start() < last_start)
            yield "".join(f"{match['statement']}\n;\n" for match in found)
            rest = text[last_start:]
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UnreadableDump from error


def _blocks(file: BufferedReader) -> Iterator[str]:
    """The last is empty."""
    head = file.peek()
    if head.startswith(_OTHER_COMPRESSION):
        raise UnreadableDump
    if head.startswith(_NOT_SQL):
        return
    stream = next((opener(file) for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), file)
    data = stream.read(_BLOCK_BYTES)
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))("replace")  # SQL Server writes UTF-16
    while data:
        yield decoder.decode(data)
        data = stream.read(_BLOCK_BYTES)
    yield ""
