"""What one git work tree holds. Every path is absolute, and every question may raise GitUnreadable."""

import fnmatch
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from propcache import cached_property

from shellguard import marks
from shellguard.workspace import git_index, git_status, paths
from shellguard.workspace.git_history import History, Stash
from shellguard.workspace.git_process import GitProcess, GitUnreadable, Quota, records
from shellguard.workspace.git_status import Changes, Status, Unchecked, has_blob, read_status
from shellguard.workspace.scope import MOST_PATHSPECS, Scope
from shellguard.workspace.status_cache import watched_status
from shellguard.workspace.watcher import WATCHERS, Watcher

# A question about one path is quick however large the repository; after these, one about all is quicker.
NARROW_QUESTIONS = 3
_MOST_QUICK_LOOKS = 4

_SUBMODULE_ENTRY = re.compile(r"\0. 160000 \w+ \d\t([^\0]+)")
_ENTRY = re.compile(r"\0. \d+ (\w+) \d\t([^\0]+)")


class Repository:
    """`git_folder` is given only for one that git would not find from the root, as through GIT_DIR."""

    def __init__(
        self,
        root: str,
        environment: Mapping[str, str],
        git_folder: str | None = None,
        timeout: float | None = None,
    ) -> None:
        self.root = root
        self.is_found_from_root = git_folder is None
        location = {"GIT_DIR": git_folder, "GIT_WORK_TREE": root} if git_folder else {}
        self.git = GitProcess(root, environment, location, timeout)
        self.history = History(self.git)
        self.everything = Scope(root)
        self.started_at = time.time_ns()
        self._environment = environment
        self._quick_looks = Quota(_MOST_QUICK_LOOKS)
        self._not_in_index: dict[str, bool] = {}
        self._narrow_scopes = Quota(NARROW_QUESTIONS)
        self._around: dict[str, Scope] = {}
        self._changes: dict[Scope, Changes] = {}
        self._tracked: dict[Scope, frozenset[str]] = {}
        self._listings: dict[tuple[Scope, tuple[str, ...]], frozenset[str]] = {}

    def _may_ask_alone(self, scope: Scope) -> bool:
        """Whether git is to be asked about just this scope."""
        return 0 < len(scope.pathspecs) <= MOST_PATHSPECS and self._narrow_scopes.covers(scope)

    def _needs_own_question(self, scope: Scope) -> bool:
        return scope == self.everything or not scope.is_plain or self._may_ask_alone(scope)

    def around(self, path: str) -> Scope:
        """A scope that holds at least this path."""
        for above in paths.lineage(path):
            if above in self._around:
                return self._around[above]
        name = path[len(self.root) :].lstrip("/")
        scope = Scope(self.root, (f":(literal){name}",))
        if not (name and self._may_ask_alone(scope)):
            return self.everything
        self._around[path] = scope
        return scope

    @cached_property
    def _watcher(self) -> Watcher | None:
        return WATCHERS.get(self.root) if self.is_found_from_root else None

    def is_watched(self, scope: Scope) -> bool:
        """Whether the scope is the whole work tree, and `status` has that cached."""
        return self._is_whole(scope) and self._watcher is not None

    def _is_whole(self, scope: Scope) -> bool:
        return not scope.pathspecs or (scope.is_plain and self.root in scope.named)

    @cached_property
    def status(self) -> Status:
        """Of the whole work tree. In the daemon it is kept up to date while a watcher runs."""
        if self._watcher:
            return watched_status(self, self._watcher)
        return read_status(self.git, self.root, self.everything, self.unchecked(self.everything), True)

    def changes(self, scope: Scope) -> Changes:
        if scope not in self._changes:
            self._changes[scope] = self._find_changes(scope)
        return self._changes[scope]

    def _find_changes(self, scope: Scope) -> Changes:
        if self.is_watched(scope):
            return self.status.changes
        if scope != self.everything and self._is_whole(scope):
            return self.changes(self.everything)
        if not self._needs_own_question(scope):
            everywhere = self.changes(self.everything)
            return everywhere.among(scope.select(everywhere.files))
        if scope in self._tracked and not self._tracked[scope]:
            return Changes()
        return read_status(self.git, self.root, scope, self.unchecked(scope)).changes

    @cached_property
    def may_hide_edits(self) -> bool:
        object_format = self.git.config.get("extensions.objectformat", "sha1")
        return bool(git_status.lossy_filters(self.git)) or not git_index.lacks_flagged_files(
            self.git_folder, object_format
        )

    def unchecked(self, scope: Scope) -> dict[str, Unchecked]:
        if not self.may_hide_edits:
            return {}
        return git_status.unchecked_files(self.git, self.root, self._index(scope))

    def is_plainly_untracked(self, path: str) -> bool:
        """Whether the path is nowhere in the index file, which is told without starting git."""
        if path not in self._not_in_index and self._quick_looks.covers(path):
            self._not_in_index[path] = git_index.lacks_path(self.git_folder, path[len(self.root) + 1 :])
        return self._not_in_index.get(path, False)

    def is_plainly_committed(self, file: str) -> bool:
        """Whether the last commit has just the file's bytes, which git tells without loading the index."""
        if "\n" in file or not self._quick_looks.covers(file):
            return False
        blob = self.history.resolve(f"HEAD:{file[len(self.root) + 1 :]}")
        return blob is not None and has_blob(file, blob)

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
            return not self.is_plainly_untracked(path) and path in self.tracked(self.around(path))
        below = Scope(base, (f":(glob){marks.as_pattern('/'.join(rest))}/**",))
        if self._may_ask_alone(below):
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
        if not os.path.exists(self._absolute(".gitmodules")):
            return frozenset()
        return frozenset(map(self._absolute, _SUBMODULE_ENTRY.findall(self._index(self.everything))))

    def differences(self, tree: str, scope: Scope, from_head: bool = False) -> dict[str, tuple[str, str]]:
        """Where the index differs from a tree: git's status letter, and the id of the tree's content.

        D is a file that only the tree has. Comparing with HEAD instead spares loading the index.
        """
        options = ("-z", "--no-renames", "--ignore-submodules", "--end-of-options", tree)
        command = ("diff-tree", "-r", *options, "HEAD") if from_head else ("diff-index", "--cached", *options)
        listing = self.history.ask("-C", scope.folder, *command, "--", *scope.pathspecs)
        return {path: (fields[4], fields[2]) for path, fields in self._raw_diff(listing)}

    def stashed_blobs(self, stash: Stash) -> dict[str, str]:
        """The id of the content of each tracked file that the stash adds or changes."""
        options = ("-r", "-z", "--no-renames", "--diff-filter=d")
        listing = self.git.read("diff-tree", *options, f"{stash.commit}^", stash.commit)
        return {path: fields[3] for path, fields in self._raw_diff(listing)}

    def replaced_blobs(self, commit: str) -> dict[str, str]:
        """For each file that the commit adds or changes, the id of its content in the first parent."""
        layout = ("--raw", "--format=", "-z", "--no-abbrev", "--no-renames", "--diff-filter=d")
        listing = self.git.read("log", "--no-walk", *layout, "--root", "-m", "--first-parent", commit, "--")
        return {path: fields[2] for path, fields in self._raw_diff(listing)}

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
        return git_status.absolute(self.root, name)
