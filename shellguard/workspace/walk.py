"""Walks over the disk that stop when their time is up, and know whether they saw everything."""

import os
import time
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from shellguard import marks
from shellguard.workspace import paths
from shellguard.workspace.disk import Disk

WALK_SECONDS = 0.05
# A busy machine can use up the time on a handful of files, which must not change a verdict.
ENTRIES_ALWAYS_SEEN = 2000


class Budget:
    """The time that all the walks for one line share. It runs from the first entry."""

    def __init__(self) -> None:
        self._entries = 0
        self._deadline = 0.0

    def admits_entry(self) -> bool:
        if not self._entries:
            self._deadline = time.monotonic() + WALK_SECONDS
        self._entries += 1
        return self._entries <= ENTRIES_ALWAYS_SEEN or time.monotonic() < self._deadline


class Walk:
    """Follows no symlink on its way down, and does not enter the folders that `skips` names."""

    def __init__(self, disk: Disk, budget: Budget, skips: Callable[[str], bool] | None = None) -> None:
        self._disk = disk
        self._budget = budget
        self._skips = skips
        self.accepts: Callable[[str], bool] | None = None  # a further test on what `select` finds
        self.complete = True

    def exists(self, path: str) -> bool:
        self.complete &= not self._disk.is_hidden(path)
        return self._disk.has_entry(path)

    def select(self, path: str) -> Iterator[str]:
        """The paths on disk that a marked path stands for."""
        folder, components = paths.split_at_marks(path)
        found = self._select(folder, components, hidden_too=marks.DESCEND in path or marks.is_narrowed(path))
        return filter(self.accepts, found)

    def files(self, root: str) -> Iterator[str]:
        """All at or below the root that is not a folder."""
        if self._disk.is_real_folder(root):
            yield from (entry.path for entry in self._below(root) if not entry.is_dir(follow_symlinks=False))
        else:
            yield root

    def _select(self, folder: str, components: list[str], hidden_too: bool) -> Iterator[str]:
        if not components:
            if self.exists(folder):
                yield folder
            return
        name, *rest = components
        if not marks.has_wildcard(name):
            yield from self._select(os.path.join(folder, name), rest, hidden_too)
            return
        entries = self._entries(folder)
        if name == marks.DESCEND:
            entries = self._below(folder)
            name, *rest = rest or [marks.STAR]
        pattern = marks.as_pattern(name)
        hides = not hidden_too and not name.startswith(".")
        for entry in entries:
            if fnmatchcase(entry.name, pattern) and not (hides and entry.name.startswith(".")):
                yield from self._select(entry.path, rest, hidden_too)

    def _below(self, root: str) -> Iterator[os.DirEntry[str]]:
        folders = [root]
        while folders:
            folder = folders.pop()
            if self._skips and self._skips(folder):
                continue
            for entry in self._entries(folder):
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
            if not self._budget.admits_entry() and folders:
                self.complete = False
                return

    def _entries(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            for entry in self._disk.scan(folder):
                if not self._budget.admits_entry():
                    self.complete = False
                    return
                yield entry
        except OSError:
            self.complete = False
