"""Where the store is, and making its folder."""

import os
import stat
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from shellguard import locations

FOLDER_NAME = "saved-copies"  # rules/places.toml lists it as secret
_MARKERS = {
    # The first line is fixed by the Cache Directory Tagging Specification.
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n# shellguard's copies of deleted files.\n",
    ".nobackup": "",
    ".metadata_never_index": "",
}


def store_folder(environment: Mapping[str, str]) -> str | None:
    """The one in the state folder, or where that is read-only a private temporary one. Makes nothing."""
    usual = f"{locations.state_folder(environment)}/{FOLDER_NAME}"
    if _can_be_written(usual):
        return usual
    for temp in filter(os.path.isabs, ("/tmp", environment.get("TMPDIR", ""))):
        private = f"{temp}/shellguard-undo-{os.getuid()}"
        if _can_be_written(private) and (not os.path.lexists(private) or _is_private(private)):
            return f"{private}/{FOLDER_NAME}"
    return None


def nearest_existing(path: str) -> str:
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return path


def _can_be_written(folder: str) -> bool:
    nearest = nearest_existing(folder)
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)


def _is_private(folder: str) -> bool:
    status = os.lstat(folder)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077


def prepare(folder: str) -> None:
    """Makes it, private and marked for backup tools to skip."""
    parent = os.path.dirname(folder)
    for each in (parent, folder, f"{folder}/objects"):
        os.makedirs(each, mode=0o700, exist_ok=True)
    if any(os.stat(each).st_uid != os.getuid() for each in (parent, folder)):
        raise PermissionError(f"{folder} belongs to another user")
    os.chmod(folder, 0o700)
    if os.path.exists(f"{folder}/CACHEDIR.TAG"):
        return
    for name, text in _MARKERS.items():
        with open(f"{folder}/{name}", "w") as marker:
            marker.write(text)
    if sys.platform == "darwin":
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(["/usr/bin/tmutil", "addexclusion", folder], capture_output=True, timeout=2)
