"""What one git work tree holds. Every path is absolute, and every question may raise GitUnreadable."""

import fnmatch
import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import astuple
from propcache import cached_property

from shellguard import marks
from shellguard.workspace import paths
from shellguard.workspace.git_history import History, Stash
from shellguard.workspace.git_process import GitProcess, GitUnreadable, records
from shellguard.workspace.scope import Scope

# A question about one path is quick however large the repository; after these, one about all is quicker.
NARROW_QUESTIONS = 3
_MOST_NARROW_PATHSPECS = 100  # git tries each of them on each file
_MOST_BYTES_COMPARED = 64 * 1024 * 1024  # a larger file counts as changed

_CONFLICT_CODES = frozenset({"DD", "AU", "UD", "UA", "DU", "AA", "UU"})
# In `ls-files --stage -v`, h marks assume-unchanged, and S or s skip-worktree.
_UNCHECKED_ENTRY = re.compile(r"\0([hSs]) 100\d+ (\w+) 0\t([^\0]+)")
_SUBMODULE_ENTRY = re.compile(r"\0. 160000 \w+ \d\t([^\0]+)")
_ENTRY = re.compile(r"\0. \d+ (\w+) \d\t([^\0]+)")


class Changes(Struct, frozen=True):
    """Tracked files whose content is in no commit. A deleted file has no content to lose."""

    staged: frozenset[str] = frozenset()
    unstaged: frozenset[str] = frozenset()
    conflicted: frozenset[str] = frozenset()
    # Edits that `git status` does not show and `git add` does not take. Git writes over those marked
    # assume-unchanged, and leaves those marked skip-worktree and what a clean filter strips.
    assumed: frozenset[str] = frozenset()
    skipped: frozenset[str] = frozenset()

    def __contains__(self, file: str) -> bool:
        return any(file in kind for kind in astuple(self))

    @property
    def shown(self) -> frozenset[str]:
        return self.staged | self.unstaged | self.conflicted

    @property
    def files(self) -> frozenset[str]:
        return self.shown | self.assumed | self.skipped

    def among(self, files: frozenset[str]) -> "Changes":
        return Changes(*(kind & files for kind in astuple(self)))


