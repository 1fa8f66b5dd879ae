"""Reads and writes policy files. One read gives the bytes that are checked, hashed and parsed."""

import grp
import os
import pwd
import shlex
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from shellguard import locations
from shellguard.errors import UserError
from shellguard.files import write_atomically

MAX_BYTES = 1024 * 1024


class Source(NamedTuple):
    path: str
    data: bytes = b""
    unreadable: str | None = None  # why
    exposed: str | None = None  # how others can write it, and the fix


def user_config_path(environment: Mapping[str, str]) -> Path:
    return locations.config_folder(environment) / "config.toml"


def read(path: str) -> Source | None:
    """None if there is no such file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return Source(path, unreadable="is not a regular file")
        if status.st_size > MAX_BYTES:
            return Source(path, unreadable=f"is over the limit of {MAX_BYTES // 1024} KB")
        with open(path, "rb", buffering=0) as file:
            return Source(path, file.read(), exposed=_exposure(path, status))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return Source(path, unreadable=f"cannot be read: {error.strerror}")


def write(path: str, text: str, *, make_private: bool = False) -> None:
    try:
        write_atomically(path, text)
        if make_private:
            os.chmod(path, 0o600)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error


def _exposure(path: str, status: os.stat_result) -> str | None:
    if status.st_uid not in (0, os.getuid()):
        return f"belongs to another user; run `chown {os.getuid()} {shlex.quote(path)}`"
    if status.st_mode & stat.S_IWOTH or (status.st_mode & stat.S_IWGRP and not _has_private_group(status)):
        return f"can be written by other users; run `chmod go-w {shlex.quote(path)}`"
    return None


def _has_private_group(status: os.stat_result) -> bool:
    """Many systems give each user a group of their own, and make new files writable by it."""
    try:
        group, owner = grp.getgrgid(status.st_gid), pwd.getpwuid(status.st_uid).pw_name
    except KeyError:
        return False
    return group.gr_name == owner and set(group.gr_mem) <= {owner}
