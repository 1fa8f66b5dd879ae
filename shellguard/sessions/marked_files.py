"""Remembers from line to line which files were made from a secret or a download. It keeps no content."""

import json
import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from shellguard import locations, marks
from shellguard.files import write_atomically
from shellguard.policy.decision import Decision
from shellguard.programs.schema import Action
from shellguard.workspace import places
from shellguard.workspace.disk import Disk
from shellguard.workspace.secret_files import lines_on_disk

MOST_FILES = 32  # of each kind; the oldest are dropped
_FILE = "marked-files.json"
_MOST_PRODUCTS = 100  # of one line
_SECONDS_TO_APPEAR = 3600  # a line may wait for a prompt, or run for long
_MARKS = {"secret": marks.SECRET, "derived": marks.DERIVED, "download": marks.DOWNLOADED}
_KEEPING = (Action.EDIT, Action.APPEND, Action.CREATE)

Stamp = tuple[int, int, int]  # inode, size and time of the last write


class _Entry(msgspec.Struct, frozen=True):
    kind: str
    stamp: Stamp | None
    due: float | None  # until the file has been seen written, when to give up; the stamp is then the old one


class MarkedFiles:
    """One for all sessions, since they share the disk."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_folder: dict[Path, dict[str, _Entry]] = {}

    def current(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Each file's mark, by its resolved path."""
        with self._lock:
            folder = locations.state_folder(environment)
            checked = ((path, _checked(path, entry)) for path, entry in self._load(folder).items())
            entries = {path: entry for path, entry in checked if entry}
            self._store(folder, entries)
        return {path: _MARKS[entry.kind] for path, entry in entries.items() if entry.due is None}

    def note(self, decision: Decision) -> None:
        """Takes in a line that is about to run."""
        impact, known = decision.impact, decision.request.marked_files
        if impact is None or decision.request.effects:
            return
        made: dict[str, _Entry | None] = {}
        for product in islice(impact.products, _MOST_PRODUCTS):
            path, keeps = product.path, product.action in _KEEPING
            # What an edit leaves of a secret is for the content to show.
            held = "" if product.action is Action.EDIT else product.taints
            held += known.get(path if keeps else product.source or "", "")
            kind = next((kind for kind, mark in _MARKS.items() if mark in held), None)
            if kind and not places.is_secret(path):
                stamp = None if keeps and path in known else _stamp(path)
                made[path] = _Entry(kind, stamp, time.time() + _SECONDS_TO_APPEAR)
            elif not keeps and known.get(path) == marks.DOWNLOADED:
                made[path] = None
        if made:
            with self._lock:
                folder = locations.state_folder(decision.request.environment)
                older = {path: entry for path, entry in self._load(folder).items() if path not in made}
                rows = [(path, entry) for path, entry in (older | made).items() if entry]
                newest = ([row for row in rows if row[1].kind == kind][-MOST_FILES:] for kind in _MARKS)
                self._store(folder, {path: entry for kept in newest for path, entry in kept})

    def _load(self, folder: Path) -> dict[str, _Entry]:
        if folder not in self._by_folder:
            self._by_folder[folder] = {}
            with suppress(OSError, ValueError):  # msgspec's errors are ValueErrors
                stored = msgspec.convert(json.loads((folder / _FILE).read_text()), dict[str, _Entry])
                self._by_folder[folder] = {path: one for path, one in stored.items() if one.kind in _MARKS}
        return self._by_folder[folder]

    def _store(self, folder: Path, entries: dict[str, _Entry]) -> None:
        if entries != self._by_folder[folder]:
            self._by_folder[folder] = entries
            with suppress(OSError):  # this daemon still remembers
                write_atomically(folder / _FILE, json.dumps(msgspec.to_builtins(entries)))


def _checked(path: str, entry: _Entry) -> _Entry | None:
    """None once the file is gone or replaced, or if it turns out to hold no secret."""
    stamp, is_download = _stamp(path), entry.kind == "download"
    if entry.due is None:
        is_growing = stamp and entry.stamp and stamp[0] == entry.stamp[0] and stamp[1] > entry.stamp[1]
        return entry if stamp == entry.stamp or (is_download and is_growing) else None
    if stamp is None or stamp == entry.stamp or not stamp[1]:
        return entry if time.time() < entry.due else None
    is_harmless = not is_download and lines_on_disk(Disk(), path, is_marked=True) == []
    return None if is_harmless else replace(entry, stamp=stamp, due=None)


def _stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
