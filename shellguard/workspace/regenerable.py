"""Build and cache folders, which their tools can fill again."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from shellguard.workspace import paths, places
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.places import listed
from shellguard.workspace.workspace import Workspace

# The search for repositories starts at the top, where tools and people put them.
MOST_FOLDERS_SEARCHED = 500


class Regenerable:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._disk = workspace.disk
        self._known: dict[str, bool] = {}

    def __contains__(self, folder: str) -> bool:
        """Whether something shows it to be such a folder, and git tracks nothing in it."""
        if folder not in self._known:
            try:
                self._known[folder] = self._has_evidence(folder) and not self._holds_tracked(folder)
            except GitUnreadable:
                self._known[folder] = False
        return self._known[folder]

    def _has_evidence(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if parent == self._disk.resolved(self._workspace.home) and folder not in listed("home_caches"):
            return False
        if folder in listed("regenerable"):
            return True
        markers = places.build_folders().get(name)
        if not self._disk.is_folder(folder):  # there is only the name to go by
            return markers is not None and not self._disk.has_entry(folder)
        wanted = (*listed("regenerable_markers").patterns, *(markers or ()))
        if any(self._disk.exists(f"{folder}/{marker}") for marker in wanted):
            return True
        repository = None if markers is None else self._workspace.repository(parent)
        return repository is not None and repository.ignores(folder)

    def _holds_tracked(self, path: str) -> bool:
        base = paths.split_at_marks(path)[0]
        repository = self._workspace.repository(base) if self._disk.exists(base) else None
        return repository is not None and repository.tracks(path)

    def is_stray(self, path: str) -> bool:
        """A key or a database at the top of a folder such as `build`. Further down, packages ship them."""
        is_at_top = os.path.basename(os.path.dirname(path)) in places.build_folders()
        return is_at_top and places.is_protected(path)

    def strays_below(self, top: str) -> Iterator[str]:
        """What no tool would bring back in such a folder: repositories, and stray protected files."""
        folders, searched = deque([top]), 0
        while folders and searched < MOST_FOLDERS_SEARCHED:
            folder, searched = folders.popleft(), searched + 1
            with suppress(OSError):
                entries = list(self._disk.scan(folder))
                if any(entry.name == ".git" for entry in entries):
                    yield folder
                    continue
                if folder == top:
                    yield from (entry.path for entry in entries if self.is_stray(entry.path))
                folders += (entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
