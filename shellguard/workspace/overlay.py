"""The files as a line's earlier commands leave them: a log of changes, laid over the disk.

`Overlay` takes the changes in order. A `View` answers for one point in the line, and is told which of the
changes are certain by then. An uncertain change adds a possibility and takes none away.
"""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from shellguard import marks
from shellguard.errors import TooLarge
from shellguard.workspace import paths
from shellguard.workspace.disk import Disk
from shellguard.workspace.walk import Walk

MOST_MATCHES = 2000  # of one wildcard; each is then judged on its own
MOST_CHANGES = 100_000  # folders that are copied into each other double what has to be followed
_MOST_REMOVALS_TRIED = 16  # of one path; an older one counts as uncertain
_MOST_LINKS_FOLLOWED = 40  # for one path, as in Linux
_NEVER = -1


class Cause(Struct, frozen=True, gc=False):
    """The command behind a change. The default stands for what happened before the line."""

    call: int = -1
    always_runs: bool = True  # exactly once, whichever way the line goes
    can_work: bool = True  # nothing on the disk stands in its way
    is_exact: bool = True  # False: even when it succeeds, it may leave some files out


class Kind(Enum):
    REMOVAL = auto()
    FOLDER = auto()
    LINK = auto()  # the value is where it leads
    FROM_DISK = auto()  # copied or moved here; the value is where that file or folder is on the disk now
    TEXT = auto()  # the value is the file's new content
    ADDITION = auto()  # the value is appended


class Change(Struct, frozen=True, gc=False):
    time: int
    kind: Kind
    path: str
    value: str
    cause: Cause


class Version(NamedTuple):
    """One thing that a file may hold: the content of a file on the disk, if any, and then some text."""

    origin: str | None
    text: str
    is_exact: bool


_Index = dict[str, list[Change]]  # each list is in the order of the line
_time, _value = attrgetter("time"), attrgetter("value")
_WRITES = (Kind.TEXT, Kind.ADDITION)
_BEFORE_THE_LINE = Cause()


