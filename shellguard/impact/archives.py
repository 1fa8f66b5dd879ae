"""The files that unpacking an archive would write."""

import os
import tarfile
import zipfile

from shellguard.programs.invocation import Invocation

LARGEST_TAR_LISTED = 2_000_000  # bytes; its members are known only once all of it has been decompressed
MOST_MEMBERS = 2000
# With these, the members' names do not tell what is replaced.
_UNLISTED = (
    *("--transform", "--one-top-level", "--absolute-names", "-P", "-s", "-j", "-L"),
    *("--recursive-unlink", "--listed-incremental", "--incremental", "-G"),
)


def archive_word(invocation: Invocation) -> str:
    words = invocation.options.get("--file", ()) if invocation.program == "tar" else invocation.operands[:1]
    return words[-1] if words and invocation.program != "7z" else ""


def members(invocation: Invocation, archive: str) -> list[str] | None:
    """Their paths from the folder that is unpacked into. None if they cannot be known quickly."""
    if not invocation.options.keys().isdisjoint(_UNLISTED):
        return None
    try:
        stripped = int(invocation.options.get("--strip-components", ["0"])[-1])
        names = _tar_members(archive) if invocation.program == "tar" else _zip_members(archive)
    except Exception:  # each decompressor has errors of its own
        return None
    if names is None or len(names) > MOST_MEMBERS:
        return None
    return ["/".join(name.lstrip("/").split("/")[stripped:]) for name in names]


def _tar_members(archive: str) -> list[str] | None:
    if os.path.getsize(archive) > LARGEST_TAR_LISTED:
        return None
    names = []
    with tarfile.open(archive) as opened:
        for member in opened:
            names.append(member.name)
            if len(names) > MOST_MEMBERS or member.offset_data + member.size > 10 * LARGEST_TAR_LISTED:
                return None
    return names


def _zip_members(archive: str) -> list[str]:
    with zipfile.ZipFile(archive) as opened:
        return opened.namelist()
