"""What kind of place a path is: home, project, temp or disposable. Paths are absolute and resolved."""

import os

from propcache import cached_property

from shellguard import marks
from shellguard.workspace import paths
from shellguard.workspace.places import listed
from shellguard.workspace.protection import Globs
from shellguard.workspace.regenerable import Regenerable
from shellguard.workspace.walk import Budget, Walk
from shellguard.workspace.workspace import Workspace
from shellguard.workspace.worktrees import git_folders, pointed_at


class PathKinds:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._disk = workspace.disk
        self._protection = workspace.protection
        self._disposable = Globs(workspace.disposable, workspace.disk)
        self._regenerable = Regenerable(workspace)
        self._worth_keeping: dict[str, list[str]] = {}

    @cached_property
    def home(self) -> str:
        return self._disk.resolved(self._workspace.home)

    @cached_property
    def _git_folders(self) -> list[str]:
        """The project's `.git`, and the one that keeps its history if it is a linked work tree."""
        if (project := self._workspace.project) is None:
            return []
        own = f"{project}/.git"
        return [own, git_folders(project)[1] if self._disk.is_file(own) else own]

    @cached_property
    def project_roots(self) -> list[str]:
        """The project, and the other work trees of its repository."""
        found: list[str | None] = list(self._git_folders)
        for common in self._git_folders[1:]:
            pointers = Walk(self._disk, Budget()).select(f"{common}/worktrees/{marks.STAR}/gitdir")
            found += map(pointed_at, pointers)
        return list(dict.fromkeys(os.path.dirname(path) for path in found if path and path.endswith("/.git")))

    def in_project(self, path: str) -> bool:
        return any(paths.is_within(path, root) for root in self.project_roots)

    def holds_project(self, path: str) -> bool:
        """Whether the path is the project's root or its `.git`, or lies above one."""
        return any(paths.is_within(folder, path) for folder in self._git_folders)

    def is_temp(self, path: str) -> bool:
        """The nearest of a temp folder, home and the project decides."""
        for folder in paths.lineage(path):
            if folder != path and (folder == self._own_temp or folder in listed("temp")):
                return not (path in self._roots_and_above or self._protection.is_chosen(path))
            if folder == self.home or folder in self.project_roots:
                break
        return False

    @cached_property
    def _own_temp(self) -> str | None:
        folder = self._disk.resolved(self._workspace.temp)
        is_taken = folder in ("/", self.home, *self.project_roots) or folder in listed("system")
        return None if is_taken else folder

    def worth_keeping(self, path: str) -> list[str]:
        """The path itself; or, in a disposable place, the repositories and protected files below it."""
        if path not in self._worth_keeping:
            self._worth_keeping[path] = self._kept_below(path) if self.is_in_disposable(path) else [path]
        return self._worth_keeping[path]

    def _kept_below(self, path: str) -> list[str]:
        if not self._disk.is_real_folder(path):
            return []
        is_discarded_whole = self.is_temp(path) or self.is_disposable_to_user(path)
        strays = () if is_discarded_whole else self._regenerable.strays_below(path)
        return [*self._protection.chosen_below(path), *strays]

    def is_disposable(self, path: str) -> bool:
        """Whether nothing at or below the path is worth keeping."""
        return not self.worth_keeping(path)

    def is_expendable_folder(self, folder: str) -> bool:
        """`is_disposable`, cut short for a walk that has already judged the folders above."""
        return self.starts_disposable(folder) and self.is_disposable(folder)

    def starts_disposable(self, folder: str) -> bool:
        """Whether the folder is regenerable or disposable for its own sake, and not for where it lies."""
        return folder in self._regenerable or self.is_disposable_to_user(folder)

    def is_in_disposable(self, path: str) -> bool:
        """Whether the path is temp, regenerable or disposable to the user, whatever lies below it."""
        if path in self._roots_and_above or self._protection.is_chosen(path):
            return False
        return self.is_temp(path) or self.is_disposable_to_user(path) or self._lies_in_regenerable(path)

    def is_disposable_to_user(self, path: str) -> bool:
        return self._disposable.cover(path)

    def may_reach_root(self, pattern: str) -> bool:
        """Whether a wildcard takes in the home or the project, as /tmp/run-* does if they are kept there."""
        reach = paths.split_at_marks(pattern)[0] if marks.DESCEND in pattern else pattern
        return any(paths.may_stand_for(reach, folder) for folder in self._roots_and_above)

    @cached_property
    def _roots_and_above(self) -> set[str]:
        return {folder for path in (self.home, *self.project_roots) for folder in paths.lineage(path)}

    def _lies_in_regenerable(self, path: str) -> bool:
        folder = next(filter(self._regenerable.__contains__, paths.lineage(path)), None)
        if folder is None or self._regenerable.is_stray(path):
            return False
        # A repository that is checked out below a folder named `build` is no build product.
        roots = (self.home, self._workspace.git_root(paths.split_at_marks(path)[0]), *self.project_roots)
        return not any(
            root and paths.is_within(root, folder) and paths.is_within(path, root) for root in roots
        )
