"""What kind of place a target is. Only a wildcard's matches and symlinks are looked up on the disk."""

import os
from typing import TYPE_CHECKING

from propcache import cached_property

from shellguard import marks
from shellguard.analysis.calls import REMOTE_HOME, Effect
from shellguard.analysis.file_tools import SettingsChange
from shellguard.impact.replay import TRANSFERS, Moment, Scene
from shellguard.impact.targets import Target, whole
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_ON_TREES = (Action.DELETE_TREE, Action.PERMIT_TREE)


class Location:
    """One place that an effect's path can mean."""

    def __init__(self, impact: "Impact", moment: Moment, effect: Effect, target: Target) -> None:
        self.impact = impact
        self.zones = impact.zones
        self.disk = impact.disk
        self.effect = effect
        self.target = target
        self.moment = moment

    @cached_property
    def scene(self) -> Scene:
        return self.impact.replay.before(self.moment)

    @cached_property
    def source(self) -> Target | None:
        return self.impact.targets.source_of(self.impact.calls[self.moment.call], self.effect)

    @property
    def starts_in_known_folder(self) -> bool:
        return self.impact.workspace.cwd_is_certain or self.effect.word.startswith("/")

    @cached_property
    def _wholes(self) -> set[str]:
        """The folders that it would take as a whole. `/e*` takes /etc, but a `find -mtime` may not."""
        wholes = {self.target.whole, whole(self.target.written)}
        if self.effect.action in _ON_TREES and marks.SOME not in self.target.path:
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
        return self.scene.select(pattern, self.impact.walk(self.zones.is_expendable_folder))

    def is_root(self) -> bool:
        return "/" in self._wholes

    def is_system(self) -> bool:
        return any(path in listed("system") for path in self._wholes)

    def is_home(self) -> bool:
        holds_own = any(paths.is_within(home, path) for home in self._own_homes for path in self._wholes)
        return holds_own or any(path in listed("homes") and not marks.has_mark(path) for path in self._wholes)

    def is_home_folder(self) -> bool:
        in_home = (path for path in self._wholes if os.path.dirname(path) in self._own_homes)
        return any(map(self._is_kept_folder, in_home))

    @property
    def _own_homes(self) -> tuple[str, ...]:
        return (self.zones.home, self.impact.workspace.home) if self.target.is_local else (REMOTE_HOME,)

    def _is_kept_folder(self, path: str) -> bool:
        """A missing one counts, since a block never rests on what the disk happens to hold."""
        if marks.has_mark(os.path.basename(path)) or path in listed("home_caches"):
            return False
        if not self.target.is_local:
            return True
        only_link_goes = self.disk.is_link(path) and (path == self.target.path or path in self._matches)
        return not (self.disk.is_file(path) or only_link_goes or self.zones.is_disposable_to_user(path))

    def is_project(self) -> bool:
        return self.target.is_local and any(map(self.zones.holds_project, self._wholes))

    def is_in_project(self) -> bool:
        return self.target.is_local and self.zones.in_project(self.target.path)

    def is_temp(self) -> bool:
        path = self.target.certain_part
        if self.target.is_local:
            return self.zones.is_temp(path)
        return any(folder in listed("temp") for folder in paths.lineage(os.path.dirname(path)))

    def is_sink(self) -> bool:
        return self._is_listed("sinks")

    def is_kernel(self) -> bool:
        return self._is_listed("kernel") and not self.is_sink()

    def is_system_file(self) -> bool:
        return self._is_listed("system_files")

    def is_device(self) -> bool:
        is_block_device = self.target.is_on_disk and self.disk.is_block_device(self.target.path)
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
        return self.target.is_on_disk and self.disk.has_entry(path) and not self.disk.is_real_folder(path)

    def is_guard(self) -> bool:
        if isinstance(self.effect, SettingsChange):
            return self.effect.disables_hook
        if not self.target.is_local:
            return False
        changed = [self.target.path]
        if self.effect.action in TRANSFERS:
            changed += [transfer.landing for transfer in self.scene.transfers(self.effect, self.target)]
        elif marks.DESCEND not in self.target.path:
            changed += self._matches
        trees = {self.target.whole, *changed} if self.effect.action in _ON_TREES else set()
        if self._moved:
            trees.add(self._moved.target.whole)
        return any(map(self.zones.is_guard, trees.union(changed))) or any(map(self.zones.holds_guard, trees))

    def moves_landmark(self) -> bool:
        moved = self._moved
        return moved is not None and any(
            (moved.is_root(), moved.is_system(), moved.is_home(), moved.is_system_file())
        )

    @cached_property
    def _moved(self) -> "Location | None":
        if self.effect.action is not Action.MOVE or self.source is None:
            return None
        return Location(self.impact, self.moment, self.effect, self.source)
