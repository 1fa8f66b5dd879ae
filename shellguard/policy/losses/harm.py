"""Whether an effect destroys something that matters: by the disk where it shows, and else by name."""

import os
from functools import cached_property

from shellguard import marks
from shellguard.policy.losses.location import Location
from shellguard.policy.losses.order import is_made_from, runs_only_if_missing
from shellguard.policy.losses.replay import TRANSFERS
from shellguard.policy.losses.victims import Victims
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed
from shellguard.workspace.walk import Walk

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
        if not self._is_destructive or self._is_ordinary_write or self._is_edit:
            return False
        if self._victims is None or self._may_be_hidden:
            return any(map(places.is_protected, self._names)) and not self._is_disposable_by_name
        is_system_file = any(path in listed("system_files") for path in self._names)
        return is_system_file or bool(self._victims.loss.protected)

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
        return bool(source and is_made_from(self.site.calls[: self._moment.call], source, self.effect.path))

    @cached_property
    def _is_destructive(self) -> bool:
        if self.effect.action not in _VERBS or self.is_sink():
            return False
        return not runs_only_if_missing(self.site.calls, self._moment.call, self.effect)

    @cached_property
    def _victims(self) -> Victims | None:
        return Victims(self) if self._is_destructive and self.target.is_on_disk else None

    @cached_property
    def _names(self) -> list[str]:
        """The files that it replaces or removes, as far as their names go."""
        if self.effect.action not in TRANSFERS:
            return [self.target.path, self.target.written]
        if self._victims:
            return self._victims.replaced
        if self.effect.word.endswith(("/", ":")):
            return [f"{self.target.path}/{os.path.basename(self.effect.source or '')}"]
        return [self.target.path]

    @property
    def _may_be_hidden(self) -> bool:
        """The disk does not show the file, but the command may start elsewhere or have more rights."""
        walk = Walk(self.site.budget)
        if any(map(walk.exists, self._names)):
            return False
        return not walk.complete or not self.starts_in_known_folder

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