class Repository:
    """`git_folder` is given only for one that git would not find from the root, as through GIT_DIR."""

    def __init__(self, root: str, environment: Mapping[str, str], git_folder: str | None = None) -> None:
        self.root = root
        self.is_found_from_root = git_folder is None
        location = {"GIT_DIR": git_folder, "GIT_WORK_TREE": root} if git_folder else {}
        self.git = GitProcess(root, environment, location)
        self.history = History(self.git)
        self.everything = Scope(root)
        self._environment = environment
        self._narrow: set[Scope] = set()
        self._around: dict[str, Scope] = {}
        self._changes: dict[Scope, Changes] = {}
        self._tracked: dict[Scope, frozenset[str]] = {}
        self._listings: dict[tuple[Scope, tuple[str, ...]], frozenset[str]] = {}

    def _admits(self, scope: Scope) -> bool:
        """Whether git is to be asked about just this scope."""
        if len(self._narrow) < NARROW_QUESTIONS and 0 < len(scope.pathspecs) <= _MOST_NARROW_PATHSPECS:
            self._narrow.add(scope)
        return scope in self._narrow

    def _needs_own_question(self, scope: Scope) -> bool:
        return scope == self.everything or not scope.is_plain or self._admits(scope)

    def around(self, path: str) -> Scope:
        """A scope that holds at least this path."""
        for above in paths.lineage(path):
            if above in self._around:
                return self._around[above]
        name = path[len(self.root) :].lstrip("/")
        scope = Scope(self.root, (f":(literal){name}",))
        if not (name and self._admits(scope)):
            return self.everything
        self._around[path] = scope
        return scope

    def changes(self, scope: Scope) -> Changes:
        if scope not in self._changes:
            if self._needs_own_question(scope):
                self._changes[scope] = self._status(scope)
            else:
                everywhere = self.changes(self.everything)
                self._changes[scope] = everywhere.among(scope.select(everywhere.files))
        return self._changes[scope]

    def _status(self, scope: Scope) -> Changes:
        if not self._index(scope):
            return Changes()
        # Looking into a submodule would run the filters that its own config names.
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
        status = self.git.read_comparing_files("-C", scope.folder, "status", *options, "--", *scope.pathspecs)
        codes = {self._absolute(record[3:]): record[:2] for record in records(status)}
        conflicted = frozenset(path for path, code in codes.items() if code in _CONFLICT_CODES)
        staged, unstaged = (
            frozenset(path for path, code in codes.items() if code[column] in "MAT") - conflicted
            for column in (0, 1)
        )
        unchecked = _UNCHECKED_ENTRY.findall(self._index(scope))
        assumed = self._differing((blob, name) for tag, blob, name in unchecked if tag == "h")
        skipped = self._differing((blob, name) for tag, blob, name in unchecked if tag != "h")
        return Changes(staged, unstaged, conflicted, assumed, skipped | self._stripped(scope))

    def _stripped(self, scope: Scope) -> frozenset[str]:
        """Files of which git holds only a part, because a filter such as nbstripout has no way back."""
        config, names = self.git.config, self.git.filters
        restoring = {name for name in names if config.get(f"filter.{name}.smudge", "cat") != "cat"}
        lossy = {name for name in names - restoring if f"filter.{name}.process" not in config}
        if not lossy:
            return frozenset()
        blobs = {name: blob for blob, name in _ENTRY.findall(self._index(scope))}
        fields = records(self.git.read("check-attr", "-z", "--stdin", "filter", stdin="\0".join(blobs)))
        filtered = (name for name, value in zip(fields[::3], fields[2::3], strict=True) if value in lossy)
        return self._differing((blobs[name], name) for name in filtered)

    def _differing(self, entries: Iterable[tuple[str, str]]) -> frozenset[str]:
        files = {self._absolute(name): blob for blob, name in entries}
        return frozenset(
            file for file, blob in files.items() if os.path.isfile(file) and blob_id(file, len(blob)) != blob
        )

    def _index(self, scope: Scope) -> str:
        """The index's entries, each after a NUL."""
        return f"\0{self._ls_files(scope, '--stage', '-v')}"[:-1]

    def tracked(self, scope: Scope) -> frozenset[str]:
        """Every tracked file, and the folders above it."""
        if scope not in self._tracked:
            files = [self._absolute(name) for _, name in _ENTRY.findall(self._index(scope))]
            folders = {path.rpartition("/")[0] for path in files}
            self._tracked[scope] = frozenset(files).union(*map(paths.lineage, folders))
        return self._tracked[scope]

    def tracks(self, path: str) -> bool:
        """Whether a tracked file is at or below the path, or may be below what its wildcards stand for."""
        base, rest = paths.split_at_marks(path)
        if not rest:
            return path in self.tracked(self.around(path))
        below = Scope(base, (f":(glob){marks.as_pattern('/'.join(rest))}/**",))
        if self._admits(below):
            return bool(self._ls_files(below))
        return bool(fnmatch.filter(self.tracked(self.everything), paths.loose_pattern(path)))

    def ignores(self, folder: str) -> bool:
        """Whether a pattern ignores the folder itself."""
        with suppress(GitUnreadable):  # it fails where none does
            return bool(self.git.read("check-ignore", "--no-index", "--", f"{folder}/"))
        return False

    def untracked(self, scope: Scope) -> frozenset[str]:
        """Those that are not ignored."""
        if self._needs_own_question(scope):
            return self._others(scope, "--exclude-standard")
        return scope.select(self.untracked(self.everything))

    def untracked_tops(self, scope: Scope, *options: str) -> frozenset[str]:
        """What `git ls-files --others` lists with these options, an untracked folder as one entry."""
        options = ("--directory", "--no-empty-directory", *options)
        if scope.has_pattern or self._needs_own_question(scope):
            return self._others(scope, *options)
        tops = self._others(self.everything, *options)
        return scope.select(tops).union(
            path for path in scope.named if tops.intersection(paths.lineage(path))
        )

    def _others(self, scope: Scope, *options: str) -> frozenset[str]:
        if (scope, options) not in self._listings:
            names = records(self._ls_files(scope, "--others", *options))
            self._listings[scope, options] = frozenset(map(self._absolute, names))
        return self._listings[scope, options]

    def select(self, scope: Scope, files: frozenset[str]) -> frozenset[str]:
        """Those of the files that lie in the scope."""
        if scope.is_plain or not files:
            return scope.select(files)
        known = records(self._ls_files(scope, "--cached", "--others", "--exclude-standard"))
        return files.intersection(map(self._absolute, known))

    @cached_property
    def submodules(self) -> frozenset[str]:
        return frozenset(map(self._absolute, _SUBMODULE_ENTRY.findall(self._index(self.everything))))

    def differences(self, tree: str, scope: Scope) -> dict[str, tuple[str, str]]:
        """Where the index differs from a tree: git's status letter, and the id of the tree's content.

        D is a file that only the tree has, and A one that only the index has.
        """
        command = ("-C", scope.folder, "diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules")
        listing = self.history.ask(*command, "--end-of-options", tree, "--", *scope.pathspecs)
        return {path: (fields[4], fields[2]) for path, fields in self._raw_diff(listing)}

    def stashed_blobs(self, stash: Stash) -> dict[str, str]:
        """The id of the content of each tracked file that the stash adds or changes."""
        options = ("-r", "-z", "--no-renames", "--diff-filter=d")
        listing = self.git.read("diff-tree", *options, f"{stash.commit}^", stash.commit)
        return {path: fields[3] for path, fields in self._raw_diff(listing)}

    def _raw_diff(self, listing: str) -> Iterator[tuple[str, list[str]]]:
        parts = records(listing)
        return zip(map(self._absolute, parts[1::2]), map(str.split, parts[::2]), strict=True)

    @cached_property
    def git_folder(self) -> str:
        if self.is_found_from_root and os.path.isdir(own := self._absolute(".git")):
            return own
        return self.git.read("rev-parse", "--absolute-git-dir").removesuffix("\n")

    def has_unpushed_history(self) -> bool:
        """Its submodules count, since their history lies inside its own git folder."""
        histories = [self.history]
        for folder, below, files in os.walk(f"{self.git_folder}/modules"):
            if "HEAD" in files:
                below[:] = {"modules"}.intersection(below)
                # The submodule's own work tree may be gone, and git refuses to start without one.
                git = GitProcess(folder, self._environment, {"GIT_DIR": folder, "GIT_WORK_TREE": folder})
                histories.append(History(git))
        return any(history.has_unpushed() for history in histories)

    def _ls_files(self, scope: Scope, *options: str) -> str:
        command = ("-C", scope.folder, "ls-files", "-z", "--full-name", *options)
        return self.git.read(*command, "--", *(scope.pathspecs or (":/",)))

    def _absolute(self, name: str) -> str:
        return f"{self.root.rstrip('/')}/{name.rstrip('/')}"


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
