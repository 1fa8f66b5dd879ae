"""How much may be saved, given the user's settings and the free space."""

import shutil
import sys
import time
from collections.abc import Sequence

from shellguard.undo import location
from shellguard.undo.config import UndoConfig
from shellguard.undo.store import Store

LINK_SECONDS = 3600  # for a file that is too large to copy
_DAY = 24 * 3600
MOST_FILES = 100_000
# Below the floor of free space the store shrinks to this, so that small edits are not all asked about.
_SMALLEST_STORE = 8 << 20


def spare_bytes(config: UndoConfig, folder: str) -> int:
    """The free space above the floor; negative below it. On a small volume the floor is a twentieth."""
    usage = shutil.disk_usage(location.nearest_existing(folder))
    return usage.free - min(config.min_free_bytes, usage.total // 20)


def line_bytes(config: UndoConfig, spare: int) -> int:
    """What one line may copy: a quarter of the budget, so that no line pushes all others out."""
    return min(config.max_bytes // 4, max(spare, _SMALLEST_STORE // 4))


def expire(store: Store, config: UndoConfig) -> None:
    """By age alone, since whoever is about to restore may need what a full disk would push out."""
    now = time.time()
    store.trim(sys.maxsize, now - config.days * _DAY, now - LINK_SECONDS)


def trim(store: Store, config: UndoConfig, keep: Sequence[int] = ()) -> None:
    now, spare = time.time(), spare_bytes(config, store.folder)
    most = min(config.max_bytes, max(store.size() + spare, _SMALLEST_STORE))
    store.trim(most, now - config.days * _DAY, now - LINK_SECONDS if spare >= 0 else now, keep)
    if spare >= 0:
        store.keep_reserve(most)
