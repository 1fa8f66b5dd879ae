"""The saved copies: one SQLite file, with each large content in a file beside it.

Any number of processes and threads may use it. Every change is one transaction, and a large content is in
place before the row that names it, so a kill leaves at most a stray file, which `trim` removes.
"""

import io
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import Any, BinaryIO, NamedTuple

from shellguard.errors import UserError
from shellguard.undo import items, location
from shellguard.undo.items import Item, Kind

FORMAT_VERSION = 1
LARGEST_INLINE = 256 << 10
_BUSY_SECONDS = 10
_MOST_SLACK = 8 << 20  # bytes in free pages and in SQLite's log
_MOST_RESERVE = 2 << 20  # bytes
_OTHER_FILES = 64 << 10  # bytes
_DRAFT = "draft"
_RESERVE = "reserve"  # a file that is deleted when the disk is full, since SQLite needs room even to delete
_SETTINGS = """
    PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = FAST; PRAGMA wal_autocheckpoint = 0;
"""
_SCHEMA = (
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time REAL, state TEXT,
        line BLOB, cwd BLOB, session BLOB)""",
    "CREATE INDEX entries_by_state ON entries (state, time)",
    """CREATE TABLE items (
        entry INTEGER REFERENCES entries ON DELETE CASCADE, path BLOB, kind INTEGER, name BLOB,
        repository BLOB, digest BLOB, mode INTEGER, owner INTEGER, owner_group INTEGER, size INTEGER,
        modified INTEGER, inode INTEGER, changed INTEGER, damage TEXT, after TEXT, is_restored INTEGER,
        PRIMARY KEY (entry, path, kind, name)) WITHOUT ROWID""",
    "CREATE INDEX items_by_digest ON items (digest)",
    # Without data, the content is a file in objects/. With `held_since`, that file is a hard link.
    "CREATE TABLE contents (digest BLOB UNIQUE, size INTEGER, held_since REAL, data BLOB)",
    "CREATE INDEX contents_in_files ON contents (held_since, size, digest) WHERE data IS NULL",
    """CREATE TRIGGER release AFTER DELETE ON items
        WHEN NOT EXISTS (SELECT 1 FROM items WHERE digest = old.digest)
        BEGIN DELETE FROM contents WHERE digest = old.digest; END""",
    # The lines that are running in a project, to which the versions that leave its snapshot are given.
    """CREATE TABLE running (
        snapshot INTEGER REFERENCES entries ON DELETE CASCADE,
        entry INTEGER REFERENCES entries ON DELETE CASCADE, PRIMARY KEY (entry, snapshot)) WITHOUT ROWID""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_ONE_ITEM = "entry = ? AND path = ? AND kind = ? AND name = ?"
_AT_OR_BELOW = "path >= :path AND path < :past AND (path = :path OR path > :below)"


class StoreError(UserError):
    """The store cannot be read or written."""


class State(StrEnum):
    OPEN = "open"  # its line may still be running
    ENDED = "ended"
    UNDO = "undo"  # what an undo replaced
    SNAPSHOT = "snapshot"  # no line's: the only copies that are now in the project at `cwd`


class Entry(NamedTuple):
    number: int
    id: str
    time: float
    state: str
    line: str
    cwd: str
    session: str


