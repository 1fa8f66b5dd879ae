"""Keeps the status of a watched work tree between requests, and asks git only about what was touched.

The watcher reports changes in the work tree. Git's own files are compared by their stamps.
"""

import os
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from shellguard.workspace import paths, stamps
from shellguard.workspace.git_process import records
from shellguard.workspace.git_status import Status, Unchecked, read_status
from shellguard.workspace.scope import MOST_PATHSPECS, Scope
from shellguard.workspace.watcher import Watcher
from shellguard.workspace.worktrees import pointed_at

if TYPE_CHECKING:
    from shellguard.workspace.repository import Repository

_FORCE_RESCAN = (".gitignore", ".gitattributes", ".gitmodules")
_IN_GIT_FOLDER = (
    *("index", "HEAD", "packed-refs", "reftable/tables.list", "config", "config.worktree"),
    *("info/exclude", "info/attributes", "info/sparse-checkout"),
)


class _Entry(Struct, frozen=True):
    moment: int  # the watcher's
    home: tuple[str, ...]  # where the user's config was looked for
    inputs: tuple[str, ...]  # the files outside the work tree that the status rests on
    input_stamps: list[stamps.Stamp | None]
    unchecked: dict[str, Unchecked]
    submodules: frozenset[str]
    status: Status
    checked: frozenset[str] = frozenset()  # unwatched folders that are known to hold no tracked file


_ENTRIES: WeakKeyDictionary[Watcher, _Entry] = WeakKeyDictionary()


def watched_status(repository: "Repository", watcher: Watcher) -> Status:
    entry = _ENTRIES.get(watcher)
    moment, touched = watcher.changes_since(entry.moment if entry else None)
    unwatched = watcher.skipped
    if entry and touched is not None and (status := _updated(repository, entry, touched)):
        entry = replace(entry, moment=moment, status=status)
    else:
        entry = _scanned(repository, moment)
    entry = replace(entry, status=_collapse_unwatched(entry.status, unwatched))
    is_settled = all(
        stamps.is_settled(one.changed, repository.started_at) for one in entry.input_stamps if one
    )
    if is_settled and not any(map(repository.tracks, unwatched - entry.checked - entry.status.ignored)):
        _ENTRIES[watcher] = replace(entry, checked=unwatched)
    else:
        _ENTRIES.pop(watcher, None)
    return entry.status


def _scanned(repository: "Repository", moment: int) -> _Entry:
    git, everything, files = repository.git, repository.everything, _inputs(repository)
    before = list(map(stamps.stamp, files))
    unchecked = repository.unchecked(everything)
    status = read_status(git, repository.root, everything, unchecked, others_too=True)
    return _Entry(moment, git.home, files, before, unchecked, repository.submodules, status)


def _updated(repository: "Repository", entry: _Entry, touched: frozenset[str]) -> Status | None:
    """None where only a whole scan will do."""
    if entry.home != repository.git.home or entry.input_stamps != list(map(stamps.stamp, entry.inputs)):
        return None
    old, root = entry.status, repository.root
    not_entered = old.ignored | old.untracked | entry.submodules  # git does not look into these
    touched = frozenset(path for path in touched if not_entered.isdisjoint(paths.lineage(path)[1:]))
    if not touched:
        return old
    is_general = any(path == root or os.path.basename(path) in _FORCE_RESCAN for path in touched)
    if is_general or len(touched) > MOST_PATHSPECS:
        return None

    def untouched(files: frozenset[str]) -> frozenset[str]:
        return frozenset(file for file in files if not paths.is_within_any(file, touched))

    scope = Scope(root, tuple(f":(literal){path[len(root) + 1 :]}" for path in sorted(touched)))
    unchecked = {file: blob for file, blob in entry.unchecked.items() if paths.is_within_any(file, touched)}
    new = read_status(repository.git, root, scope, unchecked, others_too=True)
    return Status(
        old.changes.among(untouched(old.changes.files)) | new.changes,
        untouched(old.untracked) | new.untracked,
        untouched(old.ignored) | new.ignored,
    )


def _collapse_unwatched(status: Status, unwatched: frozenset[str]) -> Status:
    """What is in a folder that is neither watched nor ignored may change unseen, so it counts as a whole."""
    listed = status.ignored | status.untracked
    folders = {folder for folder in unwatched if not paths.is_within_any(folder, listed)}
    if not folders:
        return status
    untracked, ignored = (
        frozenset(path for path in kind if not paths.is_within_any(path, folders))
        for kind in (status.untracked, status.ignored)
    )
    return Status(status.changes, untracked | folders, ignored)


def _inputs(repository: "Repository") -> tuple[str, ...]:
    """The files outside the work tree that its status rests on, also those that may yet be made."""
    git, own = repository.git, repository.git_folder
    home, config_home = git.home
    shared = pointed_at(f"{own}/commondir") or own  # a linked work tree shares the refs and the config
    files = [f"{folder}/{name}" for folder in (own, shared) for name in _IN_GIT_FOLDER]
    if branch := repository.history.branch:
        files.append(f"{shared}/refs/heads/{branch}")
    files += [f"{config_home or home + '/.config'}/git/{name}" for name in ("config", "ignore", "attributes")]
    files += ["/etc/gitconfig", f"{home}/.gitconfig"]
    fields = records(git.read("config", "--list", "--show-origin", "-z"))
    for origin, setting in zip(fields[::2], fields[1::2], strict=True):
        source = os.path.join(repository.root, origin.removeprefix("file:"))
        key, _, value = setting.partition("\n")
        is_include = key.startswith("include") and key.endswith(".path")
        if is_include or key in ("core.excludesfile", "core.attributesfile"):
            start = os.path.dirname(source) if is_include else repository.root
            files.append(home + value[1:] if value.startswith("~/") else os.path.join(start, value))
        if origin.startswith("file:"):
            files.append(source)
    return tuple(dict.fromkeys(files))
