"""What each line took: the saved versions that it turned out to destroy."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from shellguard.undo import git, items
from shellguard.undo.git import Git
from shellguard.undo.items import Item, Kind
from shellguard.undo.selection import WRITE_AHEAD_LOG
from shellguard.undo.snapshots import record_losses
from shellguard.undo.store import Entry, State, Store, StoreError
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable

# Where nobody saw a line end, what was written more than this long after its start is someone else's.
_USUAL_RUN_SECONDS = 60


class Loss(NamedTuple):
    """An entry, with what its line took."""

    entry: Entry
    items: list[Item]

    def is_about(self, folder: str, *, with_all_below: bool) -> bool:
        places = (self.entry.cwd, *(item.path.rpartition("/")[0] for item in self.items))
        return any(paths.is_within(place, folder) if with_all_below else place == folder for place in places)


def drop_intact(store: Store, entry: Entry, environment: Mapping[str, str]) -> list[Item]:
    """The entry's line has just ended. Drops the copies of what is still intact, and returns what it took."""
    saved = store.items(entry)
    taken = _taken(saved, environment)
    kept = {item[:3] for item in taken}
    with store.writing():
        store.remove_items(entry, (item for item in saved if item[:3] not in kept))
        store.update_items(entry, (item for item in taken if item.after))
    return taken


def drop_stashed(store: Store, entry: Entry, repository: Git) -> None:
    """What `git stash` takes from the work tree is not destroyed."""
    unnamed = [item for item in store.items(entry) if not item.damage and item.kind != Kind.COMMIT]
    with suppress(GitUnreadable):
        if stashed := unnamed and repository.stashed(unnamed):
            with store.writing():
                store.remove_items(entry, stashed)


def _taken(saved: list[Item], environment: Mapping[str, str]) -> list[Item]:
    """Each with what is now in its place."""
    files = [item for item in saved if not item.is_in_git]
    now = {item.path: items.status_of(item.path) for item in files}
    gone = {item.path for item in files if not items.is_intact(item, now[item.path])}
    # A database and its log are of use only together.
    gone |= {path.removesuffix(WRITE_AHEAD_LOG) for path in gone if path.endswith(WRITE_AHEAD_LOG)}
    taken = [
        item._replace(after=items.size_and_time(now[item.path])) if now[item.path] else item
        for item in files
        if item.path in gone
    ]
    return taken + git.gone_from_git((item for item in saved if item.is_in_git), environment)


def losses(store: Store, environment: Mapping[str, str]) -> Iterator[Loss]:
    """Newest first. A line that took nothing is left out."""
    for snapshot in store.snapshots_in_use():
        with suppress(StoreError):  # on a full disk, all else can still be brought back
            record_losses(store, snapshot, store.items(snapshot), environment)
    later_versions: set[tuple[object, ...]] = set()
    later_paths: set[str] = set()
    for entry in store.entries():
        saved = store.items(entry)
        taken = saved
        if entry.state == State.OPEN:
            taken = [_as_left(entry, item, later_paths) for item in _taken(saved, environment)]
        # A version that a later line found in place was not this line's to take.
        taken = [item for item in taken if item.is_restored or _version(item) not in later_versions]
        if entry.state != State.UNDO:
            later_versions.update(_version(item) for item in saved if item.damage and not item.is_restored)
            later_paths.update(item.path for item in saved if not item.is_restored)
        if taken:
            yield Loss(entry, taken)


def _version(item: Item) -> tuple[object, ...]:
    return item.path, item.kind, item.name, item.digest, item.modified, item.inode


def _as_left(entry: Entry, item: Item, later_paths: set[str]) -> Item:
    """Guesses whether what is in the item's place is the work of a line that was not seen to end."""
    status = items.status_of(item.path)
    if status and (item.path in later_paths or status.st_mtime > entry.time + _USUAL_RUN_SECONDS):
        return item._replace(after="changed since")
    return item
