"""Keeps a copy of a project's only copies, for the lines whose effects are not known.

The snapshot has the current version of each. When a version leaves the disk while a line is running, it
moves to that line's entry; between lines, it is dropped.
"""

import os
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from shellguard.undo import git, items, limits, only_copies
from shellguard.undo.capture import Found, capture
from shellguard.undo.config import UndoConfig
from shellguard.undo.exclusions import Exclusions
from shellguard.undo.git import Git
from shellguard.undo.items import Item, Kind
from shellguard.undo.store import Entry, State, Store
from shellguard.workspace import Workspace, paths, stamps
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.kinds import PathKinds
from shellguard.workspace.watcher import WATCHERS
from shellguard.workspace.worktrees import git_folders

_MOST_CHANGES = 500  # past this, git is asked which of them are only copies
_GIT_FILES = ("index", "HEAD", "logs/HEAD")
_SHARED_GIT_FILES = ("packed-refs", "reftable/tables.list", "logs/refs/stash", "info/exclude")


def record_losses(
    store: Store, snapshot: Entry, candidates: list[Item], environment: Mapping[str, str]
) -> None:
    """Takes those that are out of date from the snapshot, and gives the running line those that are lost."""
    _record_lost_files(store, snapshot, candidates)
    _record_lost_git(store, snapshot, candidates, environment)


def _record_lost_files(
    store: Store, snapshot: Entry, candidates: list[Item], new_files: Callable[[], list[Found]] = list
) -> list[Item]:
    """Returns those that were out of date. A missing one may have been renamed to one of the `new_files`."""
    now = {item: items.status_of(item.path) for item in candidates if not item.is_in_git}
    stale = [item for item, status in now.items() if not items.is_untouched(item, status)]
    if not stale:
        return []
    lost = [
        item for item in stale if not (items.is_intact(item, now[item]) or _has_only_grown(item, now[item]))
    ]
    if any(now[item] is None for item in lost):
        replaced = {item.path for item in lost}  # after `mv a b`, both are to come back
        statuses = (one.status for one in new_files() if one.path not in replaced)
        renamed = {(items.inode_of(status), status.st_mtime_ns) for status in statuses}
        lost = [item for item in lost if now[item] or (item.inode, item.modified) not in renamed]
    _move_to_running_line(store, snapshot, lost, stale)
    return stale


def _record_lost_git(
    store: Store, snapshot: Entry, candidates: list[Item], environment: Mapping[str, str]
) -> None:
    in_git = [item for item in candidates if item.is_in_git]
    lost = git.gone_from_git(in_git, environment) if in_git and store.running_in(snapshot) else []
    if lost and (running := _move_to_running_line(store, snapshot, lost, lost)):
        git.pack_exactly(store, running, lost, environment, only_copies.MOST_BYTES)


def _move_to_running_line(store: Store, snapshot: Entry, lost: list[Item], stale: list[Item]) -> Entry | None:
    with store.writing():
        if running := store.running_in(snapshot):
            store.add_items(running, lost)
        store.remove_items(snapshot, stale)
    return running


def _has_only_grown(item: Item, status: os.stat_result | None) -> bool:
    return bool(status and item.kind == Kind.FILE and status.st_size > item.size and items.starts_with(item))


@dataclass
class LineChanges:
    """What a snapshot has seen since a line began."""

    began: int = field(default_factory=lambda: time.time_ns() - stamps.TICK_NS)
    earlier: dict[str, bytes] = field(default_factory=dict)  # the digest of what each file held then
    written: set[str] = field(default_factory=set)


