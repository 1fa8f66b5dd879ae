"""Sorts the files that a command destroys by whether anything could bring them back."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from propcache import cached_property

from shellguard.impact import wording
from shellguard.impact.git.states import GitStates
from shellguard.workspace import paths, places
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.overlay import View

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

# After a walk that ran out of time the verdict is settled, and git is asked only to name a few files.
SAMPLE_AFTER_CUT_WALK = 100


class Stake:
    """Filled with `add`, and then questioned. Files go by their present paths on the disk."""

    def __init__(self, impact: "Impact", index: int, files: View) -> None:
        self._impact = impact
        self._index = index
        self._files = files
        self._protection = impact.workspace.protection
        self.walk = impact.walk(self._skips)
        self.unseen = ""  # why there may be more than was found
        self._sizes: dict[str, int] = {}
        self._doomed: set[str] = set()  # where those files are when the command runs
        self._tops: dict[str, str] = {}  # what each file was added with
        self._updated: set[str] = set()
        self._histories: list[str] = []  # .git folders
        self._roots: list[str] = []  # what is left to walk
        self._has_uncounted = False

    def add(self, place: str, origin: str) -> None:
        """Count what is at or below `origin` on the disk, and at `place` when the command runs."""
        for file in self._files_in(origin):
            if place != origin or not self._files.has_left(file):
                self._tops[file] = origin
                self._add_file(paths.rebase(file, origin, place), file)

    def _files_in(self, path: str) -> Iterator[str]:
        """Those that are neither regenerable nor git's own."""
        self._roots.append(path)
        while self._roots:
            yield from self.walk.files(self._roots.pop())

    def _add_file(self, place: str, origin: str) -> None:
        with suppress(OSError):
            status = os.lstat(origin)
            # A link, a socket, and the .git file of a submodule, hold nothing.
            if stat.S_ISREG(status.st_mode) and not origin.endswith("/.git"):
                self._sizes[origin] = status.st_size
                self._doomed.add(place)

    def add_updated(self, place: str, origin: str) -> None:
        """Count a file that gets a new version, which matters only if it is protected or has edits."""
        self._updated.add(origin)
        self._add_file(place, origin)

    def _skips(self, folder: str) -> bool:
        kinds = self._impact.kinds
        if folder.endswith("/.git"):
            self._histories.append(folder)
        elif kinds.starts_disposable(folder) and folder not in (kept := kinds.worth_keeping(folder)):
            self._roots += kept
        else:
            return False
        self._has_uncounted = True
        return True

    @property
    def may_take_only_copy(self) -> bool:
        """What was not seen is not taken as safe."""
        return not self.walk.complete or bool(self.unseen or self.only_copies)

    @cached_property
    def _unspared(self) -> list[str]:
        files = list(self._sizes) if self.walk.complete else list(self._sizes)[:SAMPLE_AFTER_CUT_WALK]
        return sorted(file for file in files if not self._files.is_kept_elsewhere(file, self._doomed))

    @cached_property
    def protected(self) -> list[str]:
        if not self._sizes:
            return []
        named = [file for file in self._unspared if places.is_protected(file)]
        by_user = filter(self._protection.is_chosen, self._unspared)
        return self._not_backed_up(sorted({*self._not_in_git(named), *by_user}))

    @cached_property
    def edits(self) -> list[str]:
        """Tracked files with uncommitted changes."""
        return self._not_backed_up(self._ask_git(GitStates.edited, self._unspared)) if self._sizes else []

    @cached_property
    def only_copies(self) -> list[str]:
        """The dearest first."""
        # This comes first: where it finds nothing tracked, git need not be asked about edits.
        unsaved = self._not_in_git(list(filter(self._is_worth_keeping, self._unspared)))
        histories = filter(self._is_only_history, self._histories)
        return list(dict.fromkeys([*self.protected, *self.edits, *histories, *self._not_backed_up(unsaved)]))

    def _is_worth_keeping(self, file: str) -> bool:
        return not (
            file in self._updated or places.is_junk(file) or self._impact.kinds.is_disposable_to_user(file)
        )

    def _not_backed_up(self, files: list[str]) -> list[str]:
        return [file for file in files if not self._impact.backups.hold(file, self._tops.get(file, file))]

    def _not_in_git(self, files: list[str]) -> list[str]:
        saved = set(self._ask_git(GitStates.saved, files))
        return [file for file in files if file not in saved]

    def _ask_git(
        self, question: Callable[[GitStates, int, list[str]], Iterable[str]], files: list[str]
    ) -> list[str]:
        """Those of the files that their own repository names in its answer."""
        groups = defaultdict(list)
        for file in files:
            if repository := self._impact.workspace.repository(os.path.dirname(file)):
                groups[repository].append(file)
        named: list[str] = []
        for repository, group in groups.items():
            with suppress(GitUnreadable):
                named += question(self._impact.git(repository), self._index, group)
        return named

    def _is_only_history(self, git_folder: str) -> bool:
        repository = self._impact.workspace.repository(os.path.dirname(git_folder))
        with suppress(GitUnreadable):
            if repository and self._impact.disk.is_real_folder(git_folder):
                return repository.has_unpushed_history()
        return True

    def describe(self, verb: str) -> str:
        """Such as "deletes 214 files, 38 MB; 3 exist nowhere else: data/results.csv, …"."""
        clauses = []
        if self._sizes:
            at_least = "at least " if self._has_uncounted or not self.walk.complete else ""
            files = wording.counted(len(self._sizes), "file")
            clauses.append(f"{verb} {at_least}{files}, {wording.size(sum(self._sizes.values()))}")
        workspace = self._impact.workspace
        if only_files := [path for path in self.only_copies if path not in self._histories]:
            at_least = "" if self.walk.complete else "at least "
            number = wording.counted(len(only_files), "exists", "exist")
            clauses.append(f"{at_least}{number} nowhere else: {wording.file_names(workspace, only_files)}")
        if histories := [path for path in self.only_copies if path in self._histories]:
            clauses.append(f"the history in {wording.file_names(workspace, histories)} is not all pushed")
        if not self.only_copies and not self.walk.complete:
            clauses.append("not all of it could be looked at")
        return "; ".join(filter(None, [*clauses, self.unseen]))
