"""Tells from a file's metadata whether it has changed."""

import os
from typing import NamedTuple

# A file's times move in ticks, so a second change within one tick may not show.
TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000  # where the file system keeps whole seconds


class Stamp(NamedTuple):
    changed: int  # in nanoseconds
    inode: int
    size: int


def stamp(path: str) -> Stamp | None:
    """It changes with a file's content, or with a folder's list of names. Links are followed."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_ctime_ns, status.st_ino, status.st_size)


def is_settled(changed_ns: int, now_ns: int) -> bool:
    """Whether any change from now on is sure to get a later time."""
    return now_ns - changed_ns > (TICK_NS if changed_ns % 1_000_000_000 else _COARSE_TICK_NS)
