"""What is at a path, asked of the system once for each request."""

import os
import stat
from collections.abc import Iterator

from shellguard.workspace import paths

_MISSING = 0
_HIDDEN = 1  # like _MISSING, it has none of the bits that give a file's type


class Disk:
    """Paths are absolute. It keeps its answers, so it must not outlive the request."""

    is_blind = False

    def __init__(self) -> None:
        self._modes: dict[str, int] = {}
        self._resolved: dict[str, str] = {}

    def _mode(self, path: str) -> int:
        if path not in self._modes:
            try:
                self._modes[path] = os.lstat(path).st_mode
            except (OSError, ValueError) as error:
                self._modes[path] = _HIDDEN if isinstance(error, PermissionError) else _MISSING
        return self._modes[path]

    def has_entry(self, path: str) -> bool:
        """A link that leads nowhere counts."""
        return self._mode(path) not in (_MISSING, _HIDDEN)

    def is_hidden(self, path: str) -> bool:
        """Whether this user may not look, where a command under sudo may."""
        return self._mode(path) == _HIDDEN

    def is_link(self, path: str) -> bool:
        return stat.S_ISLNK(self._mode(path))

    def is_real_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path))

    def is_block_device(self, path: str) -> bool:
        return stat.S_ISBLK(self._mode(path))

    def read_link(self, path: str) -> str:
        """Empty if it is no link."""
        try:
            return os.readlink(path) if self.is_link(path) else ""
        except OSError:
            return ""

    def scan(self, folder: str) -> Iterator[os.DirEntry[str]]:
        """Raises OSError if there is a folder that cannot be read."""
        if self.is_folder(folder) or self.is_hidden(folder):
            with os.scandir(folder) as entries:
                yield from entries

    def is_empty_folder(self, path: str) -> bool:
        try:
            return self.is_real_folder(path) and not any(self.scan(path))
        except OSError:
            return False

    # These follow links.

    def exists(self, path: str) -> bool:
        end = self._followed(path)
        return self.has_entry(end) and not self.is_link(end)  # a loop of links has no end

    def is_folder(self, path: str) -> bool:
        return self.is_real_folder(self._followed(path))

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._mode(self._followed(path)))

    def _followed(self, path: str) -> str:
        return self.resolved(path) if self.is_link(path) else path

    def resolved(self, path: str) -> str:
        if path not in self._resolved:
            # Most paths pass through no link, which the folders that they share have already shown.
            is_direct = "/.." not in path and not any(map(self.is_link, paths.lineage(path)))
            try:
                self._resolved[path] = paths.normalise(path) if is_direct else os.path.realpath(path)
            except OSError:  # /proc has links that only their process's owner may read
                self._resolved[path] = paths.normalise(path)
        return self._resolved[path]


class NoDisk(Disk):
    """For files that cannot be seen, as on another machine or in an old history. Only their names count."""

    is_blind = True

    def _mode(self, path: str) -> int:
        return _MISSING

    def resolved(self, path: str) -> str:
        return paths.normalise(path)
