"""Replacing a file so that no reader, and no crash, finds half of it."""

import os
import stat
import tempfile
from pathlib import Path


def write_atomically(path: str | Path, text: str) -> None:
    """Keeps a symlink, the mode and the owner. A new file, and the folders made for it, are private.

    What root makes in another user's folder, as under sudo, becomes that user's.
    """
    target = Path(os.path.realpath(path))
    made = [path for path in (target, *target.parents) if not path.exists()]
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            if target.exists():
                _copy_permissions(target.stat(), descriptor)
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
        if made and os.geteuid() == 0 and (above := made[-1].parent.stat()).st_uid:
            for one in made:
                os.lchown(one, above.st_uid, above.st_gid)
    finally:
        Path(draft).unlink(missing_ok=True)


def _copy_permissions(original: os.stat_result, descriptor: int) -> None:
    if original.st_uid != os.getuid():  # under sudo, the file must not become root's
        os.fchown(descriptor, original.st_uid, original.st_gid)
    os.fchmod(descriptor, stat.S_IMODE(original.st_mode))
