"""The log's SQLite file and its signing key. Several processes can write at once."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from shellguard import locations
from shellguard.audit import chain
from shellguard.audit.records import Checkpoint, Entry, Record
from shellguard.errors import UserError
from shellguard.files import write_atomically

MAX_ENTRIES = 20_000
_Row = TypeVar("_Row", Entry, Checkpoint)
# The statements that make each format from the one before.
_FORMATS = (
    (
        """CREATE TABLE entries (
            time TEXT, event TEXT, line TEXT, cwd TEXT, caller TEXT, rule TEXT, refusal_id TEXT,
            number INTEGER PRIMARY KEY, previous TEXT, hash TEXT, signature TEXT)""",
        "CREATE TABLE checkpoint (number INTEGER, hash TEXT, signature TEXT)",
    ),
    tuple(
        f"ALTER TABLE entries ADD COLUMN {name} TEXT DEFAULT ''"
        for name in ("session", "project", "description", "exceptions", "stage")
    ),
)
FORMAT_VERSION = len(_FORMATS)


class Database:
    """Raises UserError for a file that cannot be used, and Tampered for a row that is no entry."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.path = locations.state_folder(environment) / "log.sqlite3"
        self._key_path = self.path.with_name("log.key")

    def append(self, records: Sequence[Record]) -> None:
        with self._transaction(writes=True) as connection:
            for version in range(self._version(connection), FORMAT_VERSION):
                for statement in (*_FORMATS[version], f"PRAGMA user_version = {version + 1}"):
                    connection.execute(statement)
            # Made under the write lock, so that two first writers end up with one key.
            if not self._key_path.exists():
                write_atomically(self._key_path, Ed25519PrivateKey.generate().private_bytes_raw().hex())
            key = self._key()
            newest = _select(connection, Entry, "entries ORDER BY number DESC LIMIT 1")
            last: Entry | Checkpoint = newest[0] if newest else _start(connection)
            for record in records:
                last = chain.link(record, last, key)
                _insert(connection, "entries", last)
            if last.number - _start(connection).number > MAX_ENTRIES:
                _prune(connection, last.number - MAX_ENTRIES * 9 // 10, key)

    def read(self) -> tuple[Checkpoint, list[Entry]]:
        """Everything at once, so that a slow reader never holds up the writer."""
        if not self.path.exists():
            return chain.START, []
        with self._transaction(writes=False) as connection:
            if not self._version(connection):
                return chain.START, []
            return _start(connection), _select(connection, Entry, "entries ORDER BY number")

    def public_key(self) -> Ed25519PublicKey:
        if not self._key_path.exists():
            self.append([])
        return self._key().public_key()

    def verify(self) -> int:
        start, entries = self.read()
        return chain.verify(start, entries, self.public_key()) if entries or start.number else 0

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        try:
            if writes:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path)) as connection, connection:
                connection.row_factory = sqlite3.Row
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"{self.path}: {error}") from error

    def _version(self, connection: sqlite3.Connection) -> int:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise UserError(f"{self.path} has format {version}, which needs a later release of shellguard")
        return int(version or bool(connection.execute("SELECT 1 FROM sqlite_master").fetchone()))

    def _key(self) -> Ed25519PrivateKey:
        try:
            return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self._key_path.read_text()))
        except (OSError, ValueError) as error:
            raise UserError(f"{self._key_path} is not a readable signing key") from error


def _select(connection: sqlite3.Connection, kind: type[_Row], source: str) -> list[_Row]:
    try:
        return [msgspec.convert(dict(row), kind) for row in connection.execute(f"SELECT * FROM {source}")]
    except msgspec.ValidationError as error:
        raise chain.Tampered(f"a row was changed: {error}") from error


def _insert(connection: sqlite3.Connection, table: str, row: Entry | Checkpoint) -> None:
    fields = msgspec.structs.asdict(row)
    columns, slots = ", ".join(fields), ", ".join("?" * len(fields))
    connection.execute(f"INSERT INTO {table} ({columns}) VALUES ({slots})", list(fields.values()))


def _start(connection: sqlite3.Connection) -> Checkpoint:
    return next(iter(_select(connection, Checkpoint, "checkpoint")), chain.START)


def _prune(connection: sqlite3.Connection, through: int, key: Ed25519PrivateKey) -> None:
    for last in _select(connection, Entry, f"entries WHERE number <= {through} ORDER BY number DESC LIMIT 1"):
        connection.execute("DELETE FROM entries WHERE number <= ?", (through,))
        connection.execute("DELETE FROM checkpoint")
        _insert(connection, "checkpoint", chain.checkpoint(last, key))
