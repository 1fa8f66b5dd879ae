"""A planned change to one of the user's files."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path

from shellguard.errors import UserError
from shellguard.files import write_atomically


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None  # None: there is no such file
    after: str | None

    def apply(self) -> None:
        # Replacing a file would get round its being read-only.
        if self.before is not None and not os.access(self.path, os.W_OK):
            raise UserError(f"{self.path} is read-only. With --dry-run you get the change to make yourself.")
        try:
            if self.after is None:
                self.path.unlink()
            else:
                write_atomically(self.path, self.after)
        except OSError as error:
            raise UserError(f"{self.path} cannot be written: {error.strerror}.") from error

    def diff(self) -> list[str]:
        """With no context, since the lines nearby may hold the user's keys."""
        before, after = ((text or "").splitlines() for text in (self.before, self.after))
        return list(difflib.unified_diff(before, after, str(self.path), str(self.path), n=0, lineterm=""))


def read_text(path: Path) -> str | None:
    """Exactly as `write_atomically` would write it back. None if there is no such file."""
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
