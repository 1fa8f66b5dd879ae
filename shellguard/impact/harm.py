"""Whether an effect destroys something that matters: by the disk where it shows, and else by name."""

import os
from collections.abc import Iterable, Sequence

from propcache import cached_property

from shellguard import marks
from shellguard.impact.location import Location
from shellguard.impact.replay import TRANSFERS
from shellguard.impact.victims import Victims
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed

_VERBS = {
    Action.DELETE: "deletes",
    Action.DELETE_TREE: "deletes",
    Action.MIRROR: "deletes or replaces",
    Action.EMPTY: "empties",
    Action.WRITE: "replaces",
    Action.COPY: "replaces",
    Action.MOVE: "replaces",
}


class Harm(Location):
    def loses_protected(self) -> bool:
        if self._is_ordinary_write or not self._is_destructive or self._is_edit:
            return False
        if self._victims is None:
            return self._is_protected_by_name(self._names)
        names = [path for path in self._names if not self.scene.is_absent(path)]
        if self._may_be_hidden and self._is_protected_by_name(names):
            return True
        return any(path in listed("system_files") for path in names) or bool(self._victims.loss.protected)

    def _is_protected_by_name(self, names: Iterable[str]) -> bool:
        return any(map(places.is_protected, names)) and not self._is_disposable_by_name

    def loses_edits(self) -> bool:
        # `sed … > new && mv new file` writes new text, as `> file` would.
        if self._victims is None or (self.source and self.scene.was_written(self.source.path)):
            return False
        return bool(self._victims.loss.edits)

    def loses_only_copy(self) -> bool:
        if self._victims is None:
            return self._is_destructive and not self._is_disposable_by_name
        return self._victims.loss.may_take_only_copy

    def loses_moved_file(self) -> bool:
        return self._victims is not None and self._victims.displaces and self.loses_only_copy()

    def stake(self) -> str:
        if self.is_root() or self.is_system() or self._victims is None:  # no count would add to that
            return ""
        return self._victims.loss.describe(_VERBS[self.effect.action])

    @property
    def _is_ordinary_write(self) -> bool:
        """The commonest effect of all, which its name settles."""
        if self.effect.action is not Action.WRITE or self.is_wildcard():
            return False
        return not any(
            places.is_protected(path) or self.zones.is_protected_by_user(path) for path in self._names
        )

    @property
    def _is_edit(self) -> bool:
        """As in `grep -v OLD .env > new && mv new .env`."""
        source = self.effect.source
        return bool(source and self.impact.order.is_made_from(source, self.effect.path, self.moment.call))

    @cached_property
    def _is_destructive(self) -> bool:
        return self.effect.action in _VERBS and not self._finds_nothing() and not self.is_sink()

    def _finds_nothing(self) -> bool:
        """Whether the path is plainly missing, which spares replaying the line."""
        path = self.target.path
        if marks.has_mark(path) or not (self.target.is_local and self.starts_in_known_folder):
            return False
        if self.disk.has_entry(path) or self.disk.is_hidden(path) or self.is_system_file():
            return False
        # This call counts too: one of its sources can land on another.
        if self.impact.order.follows_effect(TRANSFERS, self.moment.call + 1):
            return False
        return not self.is_recursive() or self.is_in_project()

    @cached_property
    def _victims(self) -> Victims | None:
        return Victims(self) if self._is_destructive and self.target.is_on_disk else None

    @cached_property
    def _names(self) -> Sequence[str]:
        """The files that it replaces or removes, as far as their names go."""
        if self.effect.action not in TRANSFERS:
            return self.target.names
        if self._victims:
            return self._victims.replaced
        if self.effect.word.endswith(("/", ":")):
            return [f"{self.target.path}/{os.path.basename(self.effect.source or '')}"]
        return [self.target.path]

    @property
    def _may_be_hidden(self) -> bool:
        """The disk does not show the file, but the command may start elsewhere or have more rights."""
        if any(map(self.disk.has_entry, self._names)):
            return False
        return any(map(self.disk.is_hidden, self._names)) or not self.starts_in_known_folder

    @cached_property
    def _is_disposable_by_name(self) -> bool:
        path = self.target.certain_part
        if places.is_junk(self.target.path) or marks.FRESH in path or self.is_temp():
            return True
        if self.target.is_local:
            if self.zones.is_disposable(paths.split_at_marks(path)[0]):
                return True
            # `cd "$part" && rm -rf build` names what it deletes, and `rm -rf "$part/build"` does not.
            path = paths.normalise(f"/{self.effect.word}")
            if marks.has_opaque(path):
                return False
        return any(folder in listed("regenerable") for folder in paths.lineage(path))
