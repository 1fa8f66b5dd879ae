"""File events from inotify.

The kernel queues an event before the write returns, and the queue is read only when someone asks. So there
is no race, no thread, and no work while the daemon is idle.
"""

import errno
import os
from collections.abc import Callable
from contextlib import suppress

from inotify_simple import INotify, flags

from shellguard.workspace import paths

MAX_FOLDERS = 30_000  # editors need some of the user's watches too

_ARRIVED = int(flags.CREATE | flags.MOVED_TO)
_LEFT = int(flags.DELETE | flags.MOVED_FROM)
# A write through mmap causes no MODIFY, but a CLOSE_WRITE once the file is unmapped and closed.
_WRITTEN = int(flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB)
_MASK = _ARRIVED | _LEFT | _WRITTEN | int(flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
_IS_FOLDER, _MOVED_AWAY = int(flags.ISDIR), int(flags.MOVED_FROM)
_WATCH_ENDED, _OVERFLOW = int(flags.IGNORED), int(flags.Q_OVERFLOW)


class InotifyEvents:
    def __init__(self, root: str, is_skipped: Callable[[str], bool]) -> None:
        self.skipped: set[str] = set()
        self._root, self._is_skipped = root, is_skipped
        self._root_status = os.stat(root)
        self._folders: dict[int, str] = {}  # by watch descriptor
        self._inotify = INotify(nonblocking=True)
        try:
            self._watch(root)
        except OSError:
            self.close()
            raise

    def read(self) -> set[str] | None:
        changed, arrived = set[str](), set[str]()
        for descriptor, mask, _, name in self._inotify.read(timeout=0):
            if mask & _OVERFLOW:
                self._start_again()
                return None
            if mask & _WATCH_ENDED:
                self._forget(descriptor)
            elif name and name != ".git" and descriptor in self._folders:
                path = f"{self._folders[descriptor]}/{name}"
                changed.add(path)
                if mask & _IS_FOLDER and mask & _LEFT:
                    self._unwatch(path, has_moved=bool(mask & _MOVED_AWAY))
                elif mask & _IS_FOLDER and mask & _ARRIVED:
                    arrived.add(path)
            elif name == ".git" and mask & (_ARRIVED | _LEFT) and descriptor in self._folders:
                changed.add(self._folders[descriptor])  # it became a repository, or is one no longer
        if not os.path.samestat(os.stat(self._root), self._root_status):
            raise FileNotFoundError(errno.ENOENT, "the project has moved", self._root)
        for folder in arrived:
            self._watch(folder)
        return changed

    def close(self) -> None:
        self._inotify.close()

    def _watch(self, top: str) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            if folder != self._root and self._is_skipped(folder):
                self.skipped.add(folder)
                continue
            if len(self._folders) >= MAX_FOLDERS:
                raise OSError(errno.ENOSPC, "too many folders to watch", self._root)
            # The watch comes first, so a subfolder that the listing misses causes an event.
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._folders[self._inotify.add_watch(folder, _MASK)] = folder
                with os.scandir(folder) as entries:
                    waiting += (
                        e.path for e in entries if e.is_dir(follow_symlinks=False) and e.name != ".git"
                    )

    def _unwatch(self, top: str, has_moved: bool) -> None:
        self.skipped.discard(top)
        if has_moved:  # the kernel ends the watches of a deleted folder itself
            self.skipped = {folder for folder in self.skipped if not paths.is_within(folder, top)}
            for descriptor in [key for key, folder in self._folders.items() if paths.is_within(folder, top)]:
                del self._folders[descriptor]
                with suppress(OSError):
                    self._inotify.rm_watch(descriptor)

    def _forget(self, descriptor: int) -> None:
        if self._folders.pop(descriptor, None) == self._root:
            raise FileNotFoundError(errno.ENOENT, "the project was deleted", self._root)

    def _start_again(self) -> None:
        """Folders may have come or moved unseen."""
        self.close()
        self._inotify, self._folders, self.skipped = INotify(nonblocking=True), {}, set()
        self._watch(self._root)
