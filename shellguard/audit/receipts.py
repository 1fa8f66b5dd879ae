"""The log as JSON Lines that verify on any machine: a header, then one entry a line."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from shellguard.audit import chain
from shellguard.audit.database import Database
from shellguard.audit.records import Checkpoint, Entry
from shellguard.errors import UserError


class _Header(msgspec.Struct, frozen=True):
    version: Literal[1, 2]
    public_key: str
    checkpoint: Checkpoint


_Line = TypeVar("_Line", _Header, Entry)


def export(database: Database) -> Iterator[str]:
    start, entries = database.read()
    header = _Header(2, database.public_key().public_bytes_raw().hex(), start)
    return (msgspec.json.encode(item).decode() for item in (header, *entries))


def verify(lines: Iterable[str], public_key: str | None) -> tuple[int, str]:
    """The number of entries and the key that signed them: the given one, or else the file's own."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    header = _decode(*next(numbered, (1, "")), _Header)
    public_key = public_key or header.public_key
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
    except ValueError as error:
        raise UserError("A public key is 64 hexadecimal digits, as `shellguard log key` prints.") from error
    entries = (_decode(number, line, Entry) for number, line in numbered)
    return chain.verify(header.checkpoint, entries, key), public_key


def _decode(number: int, line: str, kind: type[_Line]) -> _Line:
    try:
        return msgspec.json.decode(line, type=kind)
    except msgspec.DecodeError as error:
        raise chain.Tampered(f"line {number} is not as `shellguard log export` writes it: {error}") from error
