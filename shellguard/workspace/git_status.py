"""How a work tree differs from its last commit. Every path is absolute."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import astuple

from shellguard.workspace.git_process import GitProcess, records
from shellguard.workspace.scope import Scope

_MOST_BYTES_COMPARED = 64 * 1024 * 1024  # a larger file counts as changed
_CONFLICT_CODES = frozenset({"DD", "AU", "UD", "UA", "DU", "AA", "UU"})
# In `ls-files --stage -v`, h marks assume-unchanged, and S or s skip-worktree.
_MARKED_ENTRY = re.compile(r"\0([hSs]) 100\d+ (\w+) 0\t([^\0]+)")
_FILE_ENTRY = re.compile(r"\0. 100\d+ (\w+) 0\t([^\0]+)")


class Changes(Struct, frozen=True):
    """Tracked files whose content is in no commit. A deleted file has no content to lose."""

    staged: frozenset[str] = frozenset()
    unstaged: frozenset[str] = frozenset()
    conflicted: frozenset[str] = frozenset()
    # Edits that `git status` does not show and `git add` does not take. Git writes over those marked
    # assume-unchanged, and leaves those marked skip-worktree and what a clean filter strips.
    assumed: frozenset[str] = frozenset()
    skipped: frozenset[str] = frozenset()

    @property
    def shown(self) -> frozenset[str]:
        return self.staged | self.unstaged | self.conflicted

    @property
    def files(self) -> frozenset[str]:
        return self.shown | self.assumed | self.skipped

    def among(self, files: frozenset[str]) -> "Changes":
        return Changes(*(kind & files for kind in astuple(self)))

    def __or__(self, other: "Changes") -> "Changes":
        return Changes(*map(frozenset.union, astuple(self), astuple(other)))


class Status(Struct, frozen=True):
    changes: Changes = Changes()
    untracked: frozenset[str] = frozenset()  # files, and folders that are repositories or are not watched
    ignored: frozenset[str] = frozenset()  # the files and folders that a pattern matches


class Unchecked(Struct, frozen=True):
    """A tracked file whose edits git does not show."""

    blob: str
    is_assumed: bool = False


def read_status(
    git: GitProcess, root: str, scope: Scope, unchecked: Mapping[str, Unchecked], others_too: bool = False
) -> Status:
    """`unchecked` holds those in the scope. Untracked and ignored files take longer to find."""
    others = ("--untracked-files=all", "--ignored=matching") if others_too else ("--untracked-files=no",)
    # Looking into a submodule would run the filters that its own config names.
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all", *others)
    listing = git.read_comparing_files("-C", scope.folder, "status", *options, "--", *scope.pathspecs)
    rows = [(absolute(root, record[3:]), record[:2]) for record in records(listing)]
    conflicted = frozenset(path for path, code in rows if code in _CONFLICT_CODES)
    staged, unstaged = (
        frozenset(path for path, code in rows if code[column] in "MAT") - conflicted for column in (0, 1)
    )
    hidden = frozenset(
        file for file, entry in unchecked.items() if os.path.isfile(file) and not has_blob(file, entry.blob)
    )
    assumed = frozenset(file for file in hidden if unchecked[file].is_assumed)
    untracked, ignored = (frozenset(path for path, code in rows if code == kind) for kind in ("??", "!!"))
    return Status(Changes(staged, unstaged, conflicted, assumed, hidden - assumed), untracked, ignored)


def unchecked_files(git: GitProcess, root: str, index: str) -> dict[str, Unchecked]:
    """`index` is what `ls-files --stage -v` prints, with a NUL before each entry."""
    found = {name: Unchecked(blob) for name, blob in _stripped(git, index)}
    found |= {name: Unchecked(blob, tag == "h") for tag, blob, name in _MARKED_ENTRY.findall(index)}
    return {absolute(root, name): entry for name, entry in found.items()}


def lossy_filters(git: GitProcess) -> set[str]:
    """Those with no way back, such as nbstripout: git holds only a part of their files."""
    one_way = (name for name in git.filters if git.config.get(f"filter.{name}.smudge", "cat") == "cat")
    return {name for name in one_way if f"filter.{name}.process" not in git.config}


def _stripped(git: GitProcess, index: str) -> Iterator[tuple[str, str]]:
    if lossy := lossy_filters(git):
        blobs = {name: blob for blob, name in _FILE_ENTRY.findall(index)}
        fields = records(git.read("check-attr", "-z", "--stdin", "filter", stdin="\0".join(blobs)))
        for name, value in zip(fields[::3], fields[2::3], strict=True):
            if value in lossy:
                yield name, blobs[name]


def absolute(root: str, name: str) -> str:
    return f"{root.rstrip('/')}/{name.rstrip('/')}"


def has_blob(file: str, blob: str) -> bool:
    return blob_id(file, len(blob)) == blob


def blob_id(file: str, digits: int) -> str | None:
    """The id that git would give the file's bytes, in a repository whose ids have so many digits."""
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MOST_BYTES_COMPARED:
            return None
        digest = hashlib.new("sha1" if digits == 40 else "sha256", b"blob %d\0" % status.st_size)
        with open(file, "rb") as content:
            return hashlib.file_digest(content, lambda: digest).hexdigest()
    except OSError:
        return None
