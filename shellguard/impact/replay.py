"""Where files are by the time that a command runs, after what its line has already done to them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from propcache import cached_property

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.impact.order import has_run
from shellguard.impact.targets import Target, Targets
from shellguard.impact.transfers import Transfer, copies_whole_folders, plan_transfers
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.disk import Disk
from shellguard.workspace.walk import Budget, Walk

MOST_MATCHES = 2000  # of one wildcard; each is then judged on its own
_MOST_DEPARTURES_TRIED = 16  # from one path; an older one counts as unsure
TRANSFERS = (Action.COPY, Action.MOVE, Action.MIRROR)
_REMOVALS = (Action.DELETE, Action.DELETE_TREE, Action.EMPTY)
_MAKINGS = (Action.WRITE, Action.APPEND, Action.CREATE, Action.MAKE_FOLDER)
_NOTED = frozenset((*TRANSFERS, *_REMOVALS, *_MAKINGS))


class Moment(NamedTuple):
    call: int
    effect: int


_START = Moment(-1, 0)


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

    def __init__(self, calls: Sequence[Call], disk: Disk, targets: Targets, budget: Budget) -> None:
        self.calls = calls
        self.disk = disk
        self.targets = targets
        self.budget = budget
        # Each list is in the order of the line.
        self.departures: dict[str, list[Event]] = defaultdict(list)  # those that leave nothing behind
        self.disturbances: dict[str, list[Moment]] = defaultdict(list)  # those that may take anything
        self.arrivals_below: dict[str, list[Arrival]] = defaultdict(list)
        self.arrivals_at: dict[str, list[Arrival]] = defaultdict(list)
        self.arrivals_from: dict[str, list[Arrival]] = defaultdict(list)
        self.made: dict[str, Moment] = {}
        self.folders_made: dict[str, Moment] = {}
        self.plans: dict[tuple[Moment, Target], list[Transfer]] = {}
        self._unread = [
            (Moment(index, position), effect)
            for index, call in enumerate(calls)
            for position, effect in enumerate(call.effects)
            if effect.action in _NOTED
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
        call, scene = self.calls[moment.call], Scene(self, moment)
        for target in self.targets.of(call, effect):
            if effect.action in TRANSFERS:
                for transfer in scene.transfers(effect, target):
                    self._note_transfer(scene, effect, transfer)
            elif not target.is_on_disk:
                continue
            elif effect.action in _REMOVALS:
                base, rest = paths.split_at_marks(target.path)
                self._note_departure(base, Event(moment, can_work=True, is_exact=not rest))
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
            self._note_departure(landing, event)
        if scene.was_written(source):
            self.made.setdefault(landing, scene.moment)
        if is_move:
            self._note_departure(source, event)
        for path, origin in carried:
            arrival = Arrival(event, paths.rebase(path, source, landing), origin)
            self.arrivals_at[arrival.path].append(arrival)
            self.arrivals_from[origin].append(arrival)
            for folder in paths.lineage(arrival.path)[1:]:
                self.arrivals_below[folder].append(arrival)

    def _note_departure(self, path: str, event: Event) -> None:
        self.disturbances[path].append(event.moment)
        if event.is_exact:
            self.departures[path].append(event)


class Scene:
    """The files as one effect finds them. What only may have happened counts whichever way loses more."""

    def __init__(self, replay: Replay, moment: Moment) -> None:
        self._replay = replay
        self._disk = replay.disk
        self.moment = moment
        self.call = replay.calls[moment.call]

    def transfers(self, effect: Effect, target: Target) -> list[Transfer]:
        plans = self._replay.plans
        if (self.moment, target) not in plans:
            source = self._replay.targets.source_of(self.call, effect)
            sources = self._matches(source.path) if source else []
            plans[self.moment, target] = [
                transfer
                for destination in self._destinations(effect, target)
                for transfer in plan_transfers(
                    self._disk, self.call, effect, sources, destination, self.is_folder
                )
            ]
        return plans[self.moment, target]

    def _destinations(self, effect: Effect, target: Target) -> list[Target]:
        if not (target.is_on_disk and marks.has_wildcard(target.path)):
            return [target]
        # In `mv "$f" "$f.old"` each match has a destination of its own, which is not worked out.
        is_paired = marks.has_wildcard(effect.source or "")
        found = [f"/{marks.UNKNOWN}"] if is_paired else self._matches(target.path)
        return [Target(path, path, is_local=True) for path in found]

    def _matches(self, pattern: str) -> list[str]:
        return self.select(pattern, Walk(self._disk, self._replay.budget))

    def select(self, pattern: str, walk: Walk) -> list[str]:
        """The paths that a marked path stands for. One without wildcards stands for itself."""
        if not marks.has_wildcard(pattern):
            return [pattern]
        found = list(islice(walk.select(pattern), MOST_MATCHES))
        walk.complete &= len(found) < MOST_MATCHES
        on_disk = (path for path in found if not self.has_left(path))
        return sorted({*on_disk, *self.arrived_matching(pattern)})

    def arrived_matching(self, pattern: str) -> set[str]:
        base, rest = paths.split_at_marks(pattern)
        if not rest:
            return {pattern} if any(self.arrived(pattern)) else set()
        arrivals = self._between(self._replay.arrivals_below.get(base, ()), self._last_departure(base))
        depth = 0 if marks.DESCEND in pattern else pattern.count("/")
        above = {path for arrival in arrivals for path in paths.lineage(arrival.path)}
        return {
            path for path in above if depth in (0, path.count("/")) and paths.may_stand_for(pattern, path)
        }

    def contents(self, path: str) -> Iterator[tuple[str, str]]:
        """Each piece of the disk that may lie at or below the path, with where it then lies."""
        if self._disk.has_entry(path) and not self.has_left(path):
            yield path, path
        yield from self.arrived(path)

    def arrived(self, path: str) -> Iterator[tuple[str, str]]:
        """The part of `contents` that the line has put there."""
        yield from ((path, origin) for origin in self._arrived_at(path))
        if below := self._replay.arrivals_below.get(path):
            for arrival in self._between(below, self._last_departure(path)):
                is_there = (
                    arrival.event.can_work and self._last_departure(arrival.path) <= arrival.event.moment
                )
                if is_there and self._disk.has_entry(arrival.origin):
                    yield arrival.path, arrival.origin

    def _arrived_at(self, path: str) -> Iterator[str]:
        """What the line has put at just this path, alone or with a folder above it."""
        for above in paths.lineage(path) if self._replay.arrivals_at else ():
            if arrivals := self._replay.arrivals_at.get(above):
                for arrival in self._between(arrivals, self._last_departure(path)):
                    origin = paths.rebase(path, above, arrival.origin)
                    if arrival.event.can_work and self._disk.has_entry(origin):
                        yield origin

    def has_left(self, path: str) -> bool:
        """Whether what is on the disk there is sure to be gone."""
        return self.is_absent(path) or self._last_departure(path) != _START

    def is_absent(self, path: str) -> bool:
        """Whether the command runs only where a test has found no file there, as after `[ -f .env ] ||`."""
        absent = self.call.absent
        return bool(absent) and path in map(self._disk.resolved, absent) and not self._disk.is_folder(path)

    def may_have_left(self, path: str, since: Moment = _START) -> bool:
        for above in paths.lineage(path):
            moments = self._replay.disturbances.get(above, ())
            if bisect_right(moments, since) < bisect_left(moments, self.moment):
                return True
        return False

    def is_kept_elsewhere(self, origin: str, doomed: Container[str]) -> bool:
        """Whether a file's content is sure to be somewhere that is not among the doomed paths."""
        if origin not in doomed and not self.may_have_left(origin):
            return True
        if not self._replay.arrivals_from:
            return False
        copies = (
            (arrival.event, paths.rebase(origin, above, arrival.path))
            for above in paths.lineage(origin)
            for arrival in self._between(self._replay.arrivals_from.get(above, ()), _START)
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
        if self._disk.is_folder(path) and not self.has_left(path):
            return True
        return any(map(self._disk.is_folder, self._arrived_at(path)))

    def was_written(self, path: str) -> bool:
        """Whether the line has put new text there."""
        return marks.FRESH in path or self._replay.made.get(path, self.moment) < self.moment

    def was_made(self, path: str) -> bool:
        return self.was_written(path) or self.is_folder(path)

    def _has_happened(self, event: Event) -> bool:
        index = event.moment.call
        has_worked = event.can_work or index in self.call.after
        return event.is_exact and has_worked and has_run(self._replay.calls, index, self.moment.call)

    def _last_departure(self, path: str) -> Moment:
        """When all at the path was last sure to be taken away."""
        departures, last = self._replay.departures, _START
        for above in paths.lineage(path) if departures else ():
            for event in reversed(departures.get(above, [])[-_MOST_DEPARTURES_TRIED:]):
                if last < event.moment < self.moment and self._has_happened(event):
                    last = event.moment
        return last

    def _between(self, arrivals: Sequence[Arrival], since: Moment) -> Iterator[Arrival]:
        """Those from then until now, newest first."""
        start, end = (
            bisect_left(arrivals, at, key=attrgetter("event.moment")) for at in (since, self.moment)
        )
        return (arrivals[at] for at in reversed(range(start, end)))
