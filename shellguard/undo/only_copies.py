"""Finds a project's only copies: its edited and untracked files, and the small ones that git ignores."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from shellguard.undo.capture import Found
from shellguard.undo.exclusions import Exclusions
from shellguard.undo.git import STASH, Git, commit_items
from shellguard.undo.items import Item
from shellguard.undo.selection import is_git_folder
from shellguard.workspace import paths, places
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.worktrees import detached_head

MOST_FILES, MOST_BYTES = 5_000, 64 << 20
LARGEST_FILE, LARGEST_IGNORED = 16 << 20, 1 << 20
_MOST_SEEN = 4 * MOST_FILES
_MOST_IN_IGNORED_FOLDER = 1_000  # one with more is taken for a tool's
_MOST_REFS = 500


@dataclass
class OnlyCopies:
    files: list[Found] = field(default_factory=list)  # the most valuable first
    staged: list[Item] = field(default_factory=list)
    commits: list[Item] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)  # those that are checked out, at any depth
    ignored: set[str] = field(default_factory=set)  # files, and folders with all in them
    huge_folders: set[str] = field(default_factory=set)  # ignored, and not looked into


def find(root: str, exclusions: Exclusions, git: Git | None) -> OnlyCopies:
    """Where git cannot tell, every file counts."""
    found = OnlyCopies()
    tops = [root]
    if git:
        with suppress(GitUnreadable):
            tops = _ask_git(git, found)
    found.files = _worth_a_copy(islice(_entries(tops, exclusions, root), _MOST_SEEN))
    seen = len(found.files)
    for top in sorted(found.ignored, key=len):
        inside = list(islice(_entries([top], exclusions, root), _MOST_IN_IGNORED_FOLDER + 1))
        if len(inside) > _MOST_IN_IGNORED_FOLDER:
            found.huge_folders.add(top)
        else:
            found.files += (one for one in _worth_a_copy(inside) if one.status.st_size <= LARGEST_IGNORED)
        if (seen := seen + len(inside)) > _MOST_SEEN:
            break
    return found


def among(changed: Collection[str], exclusions: Exclusions, root: str, most: int) -> list[Found] | None:
    """The files at or below these paths that are worth a copy. None if there are too many to look at."""
    tops = [path for path in changed if not paths.is_within_any(path.rpartition("/")[0], changed)]
    entries = list(islice(_entries(tops, exclusions, root), most + 1))
    return _worth_a_copy(entries) if len(entries) <= most else None


def _entries(tops: Iterable[str], exclusions: Exclusions, root: str) -> Iterator[Found]:
    def is_skipped(folder: str) -> bool:
        return is_git_folder(folder) or exclusions.kinds.starts_disposable(folder)

    @cache
    def lies_in_skipped(folder: str) -> bool:
        return len(folder) > len(root) and (lies_in_skipped(folder.rpartition("/")[0]) or is_skipped(folder))

    for top in tops:
        if not lies_in_skipped(top.rpartition("/")[0]) and not (os.path.isdir(top) and lies_in_skipped(top)):
            yield from exclusions.walk(top, skips=is_skipped)


def _worth_a_copy(entries: Iterable[Found]) -> list[Found]:
    files = (found for found in entries if not stat.S_ISDIR(found.status.st_mode))
    return [
        found for found in files if found.status.st_size <= LARGEST_FILE and not places.is_junk(found.path)
    ]


def within_budget(files: Iterable[Found], most_files: int, most_bytes: int) -> list[Found]:
    chosen: list[Found] = []
    for found in files:
        if len(chosen) < most_files and found.status.st_size <= most_bytes:
            most_bytes -= found.status.st_size
            chosen.append(found)
    return chosen


def _ask_git(git: Git, found: OnlyCopies) -> list[str]:
    """Fills in all but the files, and returns the paths to take those from."""
    repository = git.repository()
    status = repository.status
    found.ignored |= status.ignored
    if status.changes.staged:
        found.staged += git.staged(status.changes.staged).values()
    found.commits += commit_items(git.root, git.refs("refs/heads", STASH)[:_MOST_REFS])
    if detached := detached_head(git.root):
        found.commits += commit_items(git.root, [("HEAD", detached)])
    tops = [*status.changes.files, *sorted(status.untracked, key=lambda path: path.count("/"))]
    for submodule in repository.submodules:
        if os.path.exists(f"{submodule}/.git"):
            found.submodules.append(submodule)
            tops += _ask_git(Git(submodule, git.environment), found)
    return tops