class Snapshot:
    """What one process knows about one project's snapshot. Thread-safe."""

    def __init__(self, store: Store, root: str, workspace: Workspace, config: UndoConfig) -> None:
        self.store, self.root, self.config = store, root, config
        self.lock = threading.RLock()
        self._workspace = workspace.renewed(root)
        self._environment = workspace.environment
        self._entry: Entry | None = None
        self._moment: int | None = None
        self._uncopied: set[str] | None = None  # changed since they were copied; None: anything may have
        self._git_files = _git_files(root)
        self._git_state: object = None
        self._found = only_copies.OnlyCopies()
        self._files_left = self._bytes_left = 0
        self._kinds: PathKinds | None = None  # for the watcher; dropped after use, as it goes stale
        self._may_watch = True
        self._is_complete = False  # no only copy was left out for want of room
        self._line_changes: LineChanges | None = None

    def follow_line(self, *, is_wanted: bool) -> LineChanges | None:
        """Starts to note what changes, until another line begins. None if a file might be taken for new."""
        self._line_changes = LineChanges() if is_wanted and self._is_complete else None
        return self._line_changes

    def written_by_line(self, changes: LineChanges, leaving_out: Collection[str]) -> dict[str, str | None]:
        """Each file that was written, with git's id for what it held before; None if it is new."""
        with self.lock:
            self.update(leaving_out)
            if changes is not self._line_changes or not self._is_complete:
                return {}
            self._line_changes = None
        earlier, others = changes.earlier, changes.written - changes.earlier.keys()
        if others and self._git_files:
            committed = Git(self.root, self._environment).committed(others)
            earlier = {path: file.digest for path, file in committed.items()} | earlier
        files = (path for path in changes.written if earlier.get(path) != b"")  # a link has no digest
        return {path: earlier[path].hex() if path in earlier else None for path in files}

    def update(self, leaving_out: Collection[str] = ()) -> Entry:
        """Copies all that has changed. The snapshot's entry is returned."""
        with self.lock:
            entry = self.record_lost_files()
            self.record_lost_git()
            uncopied, self._uncopied = self._uncopied, None  # so that a failure leads to a rescan
            if uncopied is None or not self._copy(entry, uncopied, leaving_out):
                self._rescan(entry, leaving_out)
            self._uncopied = set()
            return entry

    def record_lost_files(self) -> Entry:
        """Gives the running line the files that it has destroyed so far. Quick, as nothing is copied."""
        with self.lock:
            entry, changed, stale = self._current_entry(), self._changes(), []
            if changed is None or len(changed) > _MOST_CHANGES:
                self._uncopied = None
                stale = _record_lost_files(self.store, entry, self.store.items(entry))
            elif changed:
                if self._uncopied is not None:
                    self._uncopied |= changed
                held = [item for path in changed for item in self.store.items(entry, path)]
                stale = _record_lost_files(self.store, entry, held, lambda: self._among(changed) or [])
            if changes := self._line_changes:
                for item in (item for item in stale if item.path not in changes.written):
                    changes.earlier.setdefault(item.path, item.digest)
            return entry

    def record_lost_git(self) -> None:
        """Likewise for staged content and commits."""
        with self.lock:
            git_state = list(map(stamps.stamp, self._git_files))
            if git_state != self._git_state:
                entry, self._uncopied = self._current_entry(), None
                _record_lost_git(self.store, entry, self.store.items(entry), self._environment)
                self._git_state = git_state

    def watch(self) -> None:
        """Slow in a large project, so it runs in the background, and lines meanwhile rescan."""
        with self.lock:
            if not self._may_watch or WATCHERS.get(self.root):
                return
            self._may_watch = False
        self._may_watch = WATCHERS.start(self.root, self._is_skipped) is not None
        self._kinds = None

    @property
    def is_watched(self) -> bool:
        return WATCHERS.get(self.root) is not None

    @property
    def _most_bytes(self) -> int:
        spare = limits.spare_bytes(self.config, self.store.folder)
        return min(only_copies.MOST_BYTES, limits.line_bytes(self.config, spare))

    def _current_entry(self) -> Entry:
        """Another process may have made it, and it may have expired or been forgotten."""
        if self._entry is None or not self.store.entry_named(self._entry.id):
            with self.store.writing():
                existing = self.store.snapshot_of(self.root)
                self._entry = existing or self.store.add_entry(State.SNAPSHOT, "", self.root)
            self._uncopied = None
        return self._entry

    def _changes(self) -> frozenset[str] | None:
        watcher = WATCHERS.get(self.root)
        if watcher is None:
            return None
        self._moment, changed = watcher.changes_since(self._moment)
        self._kinds = None
        return None if changed is None or self.root in changed else changed

    def _exclusions(self) -> Exclusions:
        return Exclusions(self._workspace.renewed(), self.config, self.store.folder)

    def _is_skipped(self, folder: str) -> bool:
        kinds = self._kinds = self._kinds or PathKinds(self._workspace.renewed())
        return folder in self._found.huge_folders or kinds.starts_disposable(folder)

    def _among(self, changed: Collection[str]) -> list[Found] | None:
        return only_copies.among(changed, self._exclusions(), self.root, _MOST_CHANGES)

    def _copy(self, entry: Entry, changed: set[str], leaving_out: Collection[str]) -> bool:
        """Without asking git, which is slow in a large repository. False if that would copy too much."""
        if not changed:
            return True
        if (found := self._among(changed)) is None:
            return False
        small, ignored = only_copies.LARGEST_IGNORED, self._found.ignored
        found = [
            one for one in found if one.status.st_size <= small or not paths.is_within_any(one.path, ignored)
        ]
        missing = [one for one in found if all(item.is_in_git for item in self.store.items(entry, one.path))]
        self._files_left -= len(missing)
        self._bytes_left -= sum(one.status.st_size for one in missing)
        if min(self._files_left, self._bytes_left) < 0:
            return False
        self._capture(entry, missing, leaving_out)
        return True

    def _rescan(self, entry: Entry, leaving_out: Collection[str]) -> None:
        self._git_files = _git_files(self.root)
        repository = Git(self.root, self._environment) if self._git_files else None
        exclusions, most_bytes = self._exclusions(), self._most_bytes
        found = only_copies.find(self.root, exclusions, repository)
        self._git_files += (file for submodule in found.submodules for file in _git_files(submodule))
        files = only_copies.within_budget(found.files, only_copies.MOST_FILES, most_bytes)
        self._is_complete = len(files) == len(found.files) < only_copies.MOST_FILES
        staged = [
            item for item in found.staged[: only_copies.MOST_FILES] if exclusions.allows_name(item.path)
        ]
        wanted = {(one.path, "") for one in files} | {_key(item) for item in (*staged, *found.commits)}
        held = self.store.items(entry)
        surplus = [item for item in held if _key(item) not in wanted]
        # A line may be running, and have destroyed one since the last look.
        record_losses(self.store, entry, surplus, self._environment)
        present = set(map(_key, held))
        with self.store.writing():
            self.store.remove_items(entry, surplus)
            self.store.add_items(entry, found.commits)
        self._capture(entry, [one for one in files if (one.path, "") not in present], leaving_out)
        unsaved = [item for item in staged if _key(item) not in present and item.path not in leaving_out]
        for root, in_root in git.by_repository(unsaved).items():
            with suppress(GitUnreadable):
                git.save_staged(self.store, entry, Git(root, self._environment), in_root, most_bytes)
        self._found = only_copies.OnlyCopies(ignored=found.ignored, huge_folders=found.huge_folders)
        # As much again may be copied before the next rescan, or a full snapshot would rescan at each change.
        self._files_left, self._bytes_left = only_copies.MOST_FILES, most_bytes

    def _capture(self, entry: Entry, files: list[Found], leaving_out: Collection[str]) -> None:
        if leaving_out:
            files = [one for one in files if not paths.is_within_any(one.path, leaving_out)]
        if changes := self._line_changes:  # a file that was only moved keeps its older time
            changes.written.update(one.path for one in files if one.status.st_mtime_ns >= changes.began)
        if files:
            with self.store.writing():
                capture(self.store, entry, files)


def _key(item: Item) -> tuple[str, str]:
    return item.path, item.name if item.is_in_git else ""


def _git_files(root: str) -> list[str]:
    """Those that change with the index, a branch or a stash. None where there is no repository."""
    if not os.path.lexists(f"{root}/.git"):
        return []
    own, shared = git_folders(root)
    return [
        *(f"{own}/{name}" for name in _GIT_FILES),
        *(f"{shared}/{name}" for name in _SHARED_GIT_FILES),
        # The branch `feature/x` changes only the folder refs/heads/feature.
        *(folder for folder, _, _ in os.walk(f"{shared}/refs/heads")),
    ]
