"""Where one request runs: its home, temp and project folders, and the files there."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from io import BufferedReader
from itertools import islice

from propcache import cached_property

from shellguard import locations, marks
from shellguard.workspace import paths, places
from shellguard.workspace.disk import Disk, NoDisk
from shellguard.workspace.git_process import GitProcess, GitUnreadable
from shellguard.workspace.protection import Protection
from shellguard.workspace.repository import Repository
from shellguard.workspace.walk import Budget, Walk

MAX_TEXT_BYTES = 512 * 1024


@dataclass(frozen=True, eq=False, repr=False)
class Workspace:
    """Read-only facts, each found on first use. A relative path starts from `cwd`."""

    cwd: str
    environment: Mapping[str, str]
    _: KW_ONLY
    cwd_is_certain: bool = True
    disk: Disk = field(default_factory=Disk)
    protected: Sequence[str] = ()
    disposable: Sequence[str] = ()
    _git_roots: dict[str, str | None] = field(default_factory=dict, init=False)
    _repositories: dict[str, Repository] = field(default_factory=dict, init=False)

    @classmethod
    def of_names(cls, cwd: str, environment: Mapping[str, str]) -> "Workspace":
        """One that judges paths by their names alone: it looks at no file and starts no git."""
        return cls(cwd, environment, disk=NoDisk())

    def with_paths(self, protected: Sequence[str], disposable: Sequence[str]) -> "Workspace":
        """With the user's own globs, which are known only once the project's config has been found."""
        return replace(self, protected=protected, disposable=disposable) if protected or disposable else self

    def renewed(self, cwd: str | None = None) -> "Workspace":
        """One with the same settings that remembers nothing."""
        return replace(self, cwd=cwd or self.cwd, cwd_is_certain=True, disk=Disk())

    @cached_property
    def protection(self) -> Protection:
        return Protection(self.protected, self.disk)

    @cached_property
    def home(self) -> str:
        return paths.normalise(locations.home(self.environment))

    @cached_property
    def temp(self) -> str:
        """Where `mktemp` makes things."""
        folder = self.environment.get("TMPDIR", "")
        return paths.normalise(folder) if os.path.isabs(folder) else "/tmp"

    @cached_property
    def project(self) -> str | None:
        """The git work tree around `cwd`, else `cwd`, with symlinks resolved."""
        candidates = (self.git_root(self.cwd), self.disk.resolved(self.cwd))
        return next(filter(self._can_be_project, filter(None, candidates)), None)

    def _can_be_project(self, folder: str) -> bool:
        holds_home = paths.is_within(self.disk.resolved(self.home), folder)
        return not (holds_home or folder in places.listed("system") or folder in places.listed("temp"))

    def git_root(self, folder: str) -> str | None:
        if marks.has_mark(folder) or "\0" in folder:
            return None
        if folder not in self._git_roots:
            above = paths.lineage(self.disk.resolved(self._absolute(folder)))
            self._git_roots[folder] = next(filter(self._is_work_tree, above), None)
        return self._git_roots[folder]

    def _is_work_tree(self, folder: str) -> bool:
        return self.disk.is_file(f"{folder}/.git/HEAD") or self.disk.is_file(f"{folder}/.git")

    def repository(self, folder: str) -> Repository | None:
        root = self.git_root(folder)
        if root is None:
            return None
        if root not in self._repositories:
            self._repositories[root] = Repository(root, self.environment)
        return self._repositories[root]

    def git_alias(self, folder: str, name: str) -> str | None:
        if self.disk.is_blind:
            return None
        repository = self.repository(folder)
        git = repository.git if repository else self._git_without_repository
        try:
            return git.config.get(f"alias.{name.lower()}")
        except GitUnreadable:
            return None

    @cached_property
    def _git_without_repository(self) -> GitProcess:
        return GitProcess("/", self.environment)

    def is_folder(self, path: str) -> bool:
        return self.disk.is_folder(self._absolute(path))

    def exists(self, path: str) -> bool:
        return self.disk.exists(self._absolute(path))

    def open_file(self, path: str) -> BufferedReader | None:
        """None unless it is a regular file that may be read."""
        path = self._absolute(path)
        try:
            # Opening a device can act on it, so look first; O_NONBLOCK covers a swap for a FIFO.
            return open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") if self.disk.is_file(path) else None
        except OSError:
            return None

    def read_text(self, path: str) -> str | None:
        """None unless it is a regular text file of at most MAX_TEXT_BYTES."""
        if (file := self.open_file(path)) is None:
            return None
        try:
            with file:
                data = file.read(MAX_TEXT_BYTES + 1) or b""
        except OSError:
            return None
        # bash takes a file for binary by its first line, and drops a NUL further on.
        if len(data) > MAX_TEXT_BYTES or b"\0" in data.partition(b"\n")[0]:
            return None
        text = data.decode("utf-8-sig", "surrogateescape")
        return marks.scrub(text.replace("\r\n", "\n").replace("\0", ""))

    def matches(self, path: str, limit: int) -> list[str] | None:
        """The paths that a glob stands for; None if they are over the limit or cannot be known."""
        if marks.has_opaque(path):
            return None
        walk = Walk(self.disk, Budget())
        found = list(islice(walk.select(self._absolute(path)), limit + 1))
        return sorted(found) if walk.complete and len(found) <= limit else None

    def is_secret(self, path: str) -> bool:
        """By name alone."""
        return places.is_secret(paths.normalise(self._absolute(path)))

    def _absolute(self, path: str) -> str:
        return path if path.startswith("/") else os.path.join(self.cwd, path)