class Overlay:
    """Paths are absolute, with their links resolved. They may hold marks."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.time = 0
        self.removals: _Index = defaultdict(list)
        self.texts: _Index = defaultdict(list)
        self.additions: _Index = defaultdict(list)
        self.inexact_writes: _Index = defaultdict(list)  # texts and additions that may not happen just once
        self.entries: _Index = defaultdict(list)  # folders, links, copies and moves
        self.below: _Index = defaultdict(list)  # texts, additions and entries, under each folder above them
        self.copies: _Index = defaultdict(list)  # copies and moves, by their origin
        self._listed_files: set[str] = set()  # with a write in `below` that no removal has followed
        self.has_links = False
        self.has_trees = False  # something other than a plain file was copied or moved: it may hold a link

    def add(self, kind: Kind, path: str, value: str, cause: Cause) -> None:
        if self.time >= MOST_CHANGES:
            raise TooLarge(f"It would make more than the limit of {MOST_CHANGES:,} changes to files.")
        change = Change(self.time, kind, path, value, cause)
        self.time += 1
        if kind is Kind.REMOVAL:
            self.removals[path].append(change)
            self._listed_files.clear()
            return
        if kind in _WRITES:
            (self.texts if kind is Kind.TEXT else self.additions)[path].append(change)
            if not (cause.always_runs and cause.is_exact):
                self.inexact_writes[path].append(change)
            if path in self._listed_files and not marks.has_mark(value):
                return  # it tells the folders above nothing new, and each read of one would go through it
            self._listed_files.add(path)
        else:
            self.entries[path].append(change)
        for folder in paths.lineage(path)[1:]:
            self.below[folder].append(change)
        if kind is Kind.FROM_DISK:
            self.copies[value].append(change)
            self.has_trees |= self.disk.is_link(value) or not self.disk.is_file(value)
        self.has_links |= kind is Kind.LINK

    def transfer(
        self, view: "View", source: str, landing: str, cause: Cause, replaces: bool, moves: bool
    ) -> None:
        """Puts all that the view shows at or below the source at the landing."""
        carried = list(view.carried(source))
        if replaces:
            self.add(Kind.REMOVAL, landing, "", cause)
        if moves:
            self.add(Kind.REMOVAL, source, "", cause)
        for change in carried:
            always_runs = cause.always_runs and change.cause.always_runs
            is_exact = cause.is_exact and change.cause.is_exact
            inherited = Cause(cause.call, always_runs, cause.can_work, is_exact)
            self.add(change.kind, paths.rebase(change.path, source, landing), change.value, inherited)


class View:
    """The files before the change at `time`. `absent` are paths at which a test has just found no file."""

    def __init__(
        self, overlay: Overlay, time: int, is_certain: Callable[[Cause], bool], absent: Collection[str] = ()
    ) -> None:
        self._overlay = overlay
        self._time = time
        self._is_certain = is_certain
        self._absent = absent
        self.disk = overlay.disk

    def resolve(self, path: str) -> list[str]:
        """Where the path may lead once every link in it is followed."""
        on_disk, overlay = self.disk.resolved(path), self._overlay
        may_have_lost_link = on_disk != path and (overlay.removals or overlay.copies)
        if not (self._time and (overlay.has_links or overlay.has_trees or may_have_lost_link)):
            return [on_disk]
        return self._follow(path, iter(range(_MOST_LINKS_FOLLOWED)))

    def _follow(self, path: str, allowance: Iterator[int]) -> list[str]:
        reached = ["/"]
        for name in filter(None, path.split("/")):
            steps = [paths.normalise(f"{folder}/{name}") for folder in reached]
            reached = []
            for step in steps:
                for link in self._links(step):
                    if link and next(allowance, None) is not None:
                        reached += self._follow(os.path.join(os.path.dirname(step), link), allowance)
                    else:
                        reached.append(step)
            reached = list(dict.fromkeys(reached))
        return reached

    def _links(self, path: str) -> list[str]:
        """Where a link at the path may lead. An empty string stands for there being no link."""
        found = []
        for entry in self._entries(path):
            if entry.kind is Kind.LINK:
                found += [entry.value] if self._is_certain(entry.cause) else [entry.value, ""]
            elif entry.kind is Kind.FOLDER or self.disk.has_entry(entry.value):
                found.append(self.disk.read_link(entry.value))
        return list(dict.fromkeys(found)) or [""]

    def is_link(self, path: str) -> bool:
        return any(self._links(path))

    def is_folder(self, path: str) -> bool:
        return any(map(self.is_real_folder, self.resolve(path)))

    def is_real_folder(self, path: str) -> bool:
        return any(
            entry.kind is Kind.FOLDER
            or (entry.kind is Kind.FROM_DISK and self.disk.is_real_folder(entry.value))
            for entry in self._entries(path)
        )

    def exists(self, path: str) -> bool:
        entries = self._entries(path)
        return self.was_touched(path) or any(
            entry.kind is not Kind.FROM_DISK or self.disk.has_entry(entry.value) for entry in entries
        )

    def files_at(self, path: str) -> list[str]:
        """The files and links on the disk that may be at just this path."""
        origins = (entry.value for entry in self._entries(path) if entry.kind is Kind.FROM_DISK)
        return [
            origin
            for origin in origins
            if self.disk.has_entry(origin) and not self.disk.is_real_folder(origin)
        ]

    def was_touched(self, path: str) -> bool:
        """Whether the line has written to the file, if only to make it."""
        return any(self._writes(path))

    def is_changed(self, path: str) -> bool:
        return self.was_touched(path) or any(
            entry.time != _NEVER for entry in self._entries(path) if entry.kind is Kind.FROM_DISK
        )

    def has_new_text(self, path: str) -> bool:
        writes = self._writes(path)
        return marks.FRESH in path or any(write.value.strip() and write.cause.call >= 0 for write in writes)

    def _writes(self, path: str) -> Iterator[Change]:
        since = self._removed_at(path)
        yield from self._since(self._overlay.texts.get(path, ()), since)
        yield from self._since(self._overlay.additions.get(path, ()), since)

    def versions(self, path: str) -> list[Version]:
        """What the file may hold, the latest first. Where nothing is known, that is the file on the disk."""
        since, found = self._removed_at(path), []
        inexact = next(self._since(self._overlay.inexact_writes.get(path, ()), since), None)
        exact_from = inexact.time + 1 if inexact else _NEVER
        for write in self._since(self._overlay.texts.get(path, ()), since):
            text = write.value + self._appended(path, write.time)
            found.append(Version(None, text, write.time >= exact_from))
            if self._is_certain(write.cause):
                since = write.time
                break
        added, is_exact = self._appended(path, since), since >= exact_from
        from_disk = (entry for entry in self._entries(path) if entry.kind is Kind.FROM_DISK)
        later = [Version(entry.value, added, is_exact) for entry in from_disk if entry.time >= since]
        return list(dict.fromkeys(found + later)) or [Version(path, added, is_exact)]

    def _appended(self, path: str, since: int) -> str:
        if not (additions := self._overlay.additions.get(path)):
            return ""
        start, end = bisect_left(additions, since, key=_time), bisect_left(additions, self._time, key=_time)
        return "".join(map(_value, additions[start:end]))

    def contents(self, path: str) -> Iterator[tuple[str, str]]:
        """Each piece of the disk that may lie at or below the path: where it lies, and where it is now."""
        for entry in (*self._entries(path), *self.added_below(path)):
            if entry.kind is Kind.FROM_DISK and self.disk.has_entry(entry.value):
                yield entry.path, entry.value

    def added_below(self, folder: str) -> Iterator[Change]:
        """What the line has put below the folder and may still be there, the latest first."""
        if changes := self._overlay.below.get(folder):
            for change in self._since(changes, self._removed_at(folder)):
                if self._removed_at(change.path) < change.time:
                    yield change

    def carried(self, source: str) -> Iterator[Change]:
        """The changes that would make what is at or below the source out of nothing but the disk."""
        changes = [*self._entries(source), *self.added_below(source)]
        entries = {
            (change.kind, change.path, change.value): change
            for change in reversed(changes)
            if change.kind not in _WRITES
        }
        for entry in entries.values():
            yield replace(entry, cause=Cause(is_exact=entry.time == _NEVER or self._is_certain(entry.cause)))
        for path in filter(self.was_touched, dict.fromkeys([source, *(change.path for change in changes)])):
            versions = self.versions(path)
            texts = {(origin is None, text): is_exact for origin, text, is_exact in reversed(versions)}
            for (is_whole, text), is_exact in texts.items():
                cause = Cause(always_runs=is_exact, is_exact=len(versions) == 1)
                yield Change(_NEVER, Kind.TEXT if is_whole else Kind.ADDITION, path, text, cause)

    def select(self, pattern: str, walk: Walk) -> list[str]:
        """The paths that a marked path stands for. One without wildcards stands for itself."""
        if not marks.has_wildcard(pattern):
            return [pattern]
        found = list(islice(walk.select(pattern), MOST_MATCHES))
        walk.complete &= len(found) < MOST_MATCHES
        on_disk = (path for path in found if not self.has_left(path))
        return sorted({*on_disk, *self.select_added(pattern, walk)})

    def select_added(self, pattern: str, walk: Walk) -> Iterator[str]:
        """The part of `select` that the line has put there."""
        base = paths.split_at_marks(pattern)[0]
        for change in (*self._entries(base), *self.added_below(base)):
            if change.time == _NEVER:
                continue
            yield from (path for path in paths.lineage(change.path) if paths.is_match(pattern, path))
            if change.kind is Kind.FROM_DISK and (rest := paths.rest_below(pattern, change.path)):
                inside = islice(walk.select(f"{change.value}/{rest}"), MOST_MATCHES)
                yield from (paths.rebase(path, change.value, change.path) for path in inside)

    def has_left(self, path: str) -> bool:
        """Whether what is on the disk there is sure to be gone."""
        return self.is_absent(path) or self._removed_at(path) != _NEVER

    def is_absent(self, path: str) -> bool:
        """Whether the command runs only where a test has found no file there, as after `[ -f .env ] ||`."""
        return path in map(self.disk.resolved, self._absent) and not self.disk.is_folder(path)

    def may_have_left(self, path: str, since: int = _NEVER) -> bool:
        removals = self._overlay.removals
        above = paths.lineage(path) if removals else ()
        return any(any(self._since(removals.get(folder, ()), since)) for folder in above)

    def is_kept_elsewhere(self, origin: str, lost: Container[str]) -> bool:
        """Whether a file's content is sure to be somewhere that is not among the `lost` paths."""
        if origin not in lost and not self.may_have_left(origin):
            return True
        for above in paths.lineage(origin) if self._overlay.copies else ():
            for entry in self._since(self._overlay.copies.get(above, ()), _NEVER):
                copy = paths.rebase(origin, above, entry.path)
                is_there = self._is_certain(entry.cause) and not self.may_have_left(copy, entry.time)
                if is_there and copy not in lost:
                    return True
        return False

    def _entries(self, path: str) -> Iterator[Change]:
        """What may be at just this path. What the disk has there counts as a copy of itself."""
        since, entries = self._removed_at(path), self._overlay.entries
        if entries:
            yield from self._since(entries.get(path, ()), since)
        for folder in paths.lineage(path)[1:] if self._overlay.has_trees else ():
            for entry in self._since(entries[folder], since) if folder in entries else ():
                if entry.kind is Kind.FROM_DISK:
                    yield replace(entry, path=path, value=paths.rebase(path, folder, entry.value))
        if since == _NEVER and not (self._absent and self.is_absent(path)):
            yield Change(_NEVER, Kind.FROM_DISK, path, path, _BEFORE_THE_LINE)

    def _removed_at(self, path: str) -> int:
        """When all at the path was last sure to be taken away."""
        removals, last = self._overlay.removals, _NEVER
        for above in filter(removals.__contains__, paths.lineage(path)) if removals else ():
            recent = islice(self._since(removals[above], last), _MOST_REMOVALS_TRIED)
            last = next((removal.time for removal in recent if self._is_certain(removal.cause)), last)
        return last

    def _since(self, changes: Sequence[Change], time: int) -> Iterator[Change]:
        """Those from then until now, the latest first."""
        start, end = bisect_left(changes, time, key=_time), bisect_left(changes, self._time, key=_time)
        return map(changes.__getitem__, reversed(range(start, end)))
