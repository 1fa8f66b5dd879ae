"""Reads files into the store."""

import os
import stat
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from shellguard.undo import items
from shellguard.undo.items import Item
from shellguard.undo.store import LARGEST_INLINE, Entry, Store

_BATCH_FILES = 64  # at most 16 MB in memory


class Found(NamedTuple):
    """A file, link or folder that is to be saved."""

    path: str
    status: os.stat_result
    damage: str = ""


class Committed(NamedTuple):
    """The content that a repository's last commit has at some path."""

    repository: str
    digest: bytes
    size: int


def capture(
    store: Store, entry: Entry, found: Iterable[Found], committed: Mapping[str, Committed] | None = None
) -> list[str]:
    """Copies each, unless git holds just that content. Returns the paths that may not be read."""
    saved: list[Item] = []
    contents: dict[bytes, bytes] = {}
    unreadable = []
    for one in found:
        try:
            saved.append(_read(store, one, committed.get(one.path) if committed else None, contents))
        except (FileNotFoundError, NotADirectoryError):
            continue  # it has just gone
        except PermissionError:
            unreadable.append(one.path)
        if len(contents) >= _BATCH_FILES:
            store.add_contents(contents)
            contents.clear()
    store.add_contents(contents)
    store.add_items(entry, saved)
    return unreadable


def hold_by_link(store: Store, entry: Entry, found: Iterable[Found]) -> list[str]:
    """Returns the paths that may not be linked."""
    held, refused = [], []
    for path, status, damage in found:
        try:
            held.append(items.from_status(path, status, damage, store.add_link(path, status)))
        except FileNotFoundError:
            continue
        except OSError:
            refused.append(path)
    store.add_items(entry, held)
    return refused


def _read(store: Store, found: Found, in_git: Committed | None, contents: dict[bytes, bytes]) -> Item:
    path, status, damage = found
    if not stat.S_ISREG(status.st_mode):
        target = os.readlink(path) if stat.S_ISLNK(status.st_mode) else ""
        return items.from_status(path, status, damage, name=target)
    size, data = status.st_size, None
    if size <= LARGEST_INLINE:
        descriptor = items.open_for_reading(path)
        try:
            data = os.read(descriptor, size)
        finally:
            os.close(descriptor)
    # The content decides, not git's index, which filters and assume-unchanged can mislead.
    if in_git and in_git.size == size:
        digest = items.digest_of_file(path, size) if data is None else items.digest_of(data)
        if digest == in_git.digest:
            return items.from_status(path, status, damage, digest, repository=in_git.repository)
    if data is None:
        return items.from_status(path, status, damage, store.add_copy(path, size))
    digest = items.digest_of(data)
    contents[digest] = data
    return items.from_status(path, status, damage, digest)
