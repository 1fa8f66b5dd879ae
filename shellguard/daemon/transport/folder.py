"""The daemon's private folder.

It holds one FIFO that wakes the daemon and, for each slot, a FIFO "N.r". A caller claims a slot by
creating the file "N.q" with its request, opens "N.r", and writes N to the wake-up FIFO. No request goes
through a FIFO, because a shell cannot give up on a write.
"""

import os
import stat
from collections.abc import Mapping
from pathlib import Path

from shellguard import locations
from shellguard.errors import UserError

SLOTS = range(10, 74)
SLOT_DIGITS = 2
WAKE_UP = "bell"  # the hooks of 0.2.0 look for this name
PID = "pid"  # the daemon's process id and start time
LOCK = "lock"  # held for as long as a daemon starts or runs
STARTER = "starter"  # the process id of the one shell that is starting a daemon
ERRORS = "errors"  # the daemon's standard error


def request_name(slot: int) -> str:
    return f"{slot}.q"


def reply_name(slot: int) -> str:
    return f"{slot}.r"


def ready_name(pid: int | str) -> str:
    """A daemon from 0.2.0 makes no such file, and would misread a later hook."""
    return f"{pid}.ready"


def existing(environment: Mapping[str, str]) -> Path | None:
    """The folder, if it is there and no other user can reach into it."""
    folder = locations.runtime_folder(environment)
    try:
        status = folder.lstat()
    except OSError:
        return None
    return folder if _is_own_folder(status) and stat.S_IMODE(status.st_mode) == 0o700 else None


def prepare(environment: Mapping[str, str]) -> Path:
    folder = locations.runtime_folder(environment)
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # After `su`, a folder made in the first user's runtime folder would lock that user out.
        if folder.parent.stat().st_uid not in (0, os.geteuid()):
            raise UserError(f"{folder.parent} is another user's. Set or unset XDG_RUNTIME_DIR.")
        folder.mkdir(mode=0o700, exist_ok=True)
        if not _is_own_folder(folder.lstat()):
            raise UserError(f"{folder} is a link or another user's. Remove it, or set XDG_RUNTIME_DIR.")
        folder.chmod(0o700)
    except OSError as error:
        raise UserError(f"Cannot make {folder}: {error.strerror}. Set XDG_RUNTIME_DIR.") from error
    return folder


def _is_own_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
