"""What surrounds one request: its home, temp and project folders, and the files there."""

import os
import stat
from collections.abc import Mapping, Sequence
from functools import cached_property

from shellguard import locations, marks
from shellguard.workspace import paths, places
from shellguard.workspace.git_process import GitProcess, GitUnreadable

MAX_TEXT_BYTES = 512 * 1024


class Workspace:
    """Read-only facts, each found on first use. A relative path starts from `cwd`."""

    def __init__(
        self,
        cwd: str,
        environment: Mapping[str, str],
        protected: Sequence[str] = (),
        disposable: Sequence[str] = (),
        cwd_is_certain: bool = True,
    ) -> None:
        self.cwd = cwd
        self.environment = environment
        self.cwd_is_certain = cwd_is_certain
        self._protected = protected
        self._disposable = disposable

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
        candidates = (self.git_root(self.cwd), os.path.realpath(self.cwd))
        return next((folder for folder in candidates if folder and self._can_be_project(folder)), None)

    def _can_be_project(self, folder: str) -> bool:
        if paths.is_within(os.path.realpath(self.home), folder):
            return False
        return not any(folder in places.listed(name) for name in ("system", "temp"))

    def git_root(self, folder: str) -> str | None:
        if marks.has_mark(folder) or "\0" in folder:
            return None
        above = paths.lineage(os.path.realpath(self._absolute(folder)))
        return next((root for root in above if os.path.exists(os.path.join(root, ".git"))), None)

    def git_alias(self, folder: str, name: str) -> str | None:
        try:
            process = GitProcess(self.git_root(folder) or "/", self.environment)
            return process.config.get(f"alias.{name.lower()}")
        except GitUnreadable:
            return None

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self._absolute(path))

    def exists(self, path: str) -> bool:
        return os.path.exists(self._absolute(path))

    def read_text(self, path: str) -> str | None:
        """None unless it is a regular text file of at most MAX_TEXT_BYTES."""
        path = self._absolute(path)
        try:
            # Opening a device can act on it, so look first; O_NONBLOCK covers a swap for a FIFO.
            if not stat.S_ISREG(os.stat(path).st_mode):
                return None
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                data = file.read(MAX_TEXT_BYTES + 1) or b""
        except (OSError, ValueError):
            return None
        if len(data) > MAX_TEXT_BYTES or b"\0" in data:
            return None
        return marks.scrub(data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n"))

    def matches(self, path: str, limit: int) -> list[str] | None:
        """The paths that a glob stands for; None if they are over the limit or cannot be known."""
        if marks.has_opaque(path) or marks.DESCEND in path:
            return None
        return paths.glob(self._absolute(path), limit)

    def is_secret(self, path: str) -> bool:
        """By name alone."""
        return places.is_secret(paths.normalise(self._absolute(path)))

    def _absolute(self, path: str) -> str:
        return os.path.join(self.cwd, path)
