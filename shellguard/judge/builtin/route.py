"""The `builtin` route: the taught model if there is one, else the shipped one."""

import os
import threading
from pathlib import Path

from shellguard.errors import UserError
from shellguard.judge.builtin.model import Model
from shellguard.judge.interface import Shown
from shellguard.judge.scorer import Asker, RouteError

_UNDO = "shellguard judge teach --undo"

Stamp = tuple[int, int, int] | None


class _Loaded:
    """`stamp` identifies the taught model's file, and is None if there is none."""

    def __init__(self, taught_path: str, stamp: Stamp) -> None:
        self.stamp = stamp
        self.problem = ""
        if stamp:
            try:
                self.model = Model.load(Path(taught_path))
                return
            except (UserError, OSError) as error:
                self.problem = f"the taught model cannot be read, so the shipped one judges: {error}"
        self.model = Model.load()


class BuiltinScorer:
    def __init__(self, taught_path: str) -> None:
        self._taught_path = taught_path
        self._loaded: _Loaded | None = None
        self._lock = threading.Lock()

    def score(self, command: Shown, asker: Asker) -> float:
        loaded = self._current()
        if loaded.problem:
            asker.notices.append(f"Judge builtin: {loaded.problem} (run: {_UNDO})")
        return loaded.model.score(command)

    def threshold(self) -> float:
        return (self._loaded or self._current()).model.threshold

    def describe(self) -> str:
        loaded = self._current()
        if loaded.problem:
            raise RouteError(loaded.problem, fix=_UNDO)
        return f"the taught model in {self._taught_path}" if loaded.stamp else "the shipped model"

    def warm(self) -> None:
        self._current()

    def close(self) -> None:
        self._loaded = None

    def _current(self) -> _Loaded:
        """Looks at the file each time, so that teaching and undoing need no restart."""
        try:
            found = os.stat(self._taught_path)
            stamp: Stamp = (found.st_ino, found.st_mtime_ns, found.st_size)
        except OSError:
            stamp = None
        with self._lock:
            if self._loaded is None or self._loaded.stamp != stamp:
                self._loaded = _Loaded(self._taught_path, stamp)
            return self._loaded
