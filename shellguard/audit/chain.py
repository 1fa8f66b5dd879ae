"""The hash chain and its Ed25519 signatures."""

import hashlib
import json
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from msgspec import structs

from shellguard.audit.records import Checkpoint, Entry, Record

START = Checkpoint(0, "0" * 64, "")
_FIRST_FORMAT_FIELDS = 7  # an entry that uses no later field has the hash that it had in format 1


class Tampered(Exception):
    """The chain does not hold. The message says where."""


def link(record: Record, last: Entry | Checkpoint, key: Ed25519PrivateKey) -> Entry:
    number = last.number + 1
    digest = _digest(record, number, last.hash)
    signature = key.sign(_statement("entry", number, digest)).hex()
    return Entry(
        **structs.asdict(record), number=number, previous=last.hash, hash=digest, signature=signature
    )


def checkpoint(last: Entry, key: Ed25519PrivateKey) -> Checkpoint:
    signature = key.sign(_statement("checkpoint", last.number, last.hash)).hex()
    return Checkpoint(last.number, last.hash, signature)


def verify(start: Checkpoint, entries: Iterable[Entry], key: Ed25519PublicKey) -> int:
    """The number of entries. Raises Tampered at the first that is changed, missing or out of place."""
    if start != START and not _is_signed("checkpoint", start, key):
        raise Tampered("the checkpoint was changed, or signed with another key")
    last: Entry | Checkpoint = start
    for entry in entries:
        if entry.number != last.number + 1:
            raise Tampered(
                f"entry {last.number + 1} was removed or moved: entry {entry.number} is in its place"
            )
        if entry.previous != last.hash or entry.hash != _digest(entry, entry.number, entry.previous):
            raise Tampered(f"entry {entry.number} was changed or moved")
        if not _is_signed("entry", entry, key):
            raise Tampered(f"entry {entry.number} was changed, or signed with another key")
        last = entry
    return last.number - start.number


def _digest(record: Record, number: int, previous: str) -> str:
    values = [getattr(record, name) for name in Record.__struct_fields__]
    if not any(values[_FIRST_FORMAT_FIELDS:]):
        values = values[:_FIRST_FORMAT_FIELDS]
    text = json.dumps([number, previous, *values], ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _statement(kind: str, number: int, digest: str) -> bytes:
    """The kind is signed too, or any entry's signature would do as a checkpoint for those before it."""
    return f"shellguard log 1 {kind} {number} {digest}".encode()


def _is_signed(kind: str, item: Entry | Checkpoint, key: Ed25519PublicKey) -> bool:
    try:
        key.verify(bytes.fromhex(item.signature), _statement(kind, item.number, item.hash))
    except (InvalidSignature, ValueError):
        return False
    return True
