"""The state of a repository by the time that a command runs, after the line's earlier git commands."""

import os
from collections.abc import Sequence

from propcache import cached_property

from shellguard.analysis.calls import Call
from shellguard.impact.git.ref_steps import Refs, RefSteps
from shellguard.impact.git.sequence import StepSequence, subcommand
from shellguard.impact.git.work_steps import StashEntry, Work, WorkSteps
from shellguard.workspace.disk import Disk
from shellguard.workspace.git_status import Changes
from shellguard.workspace.repository import Repository
from shellguard.workspace.scope import Scope


class GitStates:
    """One repository, and the line's commands on it at `indexes`. Questions may raise GitUnreadable.

    Each is about the moment before the call at `index`.
    """

    def __init__(
        self, disk: Disk, repository: Repository, calls: Sequence[Call], indexes: Sequence[int]
    ) -> None:
        self._repository = repository
        self._work = StepSequence(calls, indexes, WorkSteps(disk, repository).by_subcommand)
        self._refs = StepSequence(calls, indexes, RefSteps(disk).by_subcommand)
        self._uses_stash = any(subcommand(calls[index]).startswith("stash") for index in indexes)

    def changes(self, index: int, scope: Scope) -> Changes:
        if work := self._work_before(index):
            return work.changes.among(self._repository.select(scope, work.changes.files))
        return self._repository.changes(scope)

    def edited(self, index: int, files: Sequence[str]) -> list[str]:
        """Which of these files have uncommitted changes."""
        if len(files) == 1 and self._is_plainly_saved(index, files[0]) is not None:
            return []
        work = self._work_before(index)
        changed = (work.changes if work else self._repository.changes(self._around(files))).files
        return [file for file in files if file in changed]

    def saved(self, index: int, files: Sequence[str]) -> set[str]:
        """Which of these files git holds just as they are."""
        if len(files) == 1 and (is_saved := self._is_plainly_saved(index, files[0])) is not None:
            return set(files) if is_saved else set()
        tracked = self._repository.tracked(self._around(files))
        work = self._work_before(index)
        held = [file for file in files if file in tracked or (work and file in work.saved)]
        return set(held).difference(self.edited(index, held) if held else ())

    def _is_plainly_saved(self, index: int, file: str) -> bool | None:
        """True for a file that is as committed, False for an untracked one, and None if git must compare."""
        if self._work.has_steps_before(index):
            return None
        if self._repository.is_plainly_untracked(file):
            return False
        return self._repository.is_plainly_committed(file) or None

    def added(self, index: int) -> frozenset[str]:
        """Files that the line has given to git by then, which may have been untracked."""
        work = self._work_before(index)
        return work.changes.staged | work.saved if work else frozenset()

    def stashes(self, index: int) -> tuple[StashEntry, ...]:
        work = self._work_before(index)
        return work.stashes if work else self._first_stashes

    def refs(self, index: int) -> Refs:
        history = self._repository.history
        return self._refs.before(index, Refs(history, history.branch))

    def _around(self, files: Sequence[str]) -> Scope:
        return self._repository.around(files[0] if len(files) == 1 else os.path.commonpath(files))

    def _work_before(self, index: int) -> Work | None:
        """None while the line has changed nothing, so that git can be asked about fewer files."""
        if not self._work.has_steps_before(index):
            return None
        start = Work(self._repository.changes(self._repository.everything), self._first_stashes)
        return self._work.before(index, start)

    @cached_property
    def _first_stashes(self) -> tuple[StashEntry, ...]:
        return tuple(map(StashEntry, self._repository.history.stashes)) if self._uses_stash else ()
