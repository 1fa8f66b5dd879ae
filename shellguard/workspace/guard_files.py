"""Shellguard's own files. Paths are absolute, with their symlinks resolved."""

import os

from propcache import cached_property

from shellguard import locations
from shellguard.workspace import paths
from shellguard.workspace.places import listed
from shellguard.workspace.workspace import Workspace

_INSTALLED = tuple(
    f"{path.resolve()}/" for path in (locations.SHIPPED.parent, locations.RULES, locations.HOOKS)
)
_GUARD_FOLDERS = (
    locations.config_folder,
    locations.data_folder,
    locations.state_folder,
    locations.runtime_folder,
)


class GuardFiles:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._disk = workspace.disk

    def include(self, path: str) -> bool:
        """Whether the path is, or lies in, one of shellguard's own."""
        if os.path.basename(path) == locations.PROJECT_CONFIG_NAME:
            return True
        if path in listed("agent_settings") and "shellguard" in (self._workspace.read_text(path) or ""):
            return True
        # Resolving the folders is slow, and they keep their name unless they are links themselves.
        may_be = "shellguard" in path or self._has_linked_folder
        return f"{path}/".startswith(self._folders if may_be else _INSTALLED)

    def lie_within(self, path: str) -> bool:
        held = (folder for folder in self._folders if paths.is_within(folder, path))
        return any(map(self._disk.exists, held))

    @cached_property
    def _named_folders(self) -> list[str]:
        return [str(find(self._workspace.environment)) for find in _GUARD_FOLDERS]

    @cached_property
    def _has_linked_folder(self) -> bool:
        return any(map(self._disk.is_link, self._named_folders))

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        """Each ends in a slash."""
        return (*_INSTALLED, *(f"{self._disk.resolved(folder)}/" for folder in self._named_folders))
