"""Notices that the code which the daemon runs is no longer the newest that is installed."""

import os
import re
from contextlib import suppress

from shellguard import locations


class Installation:
    def __init__(self, hooks: str = str(locations.HOOKS)) -> None:
        self._hooks = hooks
        self._stamp = _stamp(hooks)
        # A wheel holds the hooks twice, and start-up files from 0.2.0 name the other copy.
        self._own_folders = ("", hooks, str(locations.SHIPPED / "shell"))

    def is_outdated(self, callers_hooks: str = "") -> bool:
        """It has been replaced or removed, or the caller belongs to a newer installation elsewhere."""
        if self._stamp is None or _stamp(self._hooks) != self._stamp:
            return True
        return self.is_another(callers_hooks) and _recency(callers_hooks) > _recency(self._hooks)

    def is_another(self, callers_hooks: str) -> bool:
        return callers_hooks not in self._own_folders


def _stamp(hooks: str) -> tuple[int, int] | None:
    """An installer writes every file anew, so it is enough to watch one."""
    try:
        status = os.stat(f"{hooks}/hook.bash")
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _recency(hooks: str) -> tuple[tuple[int, ...], int]:
    """0.2.0 had no file named "version", so it is older than any that has."""
    with suppress(OSError), open(f"{hooks}/version") as file:
        return tuple(map(int, re.findall("[0-9]+", file.read()))), os.fstat(file.fileno()).st_ctime_ns
    return (), 0
