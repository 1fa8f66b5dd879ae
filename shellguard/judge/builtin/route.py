"""The `builtin` route: the taught model if there is one, else the shipped one."""

import os
import threading
from pathlib import Path

from shellguard.errors import UserError
from shellguard.judge.builtin.model import Model
from shellguard.judge.interface import Shown
from shellguard.judge.scorer import CallContext, RouteError

_UNDO = "shellguard judge teach --undo"
_UNREAD = "the taught model cannot be read, so the shipped one judges"
_READ_SECONDS = 3

Stamp = tuple[int, int, int] | None


class _Loaded:
    """`stamp` identifies the taught model's file, and is None if there is none."""

    def __init__(self, taught_path: str, stamp: Stamp) -> None:
        self.stamp = stamp
        self._taught: Model | None = None
        self.problem = ""
        if stamp:
            self.problem = f"{_UNREAD}: reading {taught_path} takes over {_READ_SECONDS} seconds"
            # A read can hang, as on a lost network drive. If it ends later, the taught model takes over then.
            reader = threading.Thread(target=self._read, args=[Path(taught_path)], daemon=True)
            reader.start()
            reader.join(_READ_SECONDS)
        self._first = self._taught or Model.load()

    @property
    def model(self) -> Model:
        return self._taught or self._first

    def _read(self, path: Path) -> None:
        try:
            self._taught, self.problem = Model.load(path), ""
        except (UserError, OSError) as error:
            self.problem = f"{_UNREAD}: {error}"


class BuiltinScorer:
    def __init__(self, taught_path: str) -> None:
        self._taught_path = taught_path
        self._loaded: _Loaded | None = None
        self._lock = threading.Lock()

    def score(self, command: Shown, context: CallContext) -> float:
        loaded = self._current()
        if loaded.problem:
            context.notices.append(f"Judge builtin: {loaded.problem} (run: {_UNDO})")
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
