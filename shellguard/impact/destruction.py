"""Finds what one effect deletes, empties, edits or writes over, by where that is on the disk now."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from shellguard import marks
from shellguard.analysis.files.targets import follows_link, locate
from shellguard.analysis.files.transfers import TRANSFERS, Transfer
from shellguard.impact.location import Location
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed
from shellguard.workspace.walk import Walk

_NOT_SPARING_THEIR_SOURCE = (">", "dd", "ln")  # cp and mv refuse to write a file onto itself


class Piece(NamedTuple):
    """A file, a link, or a folder with all that is in it."""

    place: str  # where it is when the command runs
    origin: str  # where it is now


class Destruction:
    """For a location on this machine's disk. What is temp or regenerable is left out."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._impact = location.impact
        self._kinds = location.impact.kinds
        self._disk = location.impact.disk
        self._files = location.files
        self._action = location.effect.action
        self.destroyed: list[Piece] = []
        self.updated: list[Piece] = []  # files that get a new version when a folder is copied onto theirs
        self.moved: list[Piece] = []  # what a move takes to where it may replace something
        self.partly_hit: list[str] = []  # folders in which more may go than was found
        self.is_complete = True  # False: a search for what it deletes was cut short
        self.finds_nothing = False  # the path that it would delete from is missing
        self.displaces = False  # it lands on a file that the line has just moved there
        if self._action in TRANSFERS:
            self._find_overwritten()
        elif marks.has_wildcard(location.target.path):
            self._find_matched(location.target.path)
        else:
            self._find_named(location.target.path)

    def _pieces_at(self, path: str) -> Iterator[Piece]:
        return self._worth_keeping(self._files.contents(path))

    def _files_at(self, path: str) -> Iterator[Piece]:
        """For a command that takes no folder. An archive holds the files that the line has packed."""
        if self._files.is_real_folder(path):
            return self._worth_keeping((path, origin) for origin in self._files.files_at(path))
        return self._pieces_at(path)

    def _worth_keeping(self, contents: Iterable[tuple[str, str]]) -> Iterator[Piece]:
        for place, origin in contents:
            is_spare_copy = place != origin and not self._files.may_have_left(origin)
            for kept in () if is_spare_copy else self._kinds.worth_keeping(origin):
                yield Piece(paths.rebase(kept, origin, place), kept)

    def _find_named(self, path: str) -> None:
        if self._disk.is_hidden(path):
            self._note_cut_short(path)
        self.finds_nothing = not (self._disk.has_entry(path) or self._files.exists(path))
        if not self.finds_nothing or self._action is Action.DELETE_TREE:
            self._take(path)
            if self._action is Action.EDIT and self._files.is_real_folder(path):
                self.partly_hit.append(path)

    def _find_matched(self, pattern: str) -> None:
        search = self._impact.walk(self._is_not_worth_searching)
        if marks.TESTED in pattern:
            search.accepts = self._impact.files.find_filter(self._files, self._location.effect)
        if self._needs_no_search(pattern):
            found = sorted(set(self._files.select_added(pattern, search)))
        else:
            found = [*self._files.select(pattern, search), *self._starting_point(pattern, search)]
            sought = [paths.split_at_marks(pattern)[0]] if search.accepts else found
            self.finds_nothing = not any(search.exists(path) or self._files.exists(path) for path in sought)
        for path in self._followed(found):
            self._take(path)
        if not search.complete:
            self._note_cut_short(paths.split_at_marks(pattern)[0])

    def _take(self, path: str) -> None:
        is_bare = self._action is Action.DELETE and self._disk.is_empty_folder(path)
        takes_folder = is_bare or self._action is Action.DELETE_TREE
        self.destroyed += self._pieces_at(path) if takes_folder else self._files_at(path)

    def _note_cut_short(self, folder: str) -> None:
        self.is_complete = False
        self.partly_hit.append(folder)

    def _starting_point(self, pattern: str, search: Walk) -> list[str]:
        """`find` tests that too. A folder matters only where the tests may spare what is in it."""
        start, rest = paths.split_at_marks(pattern)
        if not (search.accepts or (marks.DESCEND in rest and not self._disk.is_folder(start))):
            return []
        is_named = paths.may_stand_for(rest[-1], os.path.basename(start)) and self._disk.has_entry(start)
        return list(filter(search.accepts, [start])) if is_named else []

    def _followed(self, matches: list[str]) -> list[str]:
        effect = self._location.effect
        follows = follows_link(self._location.call, effect) or effect.path.endswith("/")
        return [target.path for path in matches for target in locate(self._files, path, follows)]

    def _is_not_worth_searching(self, folder: str) -> bool:
        kinds = self._kinds
        return (kinds.is_temp(folder) or kinds.starts_disposable(folder)) and kinds.is_disposable(folder)

    def _needs_no_search(self, pattern: str) -> bool:
        """Whether the pattern alone shows that it matches nothing of worth on the disk."""
        kinds = self._kinds
        if pattern.endswith(marks.EMPTY):
            return True
        if self._impact.workspace.protection.may_reach_chosen(pattern) or self._may_cross_link(pattern):
            return False
        if kinds.is_temp(pattern):
            return not kinds.may_reach_root(pattern)
        if pattern in listed("compiled") or kinds.is_disposable(paths.split_at_marks(pattern)[0]):
            return True
        is_cache = pattern in listed("regenerable") and kinds.is_in_disposable(pattern)
        return marks.DESCEND in pattern and (is_cache or places.is_junk(pattern))

    def _may_cross_link(self, pattern: str) -> bool:
        """`node_modules/*/src` goes into a linked package. `find` follows no link."""
        goes_on = len(paths.split_at_marks(pattern)[1]) > 1 or self._location.effect.path.endswith("/")
        return goes_on and marks.DESCEND not in pattern

    def _find_overwritten(self) -> None:
        landed: dict[str, list[Piece]] = {}  # a wildcard in a loop moves each match in turn
        is_move = self._action is Action.MOVE
        for transfer in self._location.transfers:
            source, landing = transfer.source, transfer.landing
            if self._action is Action.MIRROR:
                self._find_mirrored(transfer)
            is_vague = marks.has_opaque(landing) or marks.has_wildcard(landing)
            if not transfer.replaces or not (transfer.can_work or is_vague):
                continue
            taken = list(self._pieces_at(source)) if is_move else []
            if is_vague:
                self._find_vaguely_hit(landing)
            elif source != landing or self._location.call.invocation.program in _NOT_SPARING_THEIR_SOURCE:
                if self._files.is_real_folder(landing):
                    self._find_merged(transfer)
                replaced = [*self._files_at(landing), *landed.get(landing, ())]
                self.displaces |= landing in landed or any(place != origin for place, origin in replaced)
                self.destroyed += replaced
            # Undo puts back what was at the landing before the line, even if that was first moved away.
            if is_vague or landing in landed or self._files.exists(landing) or self._disk.has_entry(landing):
                self.moved += taken
            if is_move:
                landed[landing] = taken

    def _find_vaguely_hit(self, landing: str) -> None:
        if (folder := paths.split_at_marks(landing)[0]) != "/":
            self.partly_hit.append(folder)

    def _find_merged(self, transfer: Transfer) -> None:
        """A folder that is copied onto another replaces the files that both have."""
        source, landing = transfer.source, transfer.landing
        if not self._files.exists(source):
            self.partly_hit.append(landing)
            return
        if self._kinds.is_disposable(landing) and not any(self._files.added_below(landing)):
            return
        walk = self._impact.walk(lambda folder: folder != source and self._kinds.starts_disposable(folder))
        copied = [change.path for change in self._files.added_below(source)]
        for place, origin in self._files.contents(source):
            copied += (paths.rebase(file, origin, place) for file in walk.files(origin))
        for file in copied:
            replaced = paths.rebase(file, source, landing)
            if not (self._files.is_real_folder(replaced) or self._is_excluded(replaced, landing)):
                self.updated += self._pieces_at(replaced)
        if not walk.complete:
            self.partly_hit.append(landing)

    def _find_mirrored(self, transfer: Transfer) -> None:
        source, landing = transfer.source, transfer.landing
        self.finds_nothing |= not self._files.exists(landing)
        lacking = []

        def is_taken_whole(folder: str) -> bool:
            if folder.endswith("/.git"):
                lacking.append(Piece(folder, folder))
            return folder.endswith("/.git") or self._kinds.is_expendable_folder(folder)

        walk = self._impact.walk(is_taken_whole)
        for place, origin in self._pieces_at(landing) if self._files.is_real_folder(landing) else ():
            for file in walk.files(origin):
                there = paths.rebase(file, origin, place)
                if not self._files.exists(paths.rebase(there, landing, source)):
                    lacking.append(Piece(there, file))
        self.destroyed += (piece for piece in lacking if not self._is_excluded(piece.place, landing))
        if not walk.complete:
            self._note_cut_short(landing)

    def _is_excluded(self, file: str, root: str) -> bool:
        options = self._location.call.invocation.options
        patterns = [] if "--delete-excluded" in options else options.get("--exclude", [])
        within = os.path.join(file[len(root) :], "")
        return any(fnmatchcase(within, f"*/{marks.shown(pattern).strip('/')}/*") for pattern in patterns)
