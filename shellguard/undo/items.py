"""The things that can be saved, and whether one is still on the disk."""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from enum import IntEnum
from typing import BinaryIO, NamedTuple

from shellguard.impact.losses import Damage
from shellguard.workspace import stamps

CHUNK_BYTES = 1 << 20
_LARGEST_INTEGER = (1 << 63) - 1  # in SQLite
_HELD = b"held:"


class Kind(IntEnum):
    FOLDER = 0
    FILE = 1
    LINK = 2
    STAGED = 3  # a file's content in git's index
    COMMIT = 4  # the commits behind a branch, tag or stash


KINDS = {stat.S_IFDIR: Kind.FOLDER, stat.S_IFREG: Kind.FILE, stat.S_IFLNK: Kind.LINK}


class Item(NamedTuple):
    """One saved version. `name` is a link's target, a staged blob's id, or a commit's id and ref name."""

    path: str  # a commit's is its repository
    kind: int
    name: str = ""
    repository: str = ""  # set for a file only if its content is left to git
    digest: bytes = b""
    mode: int = 0
    owner: int = 0
    group: int = 0
    size: int = 0
    modified: int = 0
    inode: int = 0
    changed: int = 0  # 0: too recent to tell by
    damage: str = ""  # empty: no command named it
    after: str = ""  # the `size_and_time` of what the line left in its place
    is_restored: bool = False

    @property
    def is_in_git(self) -> bool:
        return self.kind >= Kind.STAGED

    @property
    def commit(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def ref(self) -> str:
        return self.name.partition(" ")[2]

    @property
    def is_held_by_link(self) -> bool:
        return self.digest.startswith(_HELD)

    @property
    def is_deleted_or_replaced(self) -> bool:
        """As opposed to edited or moved. Known once the line has ended."""
        if self.is_in_git or self.damage in (Damage.UNLINKED, Damage.OVERWRITTEN):
            return True
        return self.damage != Damage.MOVED and (not self.after or self.after.startswith("0 "))


def from_status(
    path: str, status: os.stat_result, damage: str, digest: bytes = b"", name: str = "", repository: str = ""
) -> Item:
    changed = status.st_ctime_ns if stamps.is_settled(status.st_ctime_ns, time.time_ns()) else 0
    return Item(
        path,
        int(KINDS[stat.S_IFMT(status.st_mode)]),
        name,
        repository,
        digest,
        status.st_mode & 0o7777,
        status.st_uid,
        status.st_gid,
        status.st_size,
        min(status.st_mtime_ns, _LARGEST_INTEGER),
        inode_of(status),
        changed,
        damage,
    )


def inode_of(status: os.stat_result) -> int:
    """As an item has it."""
    return status.st_ino & _LARGEST_INTEGER


def held_digest(status: os.stat_result) -> bytes:
    """Stands for the digest of a file that is too large to read."""
    return _HELD + b"%x:%x" % (status.st_ino, status.st_mtime_ns)


def digest_of(data: bytes) -> bytes:
    """The id that git would give it, so that a committed file is known by its digest."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).digest()


def chunks(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size and (chunk := file.read(min(size, CHUNK_BYTES))):
        size -= len(chunk)
        yield chunk


def digest_of_file(path: str, size: int, copy_to: BinaryIO | None = None) -> bytes:
    """Of its first `size` bytes."""
    hasher = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
    with open(open_for_reading(path), "rb", buffering=0) as file:
        for chunk in chunks(file, size):
            hasher.update(chunk)
            if copy_to:
                copy_to.write(chunk)
    return hasher.digest()


def open_for_reading(path: str) -> int:
    """The path may have been swapped for a link or a FIFO since it was looked at."""
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def size_and_time(status: os.stat_result | None) -> str:
    """Tells one version of a file from the next, and is the same again once a version is restored."""
    return f"{status.st_size} {status.st_mtime_ns}" if status else ""


def is_untouched(item: Item, status: os.stat_result | None) -> bool:
    if status is None or inode_of(status) != item.inode or status.st_size != item.size:
        return False
    return status.st_ctime_ns == item.changed and status.st_mtime_ns == item.modified


def is_intact(item: Item, status: os.stat_result | None) -> bool:
    """Whether the item's path, which has this status, still holds its content."""
    if status is None or KINDS.get(stat.S_IFMT(status.st_mode)) != item.kind:
        return False
    if item.kind == Kind.FOLDER or is_untouched(item, status):
        return True
    if item.is_held_by_link:
        return size_and_time(status) == f"{item.size} {item.modified}"
    return status.st_size == item.size and starts_with(item)


def starts_with(item: Item) -> bool:
    """Whether what is at the item's path begins with the saved content."""
    try:
        if item.kind == Kind.LINK:
            return os.readlink(item.path) == item.name
        return digest_of_file(item.path, item.size) == item.digest
    except OSError:
        return False
