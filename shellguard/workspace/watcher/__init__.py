"""Which paths in a project changed between two moments, as the operating system reports it.

Nothing inside a `.git` is reported, nor inside a skipped folder.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count, takewhile
from typing import Protocol

from shellguard.workspace.volumes import Volume, volume_of

MAX_PROJECTS = 16
_MAX_REMEMBERED = 5_000  # paths for each project; past this, a rescan costs about as much

Skips = Callable[[str], bool]
_moments = count(1)  # shared, so that a moment from an earlier watcher is older than a new one's first


class Events(Protocol):
    skipped: set[str]

    def read(self) -> set[str] | None:
        """All that changed before this call, or None if some was missed. Raises OSError when it is over."""

    def close(self) -> None: ...


def _system_events(root: str, is_skipped: Skips) -> Events:
    if sys.platform == "linux":
        from shellguard.workspace.watcher.linux import InotifyEvents

        return InotifyEvents(root, is_skipped)
    from shellguard.workspace.watcher.portable import PortableEvents

    return PortableEvents(root, is_skipped)


class Watcher:
    """Thread-safe. Each reader keeps its own moment."""

    def __init__(self, events: Events) -> None:
        self.is_open = True
        self._events = events
        self._lock = threading.RLock()
        self._changed_at: dict[str, int] = {}  # oldest first
        self._complete_from = self._now = next(_moments)

    @property
    def skipped(self) -> frozenset[str]:
        with self._lock:
            return frozenset(self._events.skipped)

    def changes_since(self, moment: int | None) -> tuple[int, frozenset[str] | None]:
        """The present moment, and the paths that changed after the given one; None if that is not known.

        A folder is among them if it came, went or moved, and then stands for all that is in it.
        """
        with self._lock:
            self._record(self._read())
            if moment is None or moment < self._complete_from:
                return self._now, None
            newest_first = reversed(self._changed_at)
            return self._now, frozenset(takewhile(lambda path: self._changed_at[path] > moment, newest_first))

    def close(self) -> None:
        with self._lock:
            if self.is_open:
                self.is_open = False
                self._events.close()

    def _read(self) -> set[str] | None:
        try:
            return self._events.read() if self.is_open else None
        except OSError:
            self.close()
            return None

    def _record(self, changed: set[str] | None) -> None:
        before, self._now = self._now, next(_moments)
        if changed is None or len(changed) > _MAX_REMEMBERED:
            self._changed_at, self._complete_from = {}, self._now
            return
        if len(self._changed_at) + len(changed) > _MAX_REMEMBERED:
            self._complete_from = max(self._changed_at.values(), default=before)
            self._changed_at = {}
        for path in changed:
            self._changed_at.pop(path, None)
            self._changed_at[path] = self._now


class Watchers:
    """One watcher for each of the projects that were used last."""

    def __init__(self) -> None:
        self._by_root: dict[str, Watcher] = {}
        self._lock = threading.Lock()

    def get(self, root: str) -> Watcher | None:
        with self._lock:
            watcher = self._by_root.pop(root, None)
            if watcher is None or not watcher.is_open:
                return None
            self._by_root[root] = watcher
            return watcher

    def start(self, root: str, is_skipped: Skips) -> Watcher | None:
        """Takes as long as listing every folder. None if the project cannot be watched."""
        with suppress(OSError):
            if volume_of(root) in (Volume.LOCAL, Volume.MEMORY):
                self._add(root, Watcher(_system_events(root, is_skipped)))
        return self.get(root)

    def stop(self, root: str) -> None:
        with self._lock:
            watcher = self._by_root.pop(root, None)
        if watcher:
            watcher.close()

    def _add(self, root: str, watcher: Watcher) -> None:
        self.stop(root)
        with self._lock:
            self._by_root[root] = watcher
            surplus = list(self._by_root)[:-MAX_PROJECTS]
        for oldest in surplus:
            self.stop(oldest)


WATCHERS = Watchers()