class Store:
    """Changes go inside `with store.writing():`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._path = f"{folder}/index.sqlite3"
        self._lock = threading.RLock()
        with self._access():
            location.prepare(folder)
            self._release_reserve()
            # Closing a descriptor would drop this process's SQLite locks, so only a new file is opened.
            with suppress(FileExistsError):
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
            self._status = os.stat(self._path)
            self._db = sqlite3.connect(
                self._path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._db.executescript(_SETTINGS)
            self._set_up()

    def _set_up(self) -> None:
        if (version := self._value("PRAGMA user_version")) > FORMAT_VERSION:
            raise StoreError(f"{self._path} has format {version}, which needs a later release of shellguard")
        if version:
            return
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;")
                break
            except sqlite3.OperationalError as error:  # this statement does not wait for another writer
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        with self.writing():
            if not self._value("PRAGMA user_version"):
                for statement in _SCHEMA:
                    self._db.execute(statement)

    def is_current(self) -> bool:
        """False once its file has been deleted or replaced."""
        status = items.status_of(self._path)
        return status is not None and os.path.samestat(status, self._status)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._access():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    @contextmanager
    def _access(self) -> Iterator[None]:
        """Holds the lock, and turns a failure into a StoreError."""
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            self._release_reserve()
            raise StoreError(f"{self.folder}: {getattr(error, 'strerror', None) or error}") from error

    def _rows(self, query: str, values: Any = ()) -> list[Any]:
        with self._access():
            return self._db.execute(query, values).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        rows = self._rows(query, values)
        return rows[0][0] if rows else None

    # Entries

    def add_entry(self, state: State, line: str, cwd: str, session: str = "") -> Entry:
        while self.entry_named(entry_id := os.urandom(3).hex()):
            pass
        now, texts = time.time(), map(os.fsencode, (line, cwd, session))
        added = self._db.execute(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)", (entry_id, now, str(state), *texts)
        )
        return Entry(added.lastrowid or 0, entry_id, now, state, line, cwd, session)

    def entries(self) -> list[Entry]:
        """Those of lines, newest first."""
        return self._entries("state != 'snapshot' ORDER BY number DESC")

    def entry_named(self, entry_id: str) -> Entry | None:
        return self._entry("id = ?", entry_id)

    def snapshot_of(self, root: str) -> Entry | None:
        return self._entry("state = 'snapshot' AND cwd = ?", os.fsencode(root))

    def _entry(self, condition: str, *values: object) -> Entry | None:
        return next(iter(self._entries(condition, *values)), None)

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self._rows(f"SELECT * FROM entries WHERE {condition}", values)
        return [Entry(*row[:4], *map(os.fsdecode, row[4:])) for row in rows]

    def end(self, entry: Entry) -> None:
        """An entry that holds nothing is removed."""
        self._stop_running(entry.number)
        self._db.execute("UPDATE entries SET state = 'ended' WHERE number = ?", (entry.number,))

    def _stop_running(self, number: int) -> None:
        self._db.execute("DELETE FROM running WHERE entry = ?", (number,))
        if not self._value("SELECT 1 FROM items WHERE entry = ? LIMIT 1", number):
            self._db.execute("DELETE FROM entries WHERE number = ?", (number,))

    def remove_entry(self, entry: Entry) -> None:
        self._db.execute("DELETE FROM entries WHERE number = ?", (entry.number,))

    def begin_running(self, entry: Entry, snapshot: Entry, others: Container[int]) -> None:
        """`others` are the numbers of the entries that are known to be running still."""
        for (number,) in self._rows("SELECT entry FROM running WHERE snapshot = ?", (snapshot.number,)):
            if number not in others and number != entry.number:
                self._stop_running(number)
        self._db.execute(
            "INSERT OR IGNORE INTO running SELECT number, ? FROM entries WHERE number = ?",
            (entry.number, snapshot.number),
        )
        self._db.execute("UPDATE entries SET time = ? WHERE number = ?", (time.time(), snapshot.number))

    def running_in(self, snapshot: Entry) -> Entry | None:
        """The line that started last."""
        return self._entry("number = (SELECT max(entry) FROM running WHERE snapshot = ?)", snapshot.number)

    def snapshots_in_use(self) -> list[Entry]:
        return self._entries("number IN (SELECT snapshot FROM running)")

    # Items

    def items(self, entry: Entry, at_or_below: str = "") -> list[Item]:
        """In the order of their paths."""
        if not at_or_below:
            return list(map(_item, self._rows("SELECT * FROM items WHERE entry = ?", (entry.number,))))
        query = f"SELECT * FROM items WHERE entry = :entry AND {_AT_OR_BELOW}"
        return list(map(_item, self._rows(query, {"entry": entry.number, **_range(at_or_below)})))

    def add_items(self, entry: Entry, added: Iterable[Item]) -> None:
        """Where the entry already has a version, that one stays."""
        rows = [
            (entry.number, os.fsencode(path), int(kind), _bytes(name), _bytes(repository), *rest)
            for path, kind, name, repository, *rest in added
        ]
        count = self._db.executemany(f"INSERT OR IGNORE INTO items VALUES ({', '.join('?' * 16)})", rows)
        if count.rowcount < len(rows):
            self._db.executemany(
                "DELETE FROM contents WHERE digest = ? AND NOT EXISTS (SELECT 1 FROM items WHERE digest = ?)",
                [(row[5], row[5]) for row in rows],
            )

    def remove_items(self, entry: Entry, removed: Iterable[Item]) -> None:
        self._db.executemany(f"DELETE FROM items WHERE {_ONE_ITEM}", [_key(entry, item) for item in removed])

    def update_items(self, entry: Entry, updated: Iterable[Item]) -> None:
        """Writes their `after` and `is_restored`."""
        rows = [(item.after, item.is_restored, *_key(entry, item)) for item in updated]
        self._db.executemany(f"UPDATE items SET after = ?, is_restored = ? WHERE {_ONE_ITEM}", rows)

    def forget(self, path: str, digests: Iterable[bytes] = ()) -> int:
        """Removes each version at or below the path, and each copy with the same content. Counts them."""
        rows = self._rows(f"SELECT digest FROM items WHERE size > 0 AND {_AT_OR_BELOW}", _range(path))
        same = {(digest,) for digest in (*digests, *(row[0] for row in rows)) if digest}
        count = self._db.execute(f"DELETE FROM items WHERE {_AT_OR_BELOW}", _range(path)).rowcount
        return count + max(self._db.executemany("DELETE FROM items WHERE digest = ?", same).rowcount, 0)

    # Contents. Each is removed with the last item that names it.

    def add_contents(self, by_digest: dict[bytes, bytes]) -> None:
        inline = []
        for digest, data in by_digest.items():
            if len(data) <= LARGEST_INLINE:
                inline.append((digest, len(data), data))
            else:
                with self._draft() as draft:
                    draft.write(data)
                self._keep_draft(digest, len(data))
        self._db.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?, NULL, ?)", inline)

    def add_copy(self, path: str, size: int) -> bytes:
        """For a large file. Returns its digest."""
        with self._draft() as draft:
            digest = items.digest_of_file(path, size, copy_to=draft)
        self._keep_draft(digest, size)
        return digest

    def add_link(self, path: str, status: os.stat_result) -> bytes:
        digest = items.held_digest(status)
        with suppress(FileExistsError):
            os.link(path, self.content_path(digest), follow_symlinks=False)
        self._db.execute(
            "REPLACE INTO contents VALUES (?, ?, ?, NULL)", (digest, status.st_size, time.time())
        )
        return digest

    def _draft(self) -> BinaryIO:
        """One name will do, since only the holder of the write lock makes one."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
        return open(os.open(f"{self.folder}/objects/{_DRAFT}", flags, 0o600), "wb")

    def _keep_draft(self, digest: bytes, size: int) -> None:
        os.replace(f"{self.folder}/objects/{_DRAFT}", self.content_path(digest))
        self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, NULL, NULL)", (digest, size))

    def content_path(self, digest: bytes) -> str:
        return f"{self.folder}/objects/{digest.hex()}"

    def open_content(self, digest: bytes) -> BinaryIO:
        """Raises FileNotFoundError."""
        data = self._value("SELECT data FROM contents WHERE digest = ?", digest)
        return open(self.content_path(digest), "rb") if data is None else io.BytesIO(data)

    # Space

    def size(self) -> int:
        """In bytes, without the files that are only held by a link."""
        pages = self._value("PRAGMA page_count") - self._value("PRAGMA freelist_count")
        in_files = self._value("SELECT total(size) FROM contents WHERE data IS NULL AND held_since IS NULL")
        return int(pages * self._value("PRAGMA page_size") + in_files)

    def holds_links(self) -> bool:
        return bool(self._value("SELECT 1 FROM contents WHERE data IS NULL AND held_since IS NOT NULL"))

    def trim(self, most_bytes: int, oldest: float, oldest_link: float, keep: Sequence[int] = ()) -> None:
        """Removes what is older than these times, then the oldest entries until the rest fits."""
        most_slack = min(most_bytes // 8, _MOST_SLACK)
        most_bytes -= most_slack + _reserve_bytes(most_bytes) + _OTHER_FILES
        self._release_reserve()
        with self.writing():
            states = ", ".join(f"'{state}'" for state in State)  # naming them lets the index serve
            self._db.execute(f"DELETE FROM entries WHERE state IN ({states}) AND time < ?", (oldest,))
            self._db.execute(
                "DELETE FROM items WHERE digest IN "
                "(SELECT digest FROM contents WHERE data IS NULL AND held_since < ?)",
                (oldest_link,),
            )
            if self.size() > most_bytes:
                for entry in self._entries("true ORDER BY time"):
                    if entry.number not in keep and self.size() > most_bytes:
                        self.remove_entry(entry)
        self._remove_stray_files()
        with self._access():
            free = self._value("PRAGMA freelist_count") * self._value("PRAGMA page_size")
            if free + os.path.getsize(f"{self._path}-wal") > most_slack:
                self.compact()

    def compact(self) -> None:
        """Gives free pages back, and leaves nothing of what was removed in any file."""
        self._remove_stray_files()
        with self._access():
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            while self._value("PRAGMA freelist_count"):
                # Each page that moves passes through the log, which must fit on the disk.
                pages = max(shutil.disk_usage(self.folder).free // (4 * self._value("PRAGMA page_size")), 1)
                self._db.executescript(
                    f"PRAGMA incremental_vacuum({min(pages, 1 << 16)}); PRAGMA wal_checkpoint(TRUNCATE);"
                )

    def keep_reserve(self, most_bytes: int) -> None:
        with suppress(OSError), open(f"{self.folder}/{_RESERVE}", "xb") as reserve:
            reserve.write(os.urandom(_reserve_bytes(most_bytes)))  # zeros might be compressed away

    def _release_reserve(self) -> None:
        with suppress(OSError):
            if shutil.disk_usage(self.folder).free < _MOST_RESERVE // 2:
                os.unlink(f"{self.folder}/{_RESERVE}")

    def _remove_stray_files(self) -> None:
        with self.writing():
            rows = self._rows("SELECT digest FROM contents WHERE data IS NULL")
            for name in set(os.listdir(f"{self.folder}/objects")) - {digest.hex() for (digest,) in rows}:
                os.unlink(f"{self.folder}/objects/{name}")


def _reserve_bytes(most_bytes: int) -> int:
    return min(most_bytes // 16, _MOST_RESERVE)


def _bytes(text: str) -> bytes:
    return os.fsencode(text) if text else b""


def _item(row: Sequence[Any]) -> Item:
    name, repository = (os.fsdecode(text) if text else "" for text in row[3:5])
    return Item(os.fsdecode(row[1]), Kind(row[2]), name, repository, *row[5:])


def _key(entry: Entry, item: Item) -> tuple[int, bytes, int, bytes]:
    return entry.number, os.fsencode(item.path), int(item.kind), _bytes(item.name)


def _range(path: str) -> dict[str, bytes]:
    folder = os.fsencode(path.rstrip("/"))
    return {"path": folder, "below": folder + b"/", "past": folder + b"0"}  # "0" follows "/"
