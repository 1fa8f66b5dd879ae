"""What a session has made, and whether a command would destroy anything else."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec import Struct

from shellguard.impact.impact import Impact
from shellguard.impact.losses import Damage
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.git_status import blob_id
from shellguard.workspace.repository import Repository
from shellguard.workspace.stamps import Stamp

OWN_SECONDS = 30 * 60
NO_FILE = ""
_LARGEST_HASHED = 1 << 20
_SHA1_DIGITS = 40


def stamp_of(path: str) -> Stamp | None:
    """None unless it is a regular file."""
    with suppress(OSError):
        if stat.S_ISREG((status := os.lstat(path)).st_mode):
            return Stamp(status.st_ctime_ns, status.st_ino, status.st_size)
    return None


def content_id(path: str, stamp: Stamp) -> str | None:
    return blob_id(path, _SHA1_DIGITS) if stamp.size <= _LARGEST_HASHED else None


class Origin(Struct, frozen=True):
    """What a file was made from."""

    # What it held before each of the session's writes, with when that was: git's id for it, or NO_FILE.
    earlier: Mapping[str, float]
    sources: Mapping[str, Stamp] = {}  # the files whose content may have gone into it
    copy_of: str = ""  # one of those, if it is an exact copy

    @property
    def recent(self) -> set[str]:
        return {content for content, when in self.earlier.items() if time.time() - when < OWN_SECONDS}


class OwnFile(Struct, frozen=True):
    """A file as the session's last write left it."""

    stamp: Stamp
    content: str | None
    origin: Origin

    def is_intact(self, path: str) -> bool:
        """The same content counts, as after `git stash` and `git stash pop`."""
        stamp = stamp_of(path)
        return stamp == self.stamp or bool(stamp and self.content and content_id(path, stamp) == self.content)


class OwnWork(Struct, frozen=True):
    files: Mapping[str, OwnFile] = {}
    commits: Mapping[str, float] = {}  # that hold nothing but own files, with when each was made


class Ownership:
    """Sorts what a line destroys by whose it is. Whatever is in doubt is the person's."""

    def __init__(self, impact: Impact, own: OwnWork) -> None:
        self._impact, self._own = impact, own
        self._doomed = {loss.path for loss in impact.losses.files}
        self._copies = {file.origin.copy_of: path for path, file in own.files.items()}

    def takes_only_own(self, index: int) -> bool:
        """Whether all that the call destroys is own work, or has a copy that the session made."""
        stake = self._impact.stake(index)
        if stake.unseen or not stake.walk.complete or self._not_own(stake.only_copies):
            return False
        try:
            return not any(self._foreign_in_git(index))
        except GitUnreadable:
            return False

    def persons_files(self, index: int) -> list[str]:
        """The person's only copies that the call deletes or replaces."""
        destroying = (Damage.UNLINKED, Damage.OVERWRITTEN, Damage.SHREDDED)
        return self._not_own(self._impact.stake(index, destroying).only_copies)

    def _not_own(self, files: list[str]) -> list[str]:
        is_chosen = self._impact.workspace.protection.is_chosen
        own = self._own_among([file for file in files if not is_chosen(file)])
        return [
            file for file in files if not (file in own or self._has_copy(file) or self._is_own_history(file))
        ]

    def _own_among(self, files: list[str]) -> set[str]:
        written = self._written_by_session(files)
        sources = {file: self._own.files[file].origin.sources for file in written}
        gone = {
            source
            for each in sources.values()
            for source, stamp in each.items()
            if not self._stays(source, stamp)
        }
        gone -= self._written_by_session(list(gone))
        return {file for file in written if gone.isdisjoint(sources[file])}

    def _written_by_session(self, files: list[str]) -> set[str]:
        """Those that hold nothing but what the session wrote, and what is committed."""
        records = ((file, self._own.files.get(file)) for file in files)
        earlier = {
            file: record.origin.recent for file, record in records if record and record.is_intact(file)
        }
        new = {file for file, contents in earlier.items() if NO_FILE in contents}
        return new | {file for file in earlier.keys() - new if self._committed(file) in earlier[file]}

    def _committed(self, file: str) -> str | None:
        repository = self._impact.workspace.repository(os.path.dirname(file))
        with suppress(GitUnreadable):
            if repository and "\n" not in file:
                return repository.history.resolve(f"HEAD:{os.path.relpath(file, repository.root)}")
        return None

    def _stays(self, file: str, stamp: Stamp) -> bool:
        return stamp_of(file) == stamp and self._doomed.isdisjoint(paths.lineage(file))

    def _has_copy(self, file: str) -> bool:
        if file not in self._copies:
            return False
        copy = self._own.files[self._copies[file]]
        return stamp_of(file) == copy.origin.sources[file] and self._stays(self._copies[file], copy.stamp)

    def _is_own_history(self, path: str) -> bool:
        repository = (
            self._impact.workspace.repository(os.path.dirname(path)) if path.endswith("/.git") else None
        )
        with suppress(GitUnreadable):
            if repository:
                stashes = [stash.commit for stash in repository.history.stashes]
                return self._are_own_commits(repository, stashes, (), "--all", "--not", "--remotes", "--not")
        return False

    def _foreign_in_git(self, index: int) -> Iterator[bool]:
        discards = self._impact.git_assessment.discards(index)
        yield discards.is_partial or discards.drops_new_commits
        for loss in self._impact.losses.git:
            if loss.call == index:
                yield bool(self._not_own(list(loss.staged)))
                repository = self._impact.workspace.repository(loss.repository)
                if loss.commits and repository:
                    going = {name for name, _ in loss.commits} | {"refs/stash"}
                    kept = [tip for name, tip in repository.history.refs.items() if name not in going]
                    yield not self._are_own_commits(repository, [tip for _, tip in loss.commits], kept)

    def _are_own_commits(
        self, repository: Repository, tips: list[str], but: Iterable[str], *options: str
    ) -> bool:
        made = (
            self._own.commits.get(commit.id, 0) for commit in repository.history.commits(tips, but, *options)
        )
        return all(time.time() - when < OWN_SECONDS for when in made)
