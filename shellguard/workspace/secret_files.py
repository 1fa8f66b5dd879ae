"""Which files hold secrets, by their content where it can be read and otherwise by their names."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeVar

from shellguard import marks
from shellguard.secrets.scanning import secret_lines
from shellguard.workspace import places, stamps
from shellguard.workspace.disk import Disk

MOST_BYTES = 1024 * 1024  # of one file
_LARGEST_ORDINARY = 64 * 1024  # bytes of a file with an ordinary name that a read looks into
MOST_FOLDERS = 100  # of one search
_MOST_ENTRIES = 500  # of one folder

# The keys in these are made up, or are checksums.
_FIXTURES = places.Names(
    [
        "{test,tests,__tests__,spec,specs,testdata,test-data,test_data,fixtures,__fixtures__}/**",
        "{example,examples,samples,mocks,__mocks__,__snapshots__,cassettes,node_modules,vendor}/**",
        "{test_*.py,conftest.py,*_test.*,*_spec.rb,*.test.*,*.spec.*,*.snap}",
        "{*.lock,*-lock.json,*-lock.yaml,*.lockb,*.lock.hcl,npm-shrinkwrap.json,go.sum}",
    ]
)

Result = TypeVar("Result")


class _Listing(NamedTuple):
    secret_files: list[str]
    other_files: list[str]
    folders: list[str]


def lines_in(path: str, text: str | None, is_marked: bool = False) -> list[int] | None:
    """The indexes of the lines with a secret. None if the text cannot be had and the name says secret."""
    is_secret_file = is_marked or places.is_secret(path)
    if text is None:
        return None if is_secret_file else []
    return secret_lines(text, is_secret_file=is_secret_file)


def is_fixture(path: str, root: str) -> bool:
    """Only the folders below the root count. A plain .env is real wherever it lies."""
    return path.startswith(f"{root}/") and path[len(root) :] in _FIXTURES and not path.endswith("/.env")


def read_head(path: str, size: int = MOST_BYTES) -> str | None:
    """None for a binary. The caller has seen that it is a regular file, since opening a device acts on it."""
    with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        data = file.read(size)
        return None if b"\0" in data else data.decode("utf-8-sig", "replace")
    return None


def lines_on_disk(disk: Disk, path: str, is_marked: bool = False) -> list[int] | None:
    """As `lines_in`, for an absolute, normalised path."""
    if marks.has_mark(path) or not disk.is_file(path) or path.startswith(("/proc/", "/sys/")):
        return None if is_marked or places.is_secret(path) else []
    is_marked |= disk.is_link(path) and places.is_secret(disk.resolved(path))
    return _while_unchanged(_scanned, path, is_marked)


def files_below(disk: Disk, root: str, skips: Callable[[str], bool], others: int = 0) -> Iterator[str]:
    """The files named like secrets in the folders nearest the root, and the first few other files."""
    folders = deque([root] if disk.is_folder(root) else [])
    for _ in range(MOST_FOLDERS):
        if not folders:
            return
        listing = _while_unchanged(_listed, folders.popleft())
        yield from listing.secret_files
        yield from listing.other_files[:others]
        others = max(0, others - len(listing.other_files))
        if len(folders) < MOST_FOLDERS:
            folders += (folder for folder in listing.folders if not skips(folder))


def _while_unchanged(find: Callable[..., Result], path: str, *arguments: bool) -> Result:
    """Calls a cached function with the path's stamp, or with a new key if that cannot be relied on."""
    stamp, now = stamps.stamp(path), time.time_ns()
    return find(path, stamp if stamp and stamps.is_settled(stamp.changed, now) else now, *arguments)


@lru_cache(maxsize=4096)
def _scanned(path: str, _stamp: object, is_marked: bool) -> list[int] | None:
    is_ordinary = not (is_marked or places.is_secret(path))
    text = read_head(path, _LARGEST_ORDINARY if is_ordinary else MOST_BYTES)
    is_cut = text is not None and len(text.encode()) >= MOST_BYTES - 3
    return None if is_cut else lines_in(path, text, is_marked)


@lru_cache(maxsize=8 * MOST_FOLDERS)
def _listed(folder: str, _stamp: object) -> _Listing:
    listing = _Listing([], [], [])
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in islice(entries, _MOST_ENTRIES):
            path = entry.path
            if entry.is_file(follow_symlinks=False):
                (listing.secret_files if places.is_secret(path) else listing.other_files).append(path)
            elif entry.is_dir(follow_symlinks=False) and not _is_generated(path):
                listing.folders.append(path)
    return listing


def _is_generated(folder: str) -> bool:
    return folder.endswith(("/.git", "/site-packages")) or folder in places.listed("regenerable")
