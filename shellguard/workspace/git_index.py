"""Searches git's index file, which is many times quicker than git loading it.

The layout is in gitformat-index(5). A search can only rule something out: on a hit, git is asked.
"""

import glob
import mmap
import os
import re
from collections.abc import Callable
from contextlib import suppress

_VERSIONS_WITH_FULL_PATHS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # version 4 shortens them
# A file's mode, its owner, group and size, its id, and flags that say assume-valid or extended.
_FLAGGED_ENTRY = {
    name: re.compile(rb"(?s)\x81(?<=\0\0.)[\xa4\xed].{%d}[\x40-\x4f\x80-\x8f\xc0-\xcf]" % (12 + size))
    for name, size in (("sha1", 20), ("sha256", 32))
}


def lacks_path(git_folder: str, name: str) -> bool:
    """Whether no tracked path contains the name."""
    if not name.isascii():  # macOS has two spellings of an accent
        return False
    return _test_index(
        git_folder, lambda index: index[:8] in _VERSIONS_WITH_FULL_PATHS and index.find(name.encode()) < 0
    )


def lacks_flagged_files(git_folder: str, object_format: str) -> bool:
    """Whether no file is marked assume-unchanged or skip-worktree."""
    marked = _FLAGGED_ENTRY.get(object_format)
    return marked is not None and _test_index(git_folder, lambda index: marked.search(index) is None)


def _test_index(git_folder: str, test: Callable[[mmap.mmap], bool]) -> bool:
    # A split index keeps most entries in another file, and a sparse one leaves some out.
    is_split = any(glob.iglob("sharedindex.*", root_dir=git_folder))
    if is_split or os.path.exists(f"{git_folder}/info/sparse-checkout"):
        return False
    with (
        suppress(OSError, ValueError),
        open(os.open(f"{git_folder}/index", os.O_RDONLY | os.O_NONBLOCK), "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as index,
    ):
        return test(index)
    return False
