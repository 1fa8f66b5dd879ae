"""Brings saved versions back. Whatever is in the way is saved first, or stays; nothing is deleted."""

import io
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import StrEnum
from itertools import count
from typing import BinaryIO, NamedTuple

from shellguard.impact.losses import Damage
from shellguard.undo import git, items, limits
from shellguard.undo.capture import Found, capture
from shellguard.undo.config import UndoConfig
from shellguard.undo.exclusions import never_saved
from shellguard.undo.git import Git
from shellguard.undo.items import Item, Kind
from shellguard.undo.selection import WRITE_AHEAD_LOG
from shellguard.undo.store import Entry, State, Store, StoreError
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable

_LONGEST_NAME = 255
_OWN_IDS = os.getuid(), os.getgid()
_BLOBS_AT_ONCE = 32 << 20  # bytes


class Action(StrEnum):
    CREATE = "create"  # its place is free
    REPLACE = "replace"  # what the line left there is saved first
    BESIDE = "beside"  # its place is taken by something newer, which stays
    STAGE = "stage"
    BRANCH = "branch"


class Step(NamedTuple):
    item: Item
    action: Action
    place: str  # a path; for commits the ref's name, which is final only once they are back
    error: str = ""


class Restorer:
    """For one entry."""

    def __init__(
        self, store: Store, entry: Entry, config: UndoConfig, environment: Mapping[str, str]
    ) -> None:
        self._store, self._entry, self._config, self._environment = store, entry, config, environment
        self._suffix = f"undo-{entry.id}"
        self._folders: dict[str, str] = {"": ""}  # where each goes
        self._made: set[str] = {""}
        self._blobs: dict[bytes, bytes] = {}
        self._first_names: dict[tuple[int, int, bytes], str] = {}  # of files that were hard links
        self.replaced: Entry | None = None  # holds what was replaced

    # Planning

    def plan(self, taken: list[Item]) -> list[Step]:
        """Leaves out what is back already. Changes nothing."""
        files = sorted((item for item in taken if not item.is_in_git), key=lambda item: item.path)
        for item in files:
            # Mixing two repositories' files would corrupt the one that is there, and move its HEAD.
            if item.kind == Kind.FOLDER and item.path.endswith("/.git") and os.path.lexists(item.path):
                self._folders[item.path] = self._beside(self._in_folder(item.path))
        steps = self._with_logs(list(filter(None, map(self._file_step, files))))
        in_git = git.gone_from_git((item for item in taken if item.is_in_git), self._environment)
        in_git.sort(key=lambda item: item.modified)  # the oldest stash first
        stageable = self._stageable([item for item in in_git if item.kind == Kind.STAGED])
        git_steps = (self._git_step(item, files, stageable) for item in in_git)
        return self._fitting(steps) + list(filter(None, git_steps))

    def _file_step(self, item: Item) -> Step | None:
        if item.kind == Kind.FOLDER:
            place = self._folder(item.path)
            action = Action.CREATE if place == self._in_folder(item.path) else Action.BESIDE
            return None if os.path.isdir(place) else Step(item, action, place)
        place = self._in_folder(item.path)
        status = items.status_of(place)
        if status is None:
            return Step(item, Action.CREATE, place)
        if items.is_intact(item._replace(path=place), status) and not self._has_log(item):
            return None
        is_as_left = place == item.path and items.size_and_time(status) == item.after
        is_heads_file = "/.git/" in place and ("/refs/" in place or place.endswith(("HEAD", "/packed-refs")))
        is_file_or_link = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
        if is_as_left and is_file_or_link and not is_heads_file:
            return Step(item, Action.REPLACE, place)
        return Step(item, Action.BESIDE, self._beside(place))

    def _has_log(self, item: Item) -> bool:
        return item.damage == Damage.EDITED and os.path.lexists(item.path + WRITE_AHEAD_LOG)

    def _with_logs(self, steps: list[Step]) -> list[Step]:
        """A database with a log is open in some program, or would be corrupted by that log."""
        moved: dict[str, str] = {}
        for at, (item, action, place, _) in enumerate(steps):
            database = item.path.removesuffix(WRITE_AHEAD_LOG)
            replaces_file = item.kind == Kind.FILE and action is Action.REPLACE
            if replaces_file and os.path.lexists(place + WRITE_AHEAD_LOG):
                steps[at] = Step(item, Action.BESIDE, self._beside(place))
            elif database != item.path and database in moved:
                steps[at] = Step(item, Action.BESIDE, moved[database] + WRITE_AHEAD_LOG)
            if steps[at].action is Action.BESIDE:
                moved[item.path] = steps[at].place
        return steps

    def _fitting(self, steps: list[Step]) -> list[Step]:
        """What cannot be saved is not replaced."""
        room = limits.line_bytes(self._config, limits.spare_bytes(self._config, self._store.folder))
        is_never_saved = never_saved(self._config, self._environment)
        for at, (item, action, place, _) in enumerate(steps):
            if action is Action.REPLACE and (status := items.status_of(place)):
                if status.st_size > room or is_never_saved(place):
                    steps[at] = Step(item, Action.BESIDE, self._beside(place))
                else:
                    room -= status.st_size
        return steps

    def _git_step(self, item: Item, files: list[Item], stageable: set[str]) -> Step | None:
        if item.kind == Kind.COMMIT:
            return Step(item, Action.BRANCH, item.ref)
        if item.path in stageable:
            return Step(item, Action.STAGE, item.path)
        if any(file.path == item.path and file.digest == item.digest for file in files):
            return None
        return Step(item, Action.BESIDE, self._beside(f"{self._in_folder(item.path)}.staged"))

    def _stageable(self, staged: list[Item]) -> set[str]:
        """The paths for which nothing newer is staged."""
        free: set[str] = set()
        for root, group in git.by_repository(staged).items():
            with suppress(GitUnreadable):
                free |= {item.path for item in group} - Git(root, self._environment).with_staged_changes()
        return free

    def _in_folder(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return f"{self._folder(folder)}/{name}"

    def _folder(self, folder: str) -> str:
        """Where a file or a symlink has taken a folder's place, the folder goes beside it."""
        if folder not in self._folders:
            place = self._in_folder(folder)
            status = items.status_of(place)
            is_taken = status and not stat.S_ISDIR(status.st_mode)
            self._folders[folder] = self._beside(place) if is_taken else place
        return self._folders[folder]

    def _beside(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        stem = os.fsdecode(os.fsencode(name)[: _LONGEST_NAME - len(self._suffix) - 12])
        names = (f"{folder}/{stem}.{self._suffix}{f'-{n}' if n > 1 else ''}" for n in count(1))
        return next(name for name in names if not os.path.lexists(name))

    # Acting

    def run(
        self, steps: list[Step], cwd: str, with_progress: Callable[[list[Step]], Iterable[Step]] = iter
    ) -> list[Step]:
        """Returns the steps as they went. One that fails does not stop the others."""
        steps = self._save_replaced(steps, cwd)
        done = []
        for at, step in enumerate(with_progress(steps)):
            try:
                self._read_ahead(steps, at)
                done.append(self._carry_out(step))
            except (OSError, GitUnreadable) as error:
                done.append(step._replace(error=_why(step, error)))
        for step in reversed(done):  # last, as adding to a folder changes its time
            if step.item.kind == Kind.FOLDER and not step.error:
                with suppress(OSError):
                    _set_attributes(step.place, step.item)
        with suppress(StoreError):  # on a full disk, what is back still counts
            self._record(done)
        return done

    def _save_replaced(self, steps: list[Step], cwd: str) -> list[Step]:
        places = (step.place for step in steps if step.action is Action.REPLACE)
        statuses = {place: status for place in places if (status := items.status_of(place))}
        found = [Found(place, status, str(Damage.OVERWRITTEN)) for place, status in statuses.items()]
        saved: dict[str, Item] = {}
        if found:
            with suppress(StoreError):
                with self._store.writing():
                    entry = self._store.add_entry(State.UNDO, f"shellguard undo {self._entry.id}", cwd)
                    capture(self._store, entry, found)
                self.replaced, saved = entry, {item.path: item for item in self._store.items(entry)}
        for at, (item, action, place, _) in enumerate(steps):
            # The person may have edited it while the question was on the screen.
            is_as_left = place in saved and items.size_and_time(statuses[place]) == item.after
            if action is Action.REPLACE and not is_as_left:
                steps[at] = Step(item, Action.BESIDE, self._beside(place))
        return steps

    def _record(self, done: list[Step]) -> None:
        restored = [step.item._replace(is_restored=True) for step in done if not step.error]
        with self._store.writing():
            self._store.update_items(self._entry, restored)
            # The file is the very one that was held, so the extra link must go.
            self._store.remove_items(self._entry, (item for item in restored if item.is_held_by_link))
            if self.replaced:
                places = {step.place for step in done if step.action is Action.REPLACE and not step.error}
                saved = self._store.items(self.replaced)
                self._store.remove_items(self.replaced, (item for item in saved if item.path not in places))
                left = (
                    item._replace(after=items.size_and_time(items.status_of(item.path))) for item in saved
                )
                self._store.update_items(self.replaced, left)
        keep = [entry.number for entry in (self._entry, self.replaced) if entry]
        limits.trim(self._store, self._config, keep)

    def _carry_out(self, step: Step) -> Step:
        item, action, place, _ = step
        if action is Action.BRANCH:
            pack = self.content(item).read() if item.digest else b""
            name = Git(item.repository, self._environment).bring_back(item, pack, self._suffix)
            return step._replace(place=name)
        if action is Action.STAGE:
            Git(item.repository, self._environment).stage(item, self.content(item).read())
            return step
        self._make_folder(place if item.kind == Kind.FOLDER else place.rpartition("/")[0])
        if item.kind == Kind.FOLDER:
            return step
        if action is not Action.REPLACE:
            self._create(item, place)
        elif item.kind == Kind.FILE and not item.is_held_by_link and _has_other_names(place, item):
            with self.content(item) as content, open(place, "r+b") as file:
                shutil.copyfileobj(content, file)
                file.truncate()
            _set_attributes(place, item)
        else:
            draft = self._beside(place)
            self._create(item, draft)
            os.replace(draft, place)
        if item.kind == Kind.FILE and item.size:
            self._first_names.setdefault((item.inode, item.modified, item.digest), place)
        return step

    def _make_folder(self, folder: str) -> None:
        if folder not in self._made:
            os.makedirs(folder, exist_ok=True)
            self._made.add(folder)

    def _create(self, item: Item, place: str) -> None:
        """Fails if anything is there."""
        if item.kind == Kind.LINK:
            os.symlink(item.name, place)
            _set_attributes(place, item)
            return None
        same_file = self._first_names.get((item.inode, item.modified, item.digest))
        if item.is_held_by_link:
            same_file = self._store.content_path(item.digest)
        if same_file:
            with suppress(OSError):
                return os.link(same_file, place)
        with self.content(item) as content:
            descriptor = os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                for chunk in items.chunks(content, item.size):
                    while chunk:
                        chunk = chunk[os.write(descriptor, chunk) :]
                if item.kind == Kind.FILE:
                    _set_attributes(descriptor, item)
            except BaseException:
                os.unlink(place)
                raise
            finally:
                os.close(descriptor)

    def content(self, item: Item) -> BinaryIO:
        """Raises OSError or GitUnreadable."""
        if item.is_in_git or not item.repository:
            return self._store.open_content(item.digest)
        if item.digest not in self._blobs:
            self._read_blobs([item])
        if item.digest not in self._blobs:
            raise GitUnreadable
        return io.BytesIO(self._blobs[item.digest])

    def _read_ahead(self, steps: list[Step], at: int) -> None:
        """Asks git for many committed files at once."""
        first, batch, size = steps[at].item, [], 0
        if first.kind != Kind.FILE or not first.repository or first.digest in self._blobs:
            return
        while at < len(steps) and size < _BLOBS_AT_ONCE:
            if steps[at].item.kind == Kind.FILE and steps[at].item.repository == first.repository:
                batch.append(steps[at].item)
                size += steps[at].item.size
            at += 1
        self._read_blobs(batch)

    def _read_blobs(self, referenced: list[Item]) -> None:
        repository = Git(referenced[0].repository, self._environment)
        found = repository.blobs({item.digest.hex() for item in referenced})
        self._blobs = {bytes.fromhex(blob): content for blob, content in found}


def _has_other_names(place: str, item: Item) -> bool:
    """Whether it is still the file that was saved, and hard links elsewhere show the damage too."""
    status = os.lstat(place)
    return stat.S_ISREG(status.st_mode) and status.st_nlink > 1 and items.inode_of(status) == item.inode


def _set_attributes(file: str | int, item: Item) -> None:
    follow = item.kind != Kind.LINK
    if (item.owner, item.group) != _OWN_IDS:
        with suppress(PermissionError):
            os.chown(file, item.owner, item.group, follow_symlinks=follow)
    if follow:
        os.chmod(file, item.mode)
    os.utime(file, ns=(item.modified, item.modified), follow_symlinks=follow)


def _why(step: Step, error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return f"the repository at {step.item.repository} has gone, is locked, or lacks what this builds on"


def in_paths(taken: list[Item], named: list[str]) -> list[Item]:
    """Those at or below the paths, with the folders that lead to them."""
    chosen = {item.path for item in taken if any(paths.is_within(item.path, path) for path in named)}
    above = {folder for path in chosen for folder in paths.lineage(path)}
    return [
        item for item in taken if item.path in chosen or (item.kind == Kind.FOLDER and item.path in above)
    ]
