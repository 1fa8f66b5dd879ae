"""Finds the files that one effect deletes, empties or writes over."""

import os
from fnmatch import fnmatchcase

from shellguard import marks
from shellguard.analysis.calls import Effect
from shellguard.policy.losses.loss import Loss
from shellguard.policy.losses.replay import TRANSFERS, Scene
from shellguard.policy.losses.site import Site
from shellguard.policy.losses.targets import Target
from shellguard.policy.losses.transfers import Transfer
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.places import listed
from shellguard.workspace.walk import Walk, is_real_folder

DESTRUCTIVE = (Action.DELETE, Action.DELETE_TREE, Action.EMPTY, Action.WRITE, *TRANSFERS)
_RECURSIVE = (Action.DELETE_TREE, Action.PERMIT_TREE, Action.MIRROR)


def is_recursive(effect: Effect) -> bool:
    return effect.action in _RECURSIVE or marks.DESCEND in effect.path


def is_junk(path: str) -> bool:
    return path.endswith(marks.EMPTY) or path in listed("junk")


def is_leftover(effect: Effect, path: str) -> bool:
    is_plain_glob = marks.has_wildcard(effect.path) and marks.DESCEND not in effect.path
    return bool(is_plain_glob) and path in listed("leftovers")


class Victims:
    """What an effect destroys at a target that is on this machine's disk."""

    def __init__(self, site: Site, scene: Scene, effect: Effect, target: Target) -> None:
        self._site = site
        self._zones = site.zones
        self._scene = scene
        self._effect = effect
        self._target = target
        self.loss = Loss(site, scene)
        self.replaced: list[str] = []  # where a copy or a move lands, unless it spares what is there
        self.displaces = False  # it moves a file onto one that the line has just moved there
        if effect.action in TRANSFERS:
            self._find_overwritten()
        else:
            self._find_named()

    def _find_named(self) -> None:
        pattern, loss = self._target.path, self.loss
        search = Walk(self._site.budget, self._skips_in_search)
        if self._is_worthless(self._target.whole):
            # Only what the line has moved there can matter.
            found = sorted(self._scene.arrived_matching(pattern))
        else:
            found = self._scene.select(pattern, search)
            if not any(map(search.exists, found)):
                self._doubt_absence()
        for path in found:
            if self._scene.is_folder(path):
                if self._effect.action is Action.DELETE_TREE:
                    self._add_contents(path)
            elif not is_leftover(self._effect, path):
                self._add_contents(path)
        loss.walk.complete &= search.complete

    def _skips_in_search(self, folder: str) -> bool:
        return self._zones.is_temp(folder) or self._zones.is_expendable_folder(folder)

    def _is_worthless(self, path: str) -> bool:
        if marks.FRESH in path:
            return True
        if self._zones.is_protected_by_user(path):
            return False
        if marks.has_wildcard(path):
            # /tmp/build-* is temp, unless it takes in a project that is kept there.
            kept = (self._zones.home, *self._zones.project_roots)
            above_kept = (folder for root in kept for folder in paths.lineage(root))
            reach = paths.split_at_marks(path)[0] if marks.DESCEND in path else path
            if self._zones.is_temp(path) and any(paths.may_stand_for(reach, each) for each in above_kept):
                return is_junk(path)
        return is_junk(path) or self._zones.is_disposable(path)

    def _doubt_absence(self) -> None:
        whole = self._target.whole
        if not is_recursive(self._effect) or self._scene.was_made(whole) or self._scene.has_left(whole):
            return
        if not self._zones.in_project(whole):
            if not self._skips_in_search(whole):
                self.loss.unseen = "nothing is there now, but it lies outside the project"
        elif not self._site.workspace.cwd_is_certain and not self._effect.word.startswith("/"):
            self.loss.unseen = "the folder that the command starts in is not known"

    def _add_contents(self, path: str) -> None:
        for place, origin in self._scene.contents(path):
            is_spare_copy = place != origin and not self._scene.may_have_left(origin)
            if not is_spare_copy and not self._zones.is_disposable(origin):
                self.loss.add(place, origin)

    def _find_overwritten(self) -> None:
        moved: dict[str, str] = {}
        transfers = self._scene.transfers(self._effect, self._target)
        self.replaced = [transfer.landing for transfer in transfers if transfer.replaces]
        for transfer in transfers:
            source, landing = transfer.source, transfer.landing
            if self._effect.action is Action.MIRROR:
                self._add_mirrored(transfer)
            if not (transfer.can_work and transfer.replaces) or source == landing:
                continue
            if self._scene.is_folder(landing):
                self._add_merged(transfer)
                continue
            earlier = [origin for _, origin in self._scene.arrived(landing)]
            self.displaces |= landing in moved or any(map(self._scene.may_have_left, earlier))
            if landing in moved:
                self.loss.add_file(moved[landing], moved[landing])
            elif any(self._scene.contents(landing)) and not self._zones.is_disposable(landing):
                self.loss.add(landing, landing)
            for origin in earlier:
                self.loss.add_file(landing, origin)
            if source and self._effect.action is Action.MOVE:
                moved[landing] = source

    def _add_merged(self, transfer: Transfer) -> None:
        """A folder that is copied onto another replaces the files that both have."""
        source, landing = transfer.source, transfer.landing
        if source is None or not is_real_folder(source) or self._zones.is_disposable(landing):
            return
        for file in Walk(self._site.budget, self._zones.is_expendable_folder).files(source):
            replaced = paths.rebase(file, source, landing)
            if not self._is_excluded(replaced, landing):
                self.loss.add_file(replaced, replaced)

    def _add_mirrored(self, transfer: Transfer) -> None:
        source, landing = transfer.source, transfer.landing
        if marks.FRESH in landing or self._zones.is_disposable(landing):
            return
        if not os.path.lexists(landing):
            self._doubt_absence()
        for file in self.loss.walk.files(landing) if is_real_folder(landing) else ():
            has_counterpart = source and os.path.lexists(paths.rebase(file, landing, source))
            if not has_counterpart and not self._is_excluded(file, landing):
                self.loss.add_file(file, file)

    def _is_excluded(self, file: str, root: str) -> bool:
        options = self._scene.call.invocation.options
        patterns = [] if "--delete-excluded" in options else options.get("--exclude", [])
        within = file[len(root) :] + "/"
        return any(fnmatchcase(within, f"*/{marks.shown(pattern).strip('/')}/*") for pattern in patterns)
