"""What is protected: the shipped lists, and the user's `protected_paths`. Paths are absolute and resolved."""

import fnmatch
import re
from collections.abc import Sequence

from shellguard import marks
from shellguard.workspace import paths, places
from shellguard.workspace.disk import Disk
from shellguard.workspace.walk import Budget, Walk

_WILDCARD = re.compile(r"[*?[]")


class Globs:
    """Globs from the config. Each covers all below what it matches, and its stars cross folders."""

    def __init__(self, globs: Sequence[str], disk: Disk) -> None:
        folders = (glob.rstrip("/").removesuffix("/**").removesuffix("/*") for glob in globs)
        self._patterns = [disk.resolved(folder.replace("/**/", "/*") or "/") for folder in folders]

    def cover(self, path: str) -> bool:
        return any(fnmatch.filter(paths.lineage(path), pattern) for pattern in self._patterns)

    def reaching_below(self, folder: str) -> list[str]:
        """The patterns that can match something below the folder."""
        inside = folder.rstrip("/") + "/"
        starts = ((pattern, _WILDCARD.split(pattern, 1)[0]) for pattern in self._patterns)
        return [
            pattern
            for pattern, start in starts
            if start.startswith(inside) or (start != pattern and inside.startswith(start))
        ]


class Protection:
    def __init__(self, globs: Sequence[str], disk: Disk) -> None:
        self._globs = Globs(globs, disk)
        self._disk = disk
        self._budget = Budget()

    def covers(self, path: str) -> bool:
        return places.is_protected(path) or self.is_chosen(path)

    def is_chosen(self, path: str) -> bool:
        """Whether the user protects it. That holds even for what is committed, temp or regenerable."""
        return self._globs.cover(path)

    def may_reach_chosen(self, path: str) -> bool:
        """By name: whether the user may protect something at or below a path, which can hold marks."""
        return self.is_chosen(path) or bool(self._globs.reaching_below(paths.split_at_marks(path)[0]))

    def chosen_below(self, folder: str) -> list[str]:
        """The files there that the user protects. If time runs out, the folder itself."""
        patterns = self._globs.reaching_below(folder)
        if not patterns or marks.has_mark(folder):
            return []
        if not any(map(_WILDCARD.search, patterns)):
            return list(filter(self._disk.has_entry, patterns))
        walk = Walk(self._disk, self._budget, lambda inner: not self.may_reach_chosen(inner))
        found = list(filter(self.is_chosen, walk.files(folder)))
        return found if walk.complete else [folder]
