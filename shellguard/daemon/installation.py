"""Notices that the code which the daemon runs is no longer the code that is installed."""

import os

from shellguard import locations

# An installer writes every file anew, so one stands for all.
_WITNESS = "hook.bash"


class Installation:
    def __init__(self, hooks: str = str(locations.HOOKS)) -> None:
        self._hooks = hooks
        self._witness = os.stat(os.path.join(hooks, _WITNESS))

    def is_outdated(self, callers_hooks: str = "") -> bool:
        """It has been replaced or removed, or the caller belongs to a later installation elsewhere."""
        now = _witness(self._hooks)
        if not now or (now.st_ino, now.st_mtime_ns) != (self._witness.st_ino, self._witness.st_mtime_ns):
            return True
        theirs = _witness(callers_hooks) if callers_hooks not in ("", self._hooks) else None
        return theirs is not None and theirs.st_ctime_ns > now.st_ctime_ns


def _witness(hooks: str) -> os.stat_result | None:
    try:
        return os.stat(f"{hooks}/{_WITNESS}")
    except OSError:
        return None
