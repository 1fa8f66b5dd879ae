"""What kind of place a target is. Only a wildcard's matches and symlinks are looked up on the disk."""

import os
from typing import TYPE_CHECKING

from propcache import cached_property

from shellguard import marks
from shellguard.analysis.calls import REMOTE_HOME, Effect
from shellguard.analysis.file_tools import SettingsChange
from shellguard.analysis.files.targets import Target, sources_of, whole
from shellguard.analysis.files.transfers import Transfer
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.overlay import View
from shellguard.workspace.places import listed

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_ON_TREES = (Action.DELETE_TREE, Action.PERMIT_TREE)


class Location:
    """One place that an effect's path can mean, with the files as that effect finds them."""

    def __init__(self, impact: "Impact", index: int, effect: Effect, target: Target, files: View) -> None:
        self.impact = impact
        self.index = index
        self.call = impact.calls[index]
        self.effect = effect
        self.target = target
        self.files = files
        self._kinds = impact.kinds
        self._disk = impact.disk

    @cached_property
    def sources(self) -> list[Target]:
        found = sources_of(self.files, self.call, self.effect) if self.effect.source else []
        return [source for source in found if source.is_local and not marks.has_opaque(source.path)]

    @property
    def transfers(self) -> list[Transfer]:
        return self.impact.files.transfers(self.files, self.index, self.effect, self.target)

    @property
    def starts_in_known_folder(self) -> bool:
        return self.impact.workspace.cwd_is_certain or self.effect.word.startswith("/")

    @cached_property
    def _wholes(self) -> set[str]:
        """The folders that it would take as a whole. `/e*` takes /etc, but a `find -mtime` may not."""
        wholes = {self.target.whole, whole(self.target.written)}
        if self.effect.action in _ON_TREES and not marks.is_narrowed(self.target.path):
            wholes.update(self._matches)
        return wholes

    @cached_property
    def _matches(self) -> list[str]:
        """What a narrowed wildcard matches, unless its name shows that to be worthless."""
        pattern = self.target.whole
        if not (self.target.is_on_disk and marks.has_wildcard(pattern)):
            return []
        if places.is_junk(pattern) or (marks.DESCEND in pattern and pattern in listed("regenerable")):
            return []
        return self.files.select(pattern, self.impact.walk(self._kinds.is_expendable_folder))

    def is_root(self) -> bool:
        return "/" in self._wholes

    def is_system(self) -> bool:
        return any(path in listed("system") for path in self._wholes)

    def is_home(self) -> bool:
        holds_own = any(paths.is_within(home, path) for home in self._own_homes for path in self._wholes)
        return holds_own or any(path in listed("homes") and not marks.has_mark(path) for path in self._wholes)

    def is_home_folder(self) -> bool:
        in_home = (path for path in self._wholes if os.path.dirname(path) in self._own_homes)
        return any(map(self._is_standard_folder, in_home))

    @property
    def _own_homes(self) -> tuple[str, ...]:
        return (self._kinds.home, self.impact.workspace.home) if self.target.is_local else (REMOTE_HOME,)

    def _is_standard_folder(self, path: str) -> bool:
        """A missing one counts, since a block never rests on what the disk happens to hold."""
        if path not in listed("home_folders"):
            return False
        if not self.target.is_local:
            return True
        only_link_goes = self._disk.is_link(path) and (path == self.target.path or path in self._matches)
        return not (self._disk.is_file(path) or only_link_goes or self._kinds.is_disposable_to_user(path))

    def is_project(self) -> bool:
        return self.target.is_local and any(map(self._kinds.holds_project, self._wholes))

    def is_in_project(self) -> bool:
        return self.target.is_local and self._kinds.in_project(self.target.path)

    def is_temp(self) -> bool:
        path = self.target.certain_part
        if self.target.is_local:
            return self._kinds.is_temp(path)
        return any(folder in listed("temp") for folder in paths.lineage(os.path.dirname(path)))

    def is_sink(self) -> bool:
        return self._is_listed("sinks")

    def is_kernel(self) -> bool:
        return self._is_listed("kernel") and not self.is_sink()

    def is_system_file(self) -> bool:
        return self._is_listed("system_files")

    def is_device(self) -> bool:
        is_block_device = self.target.is_on_disk and self._disk.is_block_device(self.target.path)
        return is_block_device or self._is_listed("devices")

    def _is_listed(self, name: str) -> bool:
        return any(map(listed(name).__contains__, self.target.names))

    def is_secret(self) -> bool:
        return any(map(places.is_secret, self.target.names))

    def is_remote(self) -> bool:
        return not self.target.is_local

    def is_unknown(self) -> bool:
        return bool(marks.has_opaque(self.target.path.removeprefix(REMOTE_HOME if self.is_remote() else "")))

    def is_recursive(self) -> bool:
        return self.effect.action in (*_ON_TREES, Action.MIRROR) or marks.DESCEND in self.target.path

    def is_wildcard(self) -> bool:
        return marks.has_wildcard(self.target.path)

    def is_one_file(self) -> bool:
        path = self.target.path
        return self.target.is_on_disk and self.files.exists(path) and not self.files.is_real_folder(path)

    def is_installed(self) -> bool:
        return self._changes_listed_file("installed")

    def is_system_setting(self) -> bool:
        return self._changes_listed_file("system_settings")

    def _changes_listed_file(self, name: str) -> bool:
        """Whether it changes an existing file on that list, or moves one away."""
        moved = [source.path for source in self.sources] if self.effect.action is Action.MOVE else []
        names = listed(name)
        if not (self.target.is_on_disk and any(f"{path}/" in names for path in (self.target.path, *moved))):
            return False
        return any(path in names and self._disk.is_file(path) for path in self._changed + moved)

    def is_guard(self) -> bool:
        if isinstance(self.effect, SettingsChange):
            return self.effect.disables_hook
        if not self.target.is_local:
            return False
        own = self.impact.guard_files
        trees = {self.target.whole, *self._changed} if self.effect.action in _ON_TREES else set()
        trees.update(moved.target.whole for moved in self._moved)
        return any(map(own.include, trees.union(self._changed))) or any(map(own.lie_within, trees))

    @cached_property
    def _changed(self) -> list[str]:
        if self.effect.source is not None:
            return [self.target.path, *(transfer.landing for transfer in self.transfers)]
        return [self.target.path, *([] if marks.DESCEND in self.target.path else self._matches)]

    def moves_landmark(self) -> bool:
        return any(
            moved.is_root() or moved.is_system() or moved.is_home() or moved.is_system_file()
            for moved in self._moved
        )

    @property
    def _moved(self) -> list["Location"]:
        sources = self.sources if self.effect.action is Action.MOVE else []
        return [Location(self.impact, self.index, self.effect, source, self.files) for source in sources]
