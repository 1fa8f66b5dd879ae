"""What is never copied, and a walk that leaves it out."""

import fnmatch
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from propcache import cached_property

from shellguard import locations
from shellguard.undo import location
from shellguard.undo.capture import Found
from shellguard.undo.config import UndoConfig
from shellguard.undo.items import KINDS
from shellguard.workspace import Workspace, paths
from shellguard.workspace.kinds import PathKinds
from shellguard.workspace.volumes import Volume, volume_of


class Exclusions:
    """It keeps its answers, like the workspace that it is given."""

    def __init__(self, workspace: Workspace, config: UndoConfig, store_folder: str) -> None:
        self.kinds = PathKinds(workspace)
        self.left_out: list[tuple[str, Volume | None]] = []  # with the volume, where that is why
        self.unreadable: list[str] = []
        self._store_folder = store_folder
        self._is_never_saved = never_saved(config, workspace.environment)
        self._private_volumes: dict[int, Volume | None] = {}

    def allows_name(self, path: str) -> bool:
        return not self._is_never_saved(path)

    def allows(self, path: str, status: os.stat_result) -> bool:
        if stat.S_IFMT(status.st_mode) not in KINDS:
            return False
        if status.st_dev not in self._private_volumes:
            self._private_volumes[status.st_dev] = self._private_volume(path, status)
        volume = self._private_volumes[status.st_dev]
        if not self.allows_name(path):
            self.left_out.append((path, None))
        elif volume:
            self.left_out.append((path, volume))
        elif location.FOLDER_NAME in path and paths.is_within(path, os.path.realpath(self._store_folder)):
            self.left_out.append((path, None))
        else:
            return True
        return False

    def walk(self, top: str, damage: str = "", skips: Callable[[str], bool] | None = None) -> Iterator[Found]:
        """The path and all below it, nearest first, but for regenerable folders and those that it `skips`."""
        try:
            status = os.lstat(top)
        except PermissionError:
            self.unreadable.append(top)
            return
        except (OSError, ValueError):
            return
        if not self.allows(top, status):
            return
        yield Found(top, status, damage)
        waiting = deque([top] if stat.S_ISDIR(status.st_mode) else ())
        while waiting:
            for path, status in self._listing(waiting.popleft()):
                is_folder = stat.S_ISDIR(status.st_mode)
                if is_folder and skips and skips(path):
                    continue
                if is_folder and (kept := self._worth_keeping(path)) != [path]:
                    for stray in kept:
                        yield from self.walk(stray, damage, skips)
                elif self.allows(path, status):
                    yield Found(path, status, damage)
                    if is_folder:
                        waiting.append(path)

    def _worth_keeping(self, folder: str) -> list[str]:
        is_in_git = "/.git/" in folder  # where `build` may be part of a branch's name
        if is_in_git or not self.kinds.starts_disposable(folder):
            return [folder]
        return self.kinds.worth_keeping(folder)

    def _listing(self, folder: str) -> Iterator[tuple[str, os.stat_result]]:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    try:
                        yield entry.path, entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            self.unreadable.append(folder)

    def _private_volume(self, path: str, status: os.stat_result) -> Volume | None:
        """People keep things in memory or behind FUSE so that they never reach the disk in the clear."""
        if status.st_dev == self.store_device:
            return None
        volume = volume_of(path)
        return volume if volume in (Volume.MEMORY, Volume.FUSE) else None

    @cached_property
    def store_device(self) -> int:
        return os.stat(location.nearest_existing(self._store_folder)).st_dev


def never_saved(config: UndoConfig, environment: Mapping[str, str]) -> Callable[[str], object]:
    """A test for the paths that the user wants no copy of."""
    return _matcher(config.never_save, locations.home(environment))


@lru_cache(maxsize=8)
def _matcher(globs: tuple[str, ...], home: str) -> Callable[[str], object]:
    def absolute(glob: str) -> str:
        glob = glob.rstrip("/").removesuffix("/**").replace("**/", "*")
        if glob == "~" or glob.startswith("~/"):
            return os.path.realpath(home + glob[1:])
        return os.path.realpath(glob) if glob.startswith("/") else f"*/{glob}"

    patterns = (fnmatch.translate(absolute(glob) + below) for glob in globs for below in ("", "/*"))
    return re.compile("|".join(patterns) or "(?!)").match
