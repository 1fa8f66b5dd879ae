"""Whether an effect destroys something that matters: by the disk where it shows, and else by name."""

import os
from collections.abc import Iterable, Sequence

from propcache import cached_property

from shellguard import marks
from shellguard.analysis.files.transfers import TRANSFERS
from shellguard.impact.destruction import Destruction, Piece
from shellguard.impact.location import Location
from shellguard.impact.stake import Stake
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed

_ANYWHERE = tuple(f"/{mark}" for mark in marks.OPAQUE)
_VERBS = {
    Action.DELETE: "deletes",
    Action.DELETE_TREE: "deletes",
    Action.MIRROR: "deletes or replaces",
    Action.EMPTY: "empties",
    Action.WRITE: "replaces",
    Action.COPY: "replaces",
    Action.MOVE: "replaces",
}


class Harm:
    def __init__(self, location: Location) -> None:
        self.location = location
        self._impact = location.impact
        self._effect = location.effect
        self._target = location.target
        self._files = location.files
        self._protection = location.impact.workspace.protection

    @cached_property
    def destruction(self) -> Destruction:
        return Destruction(self.location)

    def loses_protected(self) -> bool:
        if self._is_ordinary_write or not self._is_destructive or self._is_edit:
            return False
        names = [path for path in self._names if not self._files.is_absent(path)]
        if self._stake is None:
            return self._is_protected_by_name(names)
        if self._may_be_hidden and self._is_protected_by_name(names):
            return True
        return any(path in listed("system_files") for path in names) or bool(self._stake.protected)

    def loses_edits(self) -> bool:
        # `sed … > new && mv new file` writes new text, as `> file` would.
        if self._stake is None or any(self._files.has_new_text(one.path) for one in self.location.sources):
            return False
        return bool(self._stake.edits)

    def loses_only_copy(self) -> bool:
        if self._stake is None:
            return self._is_destructive and not self._is_disposable_by_name
        return self._stake.may_take_only_copy

    def loses_moved_file(self) -> bool:
        return self._stake is not None and self.destruction.displaces and self.loses_only_copy()

    def describe(self) -> str:
        if self.location.is_root() or self.location.is_system() or self._stake is None:
            return ""  # no count would add to that
        return self._stake.describe(_VERBS[self._effect.action])

    @cached_property
    def _stake(self) -> Stake | None:
        """None where only the name can tell."""
        if not (self._is_destructive and self._target.is_on_disk):
            return None
        found, stake = self.destruction, Stake(self._impact, self.location.index, self._files)
        for piece in found.destroyed:
            if not self._is_worthless(piece):
                stake.add(*piece)
        for piece in found.updated:
            stake.add_updated(*piece)
        stake.walk.complete &= found.is_complete or places.is_junk(self._target.path)
        stake.unseen = self._why_unsure() if found.finds_nothing else ""
        return stake

    def _is_worthless(self, piece: Piece) -> bool:
        """Junk, and the leftovers that a wildcard such as `*.log` takes."""
        if self._effect.action in TRANSFERS or self._impact.disk.is_real_folder(piece.origin):
            return False
        is_glob = self.location.is_wildcard() and marks.DESCEND not in self._target.path
        is_leftover = is_glob and piece.place in listed("leftovers")
        return (is_leftover or places.is_junk(piece.origin)) and not self._protection.is_chosen(piece.origin)

    def _why_unsure(self) -> str:
        """Why a recursive delete of what is missing now may still take something."""
        kinds, whole = self._impact.kinds, self._target.whole
        if not self.location.is_recursive() or marks.FRESH in whole or places.is_junk(whole):
            return ""
        is_in_project = kinds.in_project(whole)
        if is_in_project and self.location.starts_in_known_folder:
            return ""
        if self._files.is_folder(whole) or self._files.has_left(whole) or kinds.is_in_disposable(whole):
            return ""
        if is_in_project:
            return "the folder that the command starts in is not known"
        return "nothing is there now, but it lies outside the project"

    @cached_property
    def _is_destructive(self) -> bool:
        return self._effect.action in _VERBS and not self.location.is_sink()

    @property
    def _is_ordinary_write(self) -> bool:
        """The commonest effect of all, which its name settles."""
        if self._effect.action is not Action.WRITE or self.location.is_wildcard():
            return False
        is_moved_there = any(place != origin for place, origin in self._files.contents(self._target.path))
        return not (is_moved_there or any(map(self._protection.covers, self._target.names)))

    @property
    def _is_edit(self) -> bool:
        """As in `grep -v OLD .env > new && mv new .env`."""
        source, path = self._effect.source, self._effect.path
        return bool(source and self._impact.order.is_made_from(source, path, self.location.index))

    @cached_property
    def _names(self) -> Sequence[str]:
        """The files that it replaces or removes, as far as their names go."""
        if self._effect.action not in TRANSFERS:
            return self._target.names
        if self._target.is_local:
            return [transfer.landing for transfer in self.location.transfers if transfer.replaces]
        if self._effect.word.endswith(("/", ":")):
            return [f"{self._target.path}/{os.path.basename(self._effect.source or '')}"]
        return [self._target.path]

    @property
    def _may_be_hidden(self) -> bool:
        """The disk does not show the file, but the command may start elsewhere or have more rights."""
        disk = self._impact.disk
        if any(map(disk.has_entry, self._names)):
            return False
        return any(map(disk.is_hidden, self._names)) or not self.location.starts_in_known_folder

    def _is_protected_by_name(self, names: Iterable[str]) -> bool:
        covers = self._protection.covers if self._target.is_local else places.is_protected
        return any(map(covers, names)) and not self._is_disposable_by_name

    @cached_property
    def _is_disposable_by_name(self) -> bool:
        target = self._target
        path = target.certain_part
        if target.is_local and self._protection.may_reach_chosen(path) and not path.startswith(_ANYWHERE):
            return False
        if places.is_junk(target.path) or marks.FRESH in path or self.location.is_temp():
            return True
        if target.is_local:
            if self._impact.kinds.is_disposable(paths.split_at_marks(path)[0]):
                return True
            if not self.location.is_recursive() and target.path in listed("leftovers"):
                return True
            # `cd "$part" && rm -rf build` names what it deletes, and `rm -rf "$part/build"` does not.
            path = paths.normalise(f"/{self._effect.word}")
            if marks.has_opaque(path):
                return False
        return any(map(places.is_named_like_build, paths.lineage(path)))
