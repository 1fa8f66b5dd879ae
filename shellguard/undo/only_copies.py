"""Finds a project's only copies: its edited and untracked files, and the small ones that git ignores."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from shellguard.undo.capture import Found
from shellguard.undo.exclusions import Exclusions
from shellguard.undo.git import STASH, Git, commit_item
from shellguard.undo.items import Item, Kind
from shellguard.undo.selection import is_git_folder
from shellguard.workspace import paths, places
from shellguard.workspace.git_process import GitUnreadable, records

MOST_FILES, MOST_BYTES = 5_000, 64 << 20
LARGEST_FILE, LARGEST_IGNORED = 16 << 20, 1 << 20
_MOST_SEEN = 4 * MOST_FILES
_MOST_IN_IGNORED_FOLDER = 1_000  # one with more is taken for a tool's
_MOST_REFS = 500
# Looking into a submodule would run the filters that its own config names.
_STATUS = (
    *("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all"),
    *("--untracked-files=normal", "--ignored=matching"),
)
# In `ls-files --stage -v`: a submodule, or a file whose edits assume-unchanged or skip-worktree hides.
_SPECIAL_ENTRY = re.compile(r"\0(?:H 160000|[a-zS] \d+) [^\t]+\t([^\0]+)")


@dataclass
class OnlyCopies:
    files: list[Found] = field(default_factory=list)  # the most valuable first
    staged: list[Item] = field(default_factory=list)
    commits: list[Item] = field(default_factory=list)
    ignored: set[str] = field(default_factory=set)  # files, and folders with all in them
    huge_folders: set[str] = field(default_factory=set)  # ignored, and not looked into


def find(root: str, exclusions: Exclusions, git: Git | None) -> OnlyCopies:
    """Where git cannot tell, every file counts."""
    found = OnlyCopies()
    tops = [root]
    if git:
        with suppress(GitUnreadable):
            tops = _ask_git(git, found)
    found.files = list(islice(files_in(tops, exclusions, found.ignored, root), _MOST_SEEN))
    for top in sorted(found.ignored, key=len):
        if len(found.files) > _MOST_SEEN:
            break
        inside = list(islice(files_in([top], exclusions, (), root), _MOST_IN_IGNORED_FOLDER + 1))
        if len(inside) > _MOST_IN_IGNORED_FOLDER:
            found.huge_folders.add(top)
        else:
            found.files += (one for one in inside if one.status.st_size <= LARGEST_IGNORED)
    return found


def files_in(
    tops: Iterable[str], exclusions: Exclusions, ignored: Iterable[str], root: str
) -> Iterator[Found]:
    """The files and links that are worth a copy, apart from what is ignored below the tops."""
    skipped = frozenset(ignored)
    for top in tops:
        if top != root and os.path.isdir(top) and exclusions.kinds.is_expendable_folder(top):
            continue
        for found in exclusions.walk(top, skips=lambda folder: folder in skipped or is_git_folder(folder)):
            if stat.S_ISDIR(found.status.st_mode) or found.path in skipped:
                continue
            if found.status.st_size <= LARGEST_FILE and not places.is_junk(found.path):
                yield found


def within_budget(files: Iterable[Found], most_files: int, most_bytes: int) -> list[Found]:
    chosen: list[Found] = []
    for found in files:
        if len(chosen) < most_files and found.status.st_size <= most_bytes:
            most_bytes -= found.status.st_size
            chosen.append(found)
    return chosen


def _ask_git(git: Git, found: OnlyCopies) -> list[str]:
    """Fills in all but the files, and returns the paths to take those from."""
    edited, untracked = [], []
    for record in records(git.process().read_comparing_files(*_STATUS)):
        if record[0] in "?!":
            path = f"{git.root}/{record[2:].rstrip('/')}"
            if record[0] == "?":
                untracked.append(path)
            else:
                found.ignored.add(path)
            continue
        fields = record.split(" ", 10 if record[0] == "u" else 8)
        edited.append(f"{git.root}/{fields[-1]}")
        if record[0] == "1" and fields[1][0] in "MAT":
            found.staged.append(Item(edited[-1], Kind.STAGED, fields[7], git.root, mode=int(fields[4], 8)))
    for name in _SPECIAL_ENTRY.findall("\0" + git.run("ls-files", "--stage", "-v", "-z")):
        path = f"{git.root}/{name}"
        if os.path.isfile(path):
            edited.append(path)
        elif os.path.exists(f"{path}/.git"):
            edited += _ask_git(Git(path, git.environment), found)
    refs = sorted(git.refs("refs/heads", STASH), reverse=True)[:_MOST_REFS]
    found.commits += (commit_item(git.root, name, commit) for name, commit in refs)
    return [*edited, *sorted(untracked, key=os.path.isdir)]


def is_in_any(path: str, tops: set[str]) -> bool:
    return not tops.isdisjoint(paths.lineage(path))
