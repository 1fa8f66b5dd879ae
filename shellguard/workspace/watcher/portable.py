"""File events from watchfiles, which uses FSEvents on macOS.

They arrive late, from another thread. To be sure of having them all, a reader makes a marker file and waits
for its event, which is queued behind the earlier ones.
"""

import errno
import os
import tempfile
import time
from collections.abc import Callable
from itertools import count

import watchfiles

from shellguard.workspace import paths

_MARKER_SECONDS = 0.5
# watchfiles does not pass on that the system dropped events, which happens in bursts.
_BURST = 2_000


class PortableEvents:
    def __init__(self, root: str, is_skipped: Callable[[str], bool]) -> None:
        self.skipped: set[str] = set()
        self._root, self._is_skipped = root, is_skipped
        self._root_status = os.stat(root)
        self._watched = {root}
        self._markers = tempfile.TemporaryDirectory(prefix="shellguard-watch-")
        self._marker_folder, self._numbers = os.path.realpath(self._markers.name), count()
        self._batches = watchfiles.watch(
            root,
            self._marker_folder,
            watch_filter=None,
            debounce=1,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            force_polling=False,
            ignore_permission_denied=True,
        )
        self._next_batch()  # this starts it

    def read(self) -> set[str] | None:
        if not os.path.samestat(os.stat(self._root), self._root_status):
            raise FileNotFoundError(errno.ENOENT, "the project has moved", self._root)
        marker = f"{self._marker_folder}/{next(self._numbers)}"
        os.mkdir(marker)
        changed, deadline = set[str](), time.monotonic() + _MARKER_SECONDS
        while marker not in changed and time.monotonic() < deadline:
            changed |= self._next_batch()
        os.rmdir(marker)
        if marker not in changed or len(changed) > _BURST or self._root in changed:
            return None
        return {self._reported(path) for path in changed if path.startswith(f"{self._root}/")} - {""}

    def close(self) -> None:
        self._batches.close()
        self._markers.cleanup()

    def _next_batch(self) -> set[str]:
        try:
            return {path for _, path in next(self._batches)}
        except (RuntimeError, StopIteration) as error:  # as for a name that is not UTF-8
            raise OSError(errno.EIO, str(error), self._root) from error

    def _reported(self, path: str) -> str:
        """Empty for a path in `.git` or in a skipped folder."""
        if "/.git/" in f"{path[len(self._root) :]}/":
            return ""
        for folder in reversed(paths.lineage(os.path.dirname(path))):
            if len(folder) > len(self._root) and folder not in self._watched:
                if folder in self.skipped or self._is_skipped(folder):
                    self.skipped.add(folder)
                    return ""
                self._watched.add(folder)
        return path
