"""What one git work tree holds. Every path is absolute, and every question may raise GitUnreadable."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from shellguard.workspace import paths
from shellguard.workspace.git_process import GitProcess

# A question about one path is quick however large the repository; after these, one about all is quicker.
NARROW_QUESTIONS = 4

_CONFLICT_CODES = frozenset({"DD", "AU", "UD", "UA", "DU", "AA", "UU"})
_SUBMODULE_MODE = "160000"


class Scope(Struct, frozen=True):
    """Pathspecs, as git would read them in a folder. With none, the whole work tree."""

    folder: str
    pathspecs: tuple[str, ...] = ()


class Changes(Struct, frozen=True):
    """Tracked files whose content is in no commit. A deleted file has no content to lose."""

    staged: frozenset[str]
    unstaged: frozenset[str]
    conflicted: frozenset[str]


class Index(Struct, frozen=True):
    watched: frozenset[str]  # not marked assume-unchanged or skip-worktree, which hide a file's edits
    holders: frozenset[str]  # every tracked file, and the folders above it


class Stash(Struct, frozen=True):
    commit: str
    subject: str
    has_untracked: bool


class Repository:
    def __init__(self, root: str, environment: Mapping[str, str]) -> None:
        self.root = root
        self.git = GitProcess(root, environment)
        self.everything = Scope(root)
        self._narrow: dict[str, Scope] = {}
        self._changes: dict[Scope, Changes] = {}
        self._indexes: dict[Scope, Index] = {}

    def around(self, path: str) -> Scope:
        """A scope that holds at least this path."""
        if known := next(
            (self._narrow[above] for above in paths.lineage(path) if above in self._narrow), None
        ):
            return known
        if path == self.root or len(self._narrow) == NARROW_QUESTIONS:
            return self.everything
        self._narrow[path] = Scope(self.root, (f":(literal){os.path.relpath(path, self.root)}",))
        return self._narrow[path]

    def changes(self, scope: Scope) -> Changes:
        if scope not in self._changes:
            # Looking into a submodule would run the filters that its own config names.
            options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
            status = self.git.read_comparing_files(
                "-C", scope.folder, "status", *options, "--", *scope.pathspecs
            )
            codes = {self._absolute(record[3:]): record[:2] for record in _records(status)}
            conflicted = frozenset(path for path, code in codes.items() if code in _CONFLICT_CODES)
            staged, unstaged = (
                frozenset(path for path, code in codes.items() if code[column] in "MAT") - conflicted
                for column in (0, 1)
            )
            self._changes[scope] = Changes(staged, unstaged, conflicted)
        return self._changes[scope]

    def index(self, scope: Scope) -> Index:
        if scope not in self._indexes:
            tags = {self._absolute(record[2:]): record[0] for record in self._list(scope, "-v")}
            folders = {path.rpartition("/")[0] for path in tags}
            self._indexes[scope] = Index(
                watched=frozenset(path for path, tag in tags.items() if tag == "H"),
                holders=frozenset(tags).union(*(paths.lineage(folder) for folder in folders)),
            )
        return self._indexes[scope]

    def files(self, scope: Scope, *options: str) -> frozenset[str]:
        """What `git ls-files` lists with these options."""
        return frozenset(self._absolute(name) for name in self._list(scope, *options))

    def submodules(self, scope: Scope) -> list[str]:
        entries = (record.partition("\t") for record in self._list(scope, "--stage"))
        return [self._absolute(name) for mode, _, name in entries if mode.startswith(_SUBMODULE_MODE)]

    def worktrees(self) -> list[str]:
        """The main one first."""
        lines = self.git.read("worktree", "list", "--porcelain").split("\n")
        return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]

    def has_commit(self, revision: str) -> bool:
        return bool(self.git.read("rev-list", "-1", "--ignore-missing", "--end-of-options", revision, "--"))

    def commits(self, *revisions: str) -> list[str]:
        """The short id and subject of each commit that the revisions select, newest first."""
        return self._log("%h %s", *revisions)

    @cached_property
    def refs(self) -> dict[str, str]:
        """Every branch and tag by its full name, with the ref that it points to if it is symbolic."""
        lines = self.git.read("for-each-ref", "--format=%(refname) %(symref)").split("\n")
        return {name: target for name, _, target in (line.partition(" ") for line in lines if line)}

    @cached_property
    def branch(self) -> str:
        """Empty on a detached HEAD."""
        return self.git.read("branch", "--show-current").strip()

    @cached_property
    def stashes(self) -> list[Stash]:
        if "refs/stash" not in self.refs:
            return []
        rows = (line.split("\t", 2) for line in self._log("%H\t%p\t%s", "--walk-reflogs", "refs/stash"))
        return [Stash(commit, subject, len(parents.split()) > 2) for commit, parents, subject in rows]

    def stashed_blobs(self, stash: Stash) -> dict[str, str]:
        """The id of the content of each tracked file that the stash adds or changes."""
        options = ("-r", "-z", "--no-renames", "--diff-filter=d")
        fields = _records(self.git.read("diff-tree", *options, f"{stash.commit}^", stash.commit))
        return {
            self._absolute(name): raw.split()[3] for raw, name in zip(fields[::2], fields[1::2], strict=True)
        }

    def holds_blobs(self, blobs: Mapping[str, str]) -> bool:
        """Whether each of these files has just that content in the work tree."""
        if not all(map(os.path.isfile, blobs)):
            return False
        return self.git.read("hash-object", "--no-filters", "--", *blobs).split() == list(blobs.values())

    def has_unpushed_history(self) -> bool:
        return bool(self.stashes or self.commits("-1", "--branches", "--not", "--remotes"))

    def _log(self, layout: str, *revisions: str) -> list[str]:
        lines = self.git.read("rev-list", f"--format=\t{layout}", *revisions, "--").split("\n")
        return [line[1:] for line in lines if line.startswith("\t")]

    def _list(self, scope: Scope, *options: str) -> Sequence[str]:
        command = ("-C", scope.folder, "ls-files", "-z", "--full-name", *options)
        return _records(self.git.read(*command, "--", *(scope.pathspecs or (":/",))))

    def _absolute(self, name: str) -> str:
        return f"{self.root.rstrip('/')}/{name.rstrip('/')}"


def _records(output: str) -> list[str]:
    return output.split("\0")[:-1]
