"""Where files are by the time that a command runs, after what its line has already done to them."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.policy.losses.order import has_run
from shellguard.policy.losses.targets import Target, source_of, targets
from shellguard.policy.losses.transfers import Transfer, copies_whole_folders, plan_transfers
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.walk import Budget, Walk

MOST_MATCHES = 2000  # of one wildcard; each is then judged on its own
TRANSFERS = (Action.COPY, Action.MOVE, Action.MIRROR)
_REMOVALS = (Action.DELETE, Action.DELETE_TREE, Action.EMPTY)
_MAKINGS = (Action.WRITE, Action.APPEND, Action.CREATE, Action.MAKE_FOLDER)


class Moment(NamedTuple):
    call: int
    effect: int


class Event(Struct, frozen=True):
    moment: Moment
    can_work: bool  # nothing on the disk stands in its way
    is_exact: bool = True  # False: even when it succeeds, it may leave some files out


class Arrival(Struct, frozen=True):
    event: Event
    path: str
    origin: str  # where that content is on the disk now


class Replay:
    """The effects of a line, noted in order and only as far as they are needed."""

    def __init__(self, calls: Sequence[Call], budget: Budget) -> None:
        self.calls = calls
        self.budget = budget
        self.departures: dict[str, list[Event]] = defaultdict(list)
        self.arrivals_within: dict[str, list[Arrival]] = defaultdict(list)  # under each folder above too
        self.arrivals_at: dict[str, list[Arrival]] = defaultdict(list)
        self.arrivals_from: dict[str, list[Arrival]] = defaultdict(list)
        self.made: dict[str, Moment] = {}
        self.folders_made: dict[str, Moment] = {}
        self._unread = [
            (Moment(index, position), effect)
            for index, call in enumerate(calls)
            for position, effect in enumerate(call.effects)
        ][::-1]

    @cached_property
    def makes_temp_folder(self) -> bool:
        runs = (call.invocation for call in self.calls if call.invocation.program == "mktemp")
        return any("-d" in run.options or "--directory" in run.options for run in runs)

    def before(self, moment: Moment) -> "Scene":
        while self._unread and self._unread[-1][0] < moment:
            self._note(*self._unread.pop())
        return Scene(self, moment)

    def _note(self, moment: Moment, effect: Effect) -> None:
        if effect.action not in (*TRANSFERS, *_REMOVALS, *_MAKINGS):
            return
        call, scene = self.calls[moment.call], Scene(self, moment)
        for target in targets(call, effect):
            if effect.action in TRANSFERS:
                for transfer in scene.transfers(effect, target):
                    self._note_transfer(scene, effect, transfer)
            elif not target.is_on_disk:
                continue
            elif effect.action in _REMOVALS:
                base, rest = paths.split_at_marks(target.path)
                self.departures[base].append(Event(moment, can_work=True, is_exact=not rest))
            elif effect.action is Action.MAKE_FOLDER:
                for folder in paths.lineage(target.path):
                    self.folders_made.setdefault(folder, moment)
            else:
                self.made.setdefault(target.path, moment)

    def _note_transfer(self, scene: "Scene", effect: Effect, transfer: Transfer) -> None:
        source, landing = transfer.source, transfer.landing
        if source is None:
            return
        is_folder, is_move = scene.is_folder(source), effect.action is Action.MOVE
        is_exact = transfer.is_exact and (is_move or not is_folder or copies_whole_folders(scene.call))
        event = Event(scene.moment, transfer.can_work, is_exact)
        carried = list(scene.contents(source))
        if is_folder and transfer.can_work:
            self.folders_made.setdefault(landing, scene.moment)
        elif not is_folder and transfer.replaces:
            self.departures[landing].append(event)
        if scene.was_written(source):
            self.made.setdefault(landing, scene.moment)
        if is_move:
            self.departures[source].append(event)
        for path, origin in carried:
            arrival = Arrival(event, paths.rebase(path, source, landing), origin)
            self.arrivals_at[arrival.path].append(arrival)
            self.arrivals_from[origin].append(arrival)
            for folder in paths.lineage(arrival.path):
                self.arrivals_within[folder].append(arrival)


class Scene:
    """The files as one effect finds them. What only may have happened counts whichever way loses more."""

    def __init__(self, replay: Replay, moment: Moment) -> None:
        self._replay = replay
        self.moment = moment
        self.call = replay.calls[moment.call]

    def transfers(self, effect: Effect, target: Target) -> list[Transfer]:
        source = source_of(self.call, effect)
        sources = self.select(source.path, Walk(self._replay.budget)) if source else []
        destinations = [target]
        if target.is_on_disk and marks.has_wildcard(target.path):
            # In `mv "$f" "$f.old"` each match has a destination of its own, which is not worked out.
            is_paired = marks.has_wildcard(effect.source or "")
            found = (
                [f"/{marks.UNKNOWN}"] if is_paired else self.select(target.path, Walk(self._replay.budget))
            )
            destinations = [Target(path, path, is_local=True) for path in found]
        return [
            transfer
            for destination in destinations
            for transfer in plan_transfers(self.call, effect, sources, destination, self.is_folder)
        ]

    def select(self, pattern: str, walk: Walk) -> list[str]:
        """The paths that a marked path stands for. One without wildcards stands for itself."""
        if not marks.has_wildcard(pattern):
            return [pattern]
        found = list(islice(walk.select(pattern), MOST_MATCHES))
        walk.complete &= len(found) < MOST_MATCHES
        on_disk = (path for path in found if not self.has_left(path))
        return sorted({*on_disk, *self.arrived_matching(pattern)})

    def arrived_matching(self, pattern: str) -> set[str]:
        arrivals = self._earlier(self._replay.arrivals_within, paths.split_at_marks(pattern)[0])
        depth = 0 if marks.DESCEND in pattern else pattern.count("/")
        above = {path for arrival in arrivals for path in paths.lineage(arrival.path)}
        return {
            path for path in above if depth in (0, path.count("/")) and paths.may_stand_for(pattern, path)
        }

    def contents(self, path: str) -> Iterator[tuple[str, str]]:
        """Each piece of the disk that may lie at or below the path, with where it then lies."""
        if os.path.lexists(path) and not self.has_left(path):
            yield path, path
        yield from self.arrived(path)

    def arrived(self, path: str) -> Iterator[tuple[str, str]]:
        """The part of `contents` that the line has put there."""
        pieces = [
            (each, each.path, each.origin) for each in self._earlier(self._replay.arrivals_within, path)
        ]
        for folder in paths.lineage(os.path.dirname(path)):
            arrivals = self._earlier(self._replay.arrivals_at, folder)
            pieces += [(each, path, paths.rebase(path, folder, each.origin)) for each in arrivals]
        for arrival, place, origin in pieces:
            is_there = arrival.event.can_work and not self.has_left(place, since=arrival.event.moment)
            if is_there and os.path.lexists(origin):
                yield place, origin

    def has_left(self, path: str, since: Moment | None = None) -> bool:
        return any(map(self._has_happened, self._departures(path, since)))

    def may_have_left(self, path: str, since: Moment | None = None) -> bool:
        return any(self._departures(path, since))

    def is_kept_elsewhere(self, origin: str, doomed: Container[str]) -> bool:
        """Whether a file's content is sure to be somewhere that is not among the doomed paths."""
        if origin not in doomed and not self.may_have_left(origin):
            return True
        if not self._replay.arrivals_from:
            return False
        copies = (
            (arrival.event, paths.rebase(origin, above, arrival.path))
            for above in paths.lineage(origin)
            for arrival in self._earlier(self._replay.arrivals_from, above)
        )
        return any(
            self._has_happened(event) and copy not in doomed and not self.may_have_left(copy, event.moment)
            for event, copy in copies
        )

    def is_folder(self, path: str) -> bool:
        if self._replay.folders_made.get(path, self.moment) < self.moment:
            return True
        if path.endswith(marks.FRESH) and self._replay.makes_temp_folder:
            return True
        return any(place == path and os.path.isdir(origin) for place, origin in self.contents(path))

    def was_written(self, path: str) -> bool:
        """Whether the line has put new text there."""
        return marks.FRESH in path or self._replay.made.get(path, self.moment) < self.moment

    def was_made(self, path: str) -> bool:
        return self.was_written(path) or self.is_folder(path)

    def _has_happened(self, event: Event) -> bool:
        index = event.moment.call
        has_worked = event.can_work or index in self.call.after
        return event.is_exact and has_worked and has_run(self._replay.calls, index, self.moment.call)

    def _departures(self, path: str, since: Moment | None) -> Iterator[Event]:
        departures = self._replay.departures
        for above in paths.lineage(path) if departures else ():
            for event in departures.get(above, ()):
                if event.moment < self.moment and (since is None or since < event.moment):
                    yield event

    def _earlier(self, arrivals: dict[str, list[Arrival]], path: str) -> list[Arrival]:
        return [arrival for arrival in arrivals.get(path, ()) if arrival.event.moment < self.moment]
