"""Which part of this machine a path lies in. Paths are absolute, with their symlinks resolved."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from shellguard import locations, marks
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.places import listed
from shellguard.workspace.repository import Scope
from shellguard.workspace.surroundings import Workspace
from shellguard.workspace.walk import Budget, Walk

_INSTALLED = [os.path.realpath(path) for path in (locations.SHIPPED.parent, locations.RULES, locations.HOOKS)]
_GUARD_FOLDERS = (
    locations.config_folder,
    locations.data_folder,
    locations.state_folder,
    locations.runtime_folder,
)


class Zones:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._regenerable: dict[str, bool] = {}

    @cached_property
    def home(self) -> str:
        return self._workspace.resolved(self._workspace.home)

    @cached_property
    def project_roots(self) -> list[str]:
        """The project, and the other work trees of its repository."""
        project = self._workspace.project
        if project is None:
            return []
        links = Walk(Budget()).select(f"{self._git_folder}/worktrees/{marks.STAR}/gitdir")
        git_paths = [self._git_folder, *filter(None, (self._follow(link) for link in links))]
        roots = [os.path.dirname(path) for path in git_paths if path.endswith("/.git")]
        return list(dict.fromkeys([project, *roots]))

    @cached_property
    def _git_folder(self) -> str:
        """Where the project's history is kept, which a linked work tree or a submodule only points to."""
        own = f"{self._workspace.project}/.git"
        private = self._follow(own) or own
        return self._follow(f"{private}/commondir") or private

    def _follow(self, pointer: str) -> str | None:
        text = self._workspace.read_text(pointer)
        if not text:
            return None
        return os.path.realpath(os.path.join(os.path.dirname(pointer), text.removeprefix("gitdir: ").strip()))

    def in_project(self, path: str) -> bool:
        return any(paths.is_within(path, root) for root in self.project_roots)

    def holds_project(self, path: str) -> bool:
        """Whether the path is a project root or its `.git`, or lies above one."""
        return any(paths.is_within(f"{root}/.git", path) for root in self.project_roots)

    def is_temp(self, path: str) -> bool:
        """The nearest of a temp folder, home and the project decides."""
        for folder in paths.lineage(path):
            if folder != path and (folder == self._own_temp or folder in listed("temp")):
                return not self._holds_anything_kept(path)
            if folder == self.home or folder in self.project_roots:
                break
        return False

    @cached_property
    def _own_temp(self) -> str | None:
        folder = os.path.realpath(self._workspace.temp)
        is_taken = folder in ("/", self.home, *self.project_roots) or folder in listed("system")
        return None if is_taken else folder

    def is_disposable(self, path: str) -> bool:
        """Whether nothing at or below the path is worth keeping."""
        if self._holds_anything_kept(path) or self.is_protected_by_user(path):
            return False
        return self.is_temp(path) or self.is_disposable_to_user(path) or self._lies_in_regenerable(path)

    def is_expendable_folder(self, folder: str) -> bool:
        """`is_disposable`, cut short for a walk that has already judged the folders above."""
        return (self._is_regenerable(folder) or self.is_disposable_to_user(folder)) and self.is_disposable(
            folder
        )

    def _holds_anything_kept(self, path: str) -> bool:
        return any(paths.is_within(kept, path) for kept in (self.home, *self.project_roots, *self._protected))

    def _lies_in_regenerable(self, path: str) -> bool:
        folder = next(filter(self._is_regenerable, paths.lineage(path)), None)
        if folder is None:
            return False
        # A project that is checked out below a folder named `build` is no build product.
        roots = (self.home, self._workspace.git_root(paths.split_at_marks(path)[0]), *self.project_roots)
        return not any(
            root and paths.is_within(root, folder) and paths.is_within(path, root) for root in roots
        )

    def _is_regenerable(self, folder: str) -> bool:
        if folder not in self._regenerable:
            self._regenerable[folder] = self._looks_regenerable(folder) and not self._holds_tracked(folder)
        return self._regenerable[folder]

    def _looks_regenerable(self, folder: str) -> bool:
        if os.path.dirname(folder) == self.home and folder not in listed("home_caches"):
            return False
        markers = listed("regenerable_markers").patterns
        return folder in listed("regenerable") or any(os.path.exists(f"{folder}/{name}") for name in markers)

    def _holds_tracked(self, path: str) -> bool:
        base, rest = paths.split_at_marks(path)
        repository = self._workspace.repository(base)
        if repository is None or not os.path.exists(base):
            return False
        try:
            if rest:
                return bool(repository.files(Scope(base, (f":(glob){marks.as_pattern('/'.join(rest))}/**",))))
            return path in repository.index(repository.around(path)).holders
        except GitUnreadable:
            return True

    def is_protected_by_user(self, path: str) -> bool:
        return _is_covered(path, self._protected)

    def is_disposable_to_user(self, path: str) -> bool:
        return _is_covered(path, self._disposable)

    @cached_property
    def _protected(self) -> list[str]:
        return list(map(_folder_pattern, self._workspace.protected))

    @cached_property
    def _disposable(self) -> list[str]:
        return list(map(_folder_pattern, self._workspace.disposable))

    def is_guard(self, path: str) -> bool:
        """Whether the path is, or lies in, one of shellguard's own."""
        if os.path.basename(path) == locations.PROJECT_CONFIG_NAME:
            return True
        if path in listed("agent_settings") and "shellguard" in (self._workspace.read_text(path) or ""):
            return True
        # Resolving the folders is slow, and they keep their name unless they are links themselves.
        may_be = "shellguard" in path or any(map(os.path.islink, self._named_guard_folders))
        folders = self._guard_folders if may_be else _INSTALLED
        return any(paths.is_within(path, folder) for folder in folders)

    def holds_guard(self, path: str) -> bool:
        return any(paths.is_within(folder, path) and os.path.exists(folder) for folder in self._guard_folders)

    @cached_property
    def _named_guard_folders(self) -> list[str]:
        return [str(find(self._workspace.environment)) for find in _GUARD_FOLDERS]

    @cached_property
    def _guard_folders(self) -> list[str]:
        return [*_INSTALLED, *map(os.path.realpath, self._named_guard_folders)]


def _folder_pattern(glob: str) -> str:
    """A glob covers all below what it matches, so `data/**` says no more than `data`."""
    return os.path.realpath(glob.rstrip("/").removesuffix("/**").removesuffix("/*").replace("/**/", "/*"))


def _is_covered(path: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(above, pattern) for pattern in patterns for above in paths.lineage(path))
