"""Notices that the code which the daemon runs is no longer the newest that is installed."""

import os
import re
from contextlib import suppress

from shellguard import locations

# An installer writes every file anew, so one stands for all.
_WITNESS = "hook.bash"

Age = tuple[tuple[int, ...], int]  # the version, and when it was installed


class Installation:
    def __init__(self, hooks: str = str(locations.HOOKS)) -> None:
        self._hooks = hooks
        self._witness = os.stat(os.path.join(hooks, _WITNESS))
        # A wheel holds the hooks twice, and start-up files from 0.2.0 name the other copy.
        self._own_folders = ("", hooks, str(locations.SHIPPED / "shell"))

    def is_outdated(self, callers_hooks: str = "") -> bool:
        """It has been replaced or removed, or the caller belongs to a newer installation elsewhere."""
        try:
            now = os.stat(f"{self._hooks}/{_WITNESS}")
        except OSError:
            return True
        if (now.st_ino, now.st_mtime_ns) != (self._witness.st_ino, self._witness.st_mtime_ns):
            return True
        return self.is_another(callers_hooks) and _age(callers_hooks) > _age(self._hooks)

    def is_another(self, callers_hooks: str) -> bool:
        return callers_hooks not in self._own_folders


def _age(hooks: str) -> Age:
    """0.2.0 had no file named "version", so it is older than any that has."""
    with suppress(OSError), open(f"{hooks}/version") as file:
        return tuple(map(int, re.findall("[0-9]+", file.read()))), os.fstat(file.fileno()).st_ctime_ns
    return (), 0
