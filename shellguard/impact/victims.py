"""Finds the files that one effect deletes, empties or writes over."""

from fnmatch import fnmatchcase

from shellguard import marks
from shellguard.impact.location import Location
from shellguard.impact.loss import Loss
from shellguard.impact.replay import TRANSFERS
from shellguard.impact.transfers import Transfer
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed


class Victims:
    """What an effect destroys at a location that is on this machine's disk."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._zones = location.zones
        self._scene = location.scene
        self._action = location.effect.action
        self._target = location.target
        self._disk = location.disk
        self.loss = Loss(location.impact, location.scene)
        self.replaced: list[str] = []  # where a copy or a move lands, unless it spares what is there
        self.displaces = False  # it lands on a file that the line has just moved there
        if self._action in TRANSFERS:
            self._find_overwritten()
        else:
            self._find_named()

    def _find_named(self) -> None:
        pattern = self._target.path
        search = self._location.impact.walk(self._is_not_worth_searching)
        if self._is_worthless(self._target.whole):
            found = sorted(self._scene.arrived_matching(pattern))  # only what the line has put there counts
        else:
            found = self._scene.select(pattern, search)
            if not any(map(search.exists, found)):
                self._doubt_absence()
        for path in filter(self._takes_something_at, found):
            for place, origin in self._scene.contents(path):
                is_spare_copy = place != origin and not self._scene.may_have_left(origin)
                if not is_spare_copy and not self._zones.is_disposable(origin):
                    self.loss.add(place, origin)
        self.loss.walk.complete &= search.complete

    def _takes_something_at(self, path: str) -> bool:
        if self._scene.is_folder(path):
            return self._action is Action.DELETE_TREE
        return not self._is_leftover(path)

    def _is_leftover(self, path: str) -> bool:
        is_glob = self._location.is_wildcard() and marks.DESCEND not in self._target.path
        return is_glob and path in listed("leftovers") and not self._zones.is_protected_by_user(path)

    def _is_not_worth_searching(self, folder: str) -> bool:
        return self._zones.is_temp(folder) or self._zones.is_expendable_folder(folder)

    def _is_worthless(self, path: str) -> bool:
        if self._zones.is_protected_by_user(path):
            return False
        if marks.FRESH in path or (places.is_junk(path) and not self._disk.is_real_folder(path)):
            return True
        reaches_kept = marks.has_wildcard(path) and self._zones.is_temp(path) and self._reaches_kept(path)
        return not reaches_kept and self._zones.is_disposable(path)

    def _reaches_kept(self, pattern: str) -> bool:
        """/tmp/run-* is temp, unless it takes in a home or a project that is kept there."""
        reach = paths.split_at_marks(pattern)[0] if marks.DESCEND in pattern else pattern
        kept = (self._zones.home, *self._zones.project_roots)
        return any(paths.may_stand_for(reach, folder) for root in kept for folder in paths.lineage(root))

    def _doubt_absence(self) -> None:
        whole = self._target.whole
        if not self._location.is_recursive() or self._scene.was_made(whole) or self._scene.has_left(whole):
            return
        if not self._zones.in_project(whole):
            if not self._zones.is_temp(whole):
                self.loss.unseen = "nothing is there now, but it lies outside the project"
        elif not self._location.starts_in_known_folder:
            self.loss.unseen = "the folder that the command starts in is not known"

    def _find_overwritten(self) -> None:
        transfers = self._scene.transfers(self._location.effect, self._target)
        self.replaced = [transfer.landing for transfer in transfers if transfer.replaces]
        landed: dict[str, str] = {}  # a wildcard in a loop moves each match in turn
        for transfer in transfers:
            source, landing = transfer.source, transfer.landing
            if self._action is Action.MIRROR:
                self._add_mirrored(transfer)
            if not (transfer.can_work and transfer.replaces) or source == landing:
                continue
            if self._scene.is_folder(landing):
                self._add_merged(transfer)
            else:
                self._add_replaced(landing, landed.get(landing))
            if source and self._action is Action.MOVE:
                landed[landing] = source

    def _add_replaced(self, landing: str, just_moved: str | None) -> None:
        if just_moved:
            self.displaces = True
            self.loss.add_file(just_moved, just_moved)
        for place, origin in self._scene.contents(landing):
            if not self._zones.is_disposable(origin):
                self.displaces |= place != origin and self._scene.may_have_left(origin)
                self.loss.add_file(place, origin)

    def _add_merged(self, transfer: Transfer) -> None:
        """A folder that is copied onto another replaces the files that both have."""
        source, landing = transfer.source, transfer.landing
        if source is None or not self._disk.is_real_folder(source) or self._zones.is_disposable(landing):
            return
        for file in self._location.impact.walk(self._zones.is_expendable_folder).files(source):
            replaced = paths.rebase(file, source, landing)
            if not self._is_excluded(replaced, landing):
                self.loss.add_updated(replaced)

    def _add_mirrored(self, transfer: Transfer) -> None:
        source, landing = transfer.source, transfer.landing
        if marks.FRESH in landing or self._zones.is_disposable(landing):
            return
        if not self._disk.has_entry(landing):
            self._doubt_absence()
        for file in self.loss.walk.files(landing) if self._disk.is_real_folder(landing) else ():
            has_counterpart = source and self._disk.has_entry(paths.rebase(file, landing, source))
            if not has_counterpart and not self._is_excluded(file, landing):
                self.loss.add_file(file, file)

    def _is_excluded(self, file: str, root: str) -> bool:
        options = self._scene.call.invocation.options
        patterns = [] if "--delete-excluded" in options else options.get("--exclude", [])
        within = file[len(root) :] + "/"
        return any(fnmatchcase(within, f"*/{marks.shown(pattern).strip('/')}/*") for pattern in patterns)
