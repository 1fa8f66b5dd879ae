"""Saves before a line runs, and sees afterwards what the line took."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from shellguard.impact.losses import Damage
from shellguard.recent import Recent
from shellguard.secrets.redaction import redact
from shellguard.undo import git, history, items, limits
from shellguard.undo.capture import capture, hold_by_link
from shellguard.undo.config import UndoConfig
from shellguard.undo.git import Git
from shellguard.undo.items import Item, Kind
from shellguard.undo.selection import UNREADABLE, Problem, Selection, committed_files
from shellguard.undo.snapshots import LineChanges, Snapshot
from shellguard.undo.store import Entry, State, Store, StoreError
from shellguard.workspace import Workspace
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.watcher import MAX_PROJECTS, WATCHERS

_LONGEST_LINE = 2_000
_WORTH_ASKING_GIT = 128 << 10  # bytes; copying fewer is quicker than starting git
_WORTH_A_TRIM = 1 << 20
_MOST_LINES = 256
# A shell that a line starts this soon is part of it. Later ones may be an agent's commands, each on its own.
_JOIN_SECONDS = 2
_LONGEST_AGENT_CALL = 600
_TRIM_SECONDS = 300
_runs_git_stash = re.compile(r"\bgit +stash\b").search


@dataclass(eq=False)
class SavedLine:
    entry: Entry
    store: Store
    config: UndoConfig
    environment: dict[str, str]
    line: str
    snapshots: list[Snapshot] = field(default_factory=list)
    changes: dict[Snapshot, LineChanges] = field(default_factory=dict)  # followed for an agent's call only
    shredded: list[str] = field(default_factory=list)
    pid: int | None = None  # of the shell whose exit ends it
    is_for_shell: bool = False  # an agent's hook saved it, and the hook in the agent's shell may see it next
    has_background_job: bool = False  # its work goes on after its end, so its entry is left open
    joined: float = field(default_factory=time.monotonic)
    taken: list[Item] | None = None  # known once it has ended
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def may_be_running(self) -> bool:
        """An agent reports nothing of a call that its user has declined."""
        return not self.is_for_shell or time.monotonic() - self.joined < _LONGEST_AGENT_CALL


class Saver:
    """Thread-safe. One that is not lasting starts no thread and watches nothing."""

    def __init__(self, *, is_lasting: bool = False) -> None:
        self._is_lasting = is_lasting
        self._lock = threading.Lock()
        self._stores: dict[str, tuple[Store, UndoConfig]] = {}
        self._snapshots = Recent[tuple[str, str], Snapshot](MAX_PROJECTS)
        self._open: list[SavedLine] = []
        self._closed = threading.Event()

    def save(
        self,
        selection: Selection,
        line: str,
        session: str = "",
        *,
        pid: int | None = None,
        is_for_shell: bool = False,
        part_of: SavedLine | None = None,
    ) -> tuple[SavedLine | None, list[Problem]]:
        """The saved line, unless nothing is at stake, and the known only copies that are not saved.

        `pid` is a shell that exits when the line ends. Without one, the caller calls `end` if it can.
        """
        folder, config, inventory = selection.store_folder, selection.config, selection.inventory
        has_targets = inventory.copies or inventory.links or inventory.references or selection.losses.git
        if folder is None or not (has_targets or selection.projects or selection.shredded):
            return None, []
        for earlier in self._open:  # the thread that waits for its shell may not have woken yet
            if earlier.pid and not psutil.pid_exists(earlier.pid):
                self.end(earlier)
        try:
            store = self._store(folder, config)
            with store.writing():
                is_part = part_of and part_of.taken is None and _is_listed(part_of)
                saved = part_of if is_part else self._same_line(line, pid)
                saved = saved or _new_line(store, selection, line, session)
                problems = _save_files(store, saved.entry, selection)
            problems += _save_from_git(store, saved.entry, selection)
        except StoreError as error:
            with suppress(StoreError, OSError):  # so that the next attempt may find room
                limits.trim(self._store(folder, config), config)
            return None, selection.all_unsaved(f"the store cannot be written ({error})")
        except Exception as error:
            logging.getLogger(__name__).exception("Saving failed.")
            return None, selection.all_unsaved(f"saving failed ({type(error).__name__})")
        saved.shredded += selection.shredded
        saved.is_for_shell = is_for_shell
        saved.has_background_job |= selection.has_background_job
        self._begin(saved, pid)
        with _best_effort():
            for root in selection.projects:
                self._update_snapshot(saved, self._snapshot(store, root, selection))
        if selection.shredded:
            with _best_effort():
                forget(store, selection.shredded)
        # The daemon trims when the line has ended, unless the store has just grown by much.
        if inventory.copied_bytes > _WORTH_A_TRIM or not self._is_lasting:
            self._soon(lambda: self._trim(saved))
        return saved, problems

    def end(self, saved: SavedLine) -> list[Item]:
        """The line has ended. Returns what it took, as far as that is known without a wait."""
        with saved.lock, _best_effort():
            if saved.taken is None and not saved.has_background_job:
                saved.taken = []
                for snapshot in saved.snapshots:
                    snapshot.record_lost_files()
                _drop_stashed(saved)
                saved.taken = history.drop_intact(saved.store, saved.entry, saved.environment)
                self._soon(lambda: self._close_entry(saved))
        with self._lock:
            self._open = [other for other in self._open if other is not saved]
        return saved.taken or []

    def written_by(self, saved: SavedLine) -> dict[str, str | None]:
        """The files that an agent's call wrote in its projects, with git's id for what each held before."""
        written: dict[str, str | None] = {}
        with _best_effort():
            for snapshot, changes in saved.changes.items():
                written |= snapshot.written_by_line(changes, self._being_shredded())
        return written

    def has_work_left(self) -> bool:
        """Whether a shell is yet to be seen to exit, or a large file's hard link to expire."""
        with suppress(StoreError):
            stores = (store for store, _ in list(self._stores.values()))
            return any(saved.pid for saved in self._open) or any(map(Store.holds_links, stores))
        return False

    def close(self) -> None:
        self._closed.set()
        for _, root in list(self._snapshots):
            WATCHERS.stop(root)
        for store, _ in list(self._stores.values()):
            store.close()

    def _store(self, folder: str, config: UndoConfig) -> Store:
        with self._lock:
            if not self._stores:
                self._in_background(self._trim_regularly)
            store = self._stores[folder][0] if folder in self._stores else None
            if store is None or not store.is_current():
                if store:
                    store.close()
                store = Store(folder)
            self._stores[folder] = store, config
            return store

    def _snapshot(self, store: Store, root: str, selection: Selection) -> Snapshot:
        with self._lock:
            snapshot = self._snapshots.get((store.folder, root))
            if snapshot is None or snapshot.store is not store or snapshot.config != selection.config:
                snapshot = Snapshot(store, root, selection.workspace, selection.config)
            self._snapshots[store.folder, root] = snapshot
            return snapshot

    def _same_line(self, line: str, pid: int | None) -> SavedLine | None:
        """The line that a shell's is part of: an agent's hook saved it, or it started the shell."""
        if pid is None:
            return None
        running = [saved for saved in reversed(self._open) if saved.taken is None]
        for saved in running:
            if saved.is_for_shell and saved.line == line and _is_as_saved(saved):
                return saved
        recent = {
            saved.pid: saved
            for saved in reversed(running)
            if saved.pid and time.monotonic() - saved.joined < _JOIN_SECONDS
        }
        with suppress(psutil.Error):
            process: psutil.Process | None = psutil.Process(pid) if recent else None
            while process and process.pid not in recent:
                process = process.parent()
            if process and _is_listed(saved := recent[process.pid]):
                saved.joined = time.monotonic()
                return saved
        return None

    def _begin(self, saved: SavedLine, pid: int | None) -> None:
        with self._lock:
            if self._is_lasting and saved not in self._open:
                self._open = [*self._open[-_MOST_LINES:], saved]
        if pid and saved.pid is None:
            with suppress(psutil.Error):
                shell, saved.pid = psutil.Process(pid), pid
                self._in_background(lambda: self._end_after(shell, saved))

    def _end_after(self, shell: psutil.Process, saved: SavedLine) -> None:
        with suppress(psutil.Error):
            shell.wait()
            self.end(saved)

    def _update_snapshot(self, saved: SavedLine, snapshot: Snapshot) -> None:
        with snapshot.lock:
            entry = snapshot.update([*saved.shredded, *self._being_shredded()])
            changes = snapshot.follow_line(is_wanted=saved.is_for_shell or snapshot in saved.changes)
            if changes:
                saved.changes[snapshot] = changes
            running = {other.entry.number for other in self._open if other.may_be_running}
            with saved.store.writing():
                saved.store.begin_running(saved.entry, entry, running)
        if snapshot not in saved.snapshots:
            saved.snapshots.append(snapshot)
        if not snapshot.is_watched:
            self._in_background(lambda: self._start_watching(snapshot))

    def _being_shredded(self) -> list[str]:
        return [path for saved in self._open for path in saved.shredded]

    def _start_watching(self, snapshot: Snapshot) -> None:
        snapshot.watch()
        self._catch_up(snapshot)

    def _catch_up(self, snapshot: Snapshot) -> None:
        """Spares the next line the wait."""
        if self._is_lasting and snapshot.is_watched:
            snapshot.update(self._being_shredded())

    def _close_entry(self, saved: SavedLine) -> None:
        """What takes git's time, for which no prompt should wait."""
        for snapshot in saved.snapshots:
            snapshot.record_lost_git()
        _drop_stashed(saved)
        with saved.store.writing():
            saved.store.end(saved.entry)
        named = (item for item in saved.taken or () if item.damage)
        git.pack_exactly(saved.store, saved.entry, named, saved.environment, saved.config.max_bytes // 4)
        for snapshot in saved.snapshots:
            self._catch_up(snapshot)
        self._trim(saved)

    def _trim(self, saved: SavedLine) -> None:
        keep = [one.entry.number for one in (saved, *self._open[-1:])]
        with suppress(StoreError, OSError):
            limits.trim(saved.store, saved.config, keep)

    def _trim_regularly(self) -> None:
        while not self._closed.wait(_TRIM_SECONDS):
            for store, config in list(self._stores.values()):
                with suppress(StoreError, OSError):
                    limits.trim(store, config)

    def _soon(self, work: Callable[[], None]) -> None:
        """In the background if there is one, and otherwise now."""
        if not self._in_background(work):
            work()

    def _in_background(self, work: Callable[[], None]) -> bool:
        """Whether it was started."""
        if self._is_lasting:
            with suppress(RuntimeError):  # a sandbox may limit threads
                threading.Thread(target=_best_effort()(work), daemon=True).start()
                return True
        return False


@contextmanager
def _best_effort() -> Iterator[None]:
    """For work whose failure must not stop a line."""
    try:
        yield
    except (StoreError, OSError):
        pass
    except Exception:
        logging.getLogger(__name__).exception("Keeping the saved copies up to date failed.")


def _drop_stashed(saved: SavedLine) -> None:
    for snapshot in saved.snapshots if _runs_git_stash(saved.line) else ():
        history.drop_stashed(saved.store, saved.entry, Git(snapshot.root, saved.environment))


def _new_line(store: Store, selection: Selection, line: str, session: str) -> SavedLine:
    workspace = selection.workspace
    shown = redact(line[: 2 * _LONGEST_LINE])[:_LONGEST_LINE]
    entry = store.add_entry(State.OPEN, shown, workspace.disk.resolved(workspace.cwd), session)
    return SavedLine(entry, store, selection.config, dict(workspace.environment), line)


def _is_listed(saved: SavedLine) -> bool:
    return saved.store.is_current() and saved.store.entry_named(saved.entry.id) is not None


def _is_as_saved(saved: SavedLine) -> bool:
    files = (item for item in saved.store.items(saved.entry) if not item.is_in_git)
    return _is_listed(saved) and all(items.is_intact(item, items.status_of(item.path)) for item in files)


def _save_files(store: Store, entry: Entry, selection: Selection) -> list[Problem]:
    inventory = selection.inventory
    held = {item.path for item in store.items(entry) if not item.is_in_git}
    copies = [found for found in inventory.copies if found.path not in held]
    committed = None
    if sum(found.status.st_size for found in copies) > _WORTH_ASKING_GIT:
        committed = selection.committed()
    store.add_items(entry, inventory.references)
    unreadable = capture(store, entry, copies, committed)
    unlinked = hold_by_link(store, entry, inventory.links)
    return [
        *(Problem(path, UNREADABLE) for path in unreadable),
        *(Problem(path, "it is too large to copy, and cannot be linked") for path in unlinked),
    ]


def _save_from_git(store: Store, entry: Entry, selection: Selection) -> list[Problem]:
    problems: list[Problem] = []
    room = selection.inventory.spare_bytes
    for loss in selection.losses.git:
        root = loss.repository
        if os.path.isdir(f"{root}/.git") and selection.damages_repository(root):
            continue  # all of .git is saved as files
        repository = Git(root, selection.workspace.environment)
        files = set(filter(selection.exclusions.allows_name, loss.staged))
        commits = git.commit_items(root, loss.commits, Damage.UNLINKED)
        try:
            if files:
                staged = [item._replace(damage=Damage.UNLINKED) for item in repository.staged(files).values()]
                too_large = git.save_staged(store, entry, repository, staged, room)
                problems += (Problem(path, "its staged content does not fit") for path in too_large)
            if commits and not git.save_commits(store, entry, repository, commits, room, is_exact=False):
                problems.append(Problem(f"{root}/.git", "the commits do not fit"))
        except GitUnreadable:
            problems.append(Problem(f"{root}/.git", "git did not answer"))
    return problems


def forget(store: Store, named: list[str]) -> int:
    """Removes every version of these paths, and their content under any other name. Counts the versions."""
    count = 0
    for path in named:
        digests = []
        with suppress(OSError):
            if os.path.isfile(path) and 0 < (size := os.path.getsize(path)) <= store.size():
                digests.append(items.digest_of_file(path, size))
        with store.writing():
            count += store.forget(path, digests)
    store.compact()
    return count


def only_copies_among(saved: SavedLine, taken: list[Item]) -> list[Item]:
    """Those that were deleted or replaced, and that git does not have."""
    lost = [item for item in taken if item.is_deleted_or_replaced and _may_be_only_copy(item)]
    named = [item.path for item in lost if item.damage and not item.is_in_git]
    committed = committed_files(Workspace(saved.entry.cwd, saved.environment), named)
    return [item for item in lost if item.path not in committed or committed[item.path].digest != item.digest]


def _may_be_only_copy(item: Item) -> bool:
    if item.is_in_git:
        return bool(item.damage)
    return item.kind == Kind.FILE and item.size > 0 and not item.repository
