"""What kind of file system holds a path."""

import os
import time
from enum import Enum, auto
from functools import lru_cache

import psutil

from shellguard.workspace import paths

_CACHE_SECONDS = 30  # a device's number is used again after an unmount


class Volume(Enum):
    LOCAL = auto()
    MEMORY = auto()
    FUSE = auto()
    NETWORK = auto()  # another machine, or a container's host, can write to it unseen


_KINDS = {
    **dict.fromkeys(("tmpfs", "ramfs", "devtmpfs", "proc", "sysfs"), Volume.MEMORY),
    **dict.fromkeys(("fuse", "fuseblk", "fusefs", "macfuse", "osxfuse"), Volume.FUSE),
    **dict.fromkeys(("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "ceph", "lustre"), Volume.NETWORK),
    **dict.fromkeys(("9p", "virtiofs", "vboxsf", "drvfs"), Volume.NETWORK),
}


def volume_of(path: str) -> Volume:
    """The path is absolute, with its symlinks resolved."""
    mounts = _mounts(int(time.monotonic() / _CACHE_SECONDS), os.lstat(path).st_dev)
    return next((mounts[above] for above in paths.lineage(path) if above in mounts), Volume.LOCAL)


@lru_cache(maxsize=16)
def _mounts(_period: int, _device: int) -> dict[str, Volume]:
    """The arguments only key the cache: a device that is new to it may be a new mount."""
    return {
        mount.mountpoint: _KINDS.get(mount.fstype.partition(".")[0], Volume.LOCAL)
        for mount in psutil.disk_partitions(all=True)
    }
