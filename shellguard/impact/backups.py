"""Copies that someone has made beside a file or a folder, such as `.env.bak` or `data-backup/`."""

import os
import re
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from shellguard import marks
from shellguard.workspace import paths

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

MOST_BYTES_COMPARED = 32_000_000  # for one line
_is_backup_ending = re.compile(r"(?i)(?:[-_. ].*)?(?:~|[-_. ](?:bak|backup|old|orig|copy|save))").match


def free_backup_name(path: str) -> str:
    names = (f"{path}.bak{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


class Backups:
    def __init__(self, impact: "Impact") -> None:
        self._impact = impact
        self._beside: dict[str, list[str]] = {}
        self._answers: dict[tuple[str, str], bool] = {}
        self._bytes_left = MOST_BYTES_COMPARED

    def hold(self, file: str, top: str) -> bool:
        """Whether a backup of `top`, or of the folder that it is in, has the file's very bytes."""
        if (file, top) not in self._answers:
            self._answers[file, top] = any(
                self._is_lasting_copy(file, paths.rebase(file, original, backup))
                for original in (top, os.path.dirname(top))
                for backup in self._backups_of(original)
            )
        return self._answers[file, top]

    def _backups_of(self, path: str) -> list[str]:
        if path not in self._beside:
            siblings = self._impact.walk().select(path + marks.STAR)
            self._beside[path] = [other for other in siblings if _is_backup_ending(other[len(path) :])]
        return self._beside[path]

    def _is_lasting_copy(self, file: str, copy: str) -> bool:
        impact = self._impact
        if not impact.disk.is_file(copy) or impact.disk.resolved(copy) != copy:
            return False
        at_the_end = impact.files.after_line()
        is_replaced = at_the_end.has_new_text(copy) or at_the_end.files_at(copy) != [copy]
        if is_replaced or at_the_end.may_have_left(copy) or impact.kinds.is_disposable(copy):
            return False
        try:
            own, other = os.stat(file), os.stat(copy)
            if os.path.samestat(own, other) or own.st_size != other.st_size or own.st_size > self._bytes_left:
                return False
            self._bytes_left -= own.st_size
            return Path(file).read_bytes() == Path(copy).read_bytes()
        except OSError:
            return False
