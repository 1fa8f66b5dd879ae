"""The state of a repository by the time that a command runs, after the line's earlier git commands."""

import os
from collections.abc import Sequence

from propcache import cached_property

from shellguard.analysis.calls import Call
from shellguard.impact.git.playback import Playback, subcommand
from shellguard.impact.git.steps import Branches, StashEntry, Steps, Work
from shellguard.workspace import Workspace
from shellguard.workspace.repository import Changes, Repository
from shellguard.workspace.scope import Scope

_REDIRECTING = ("^--git-dir", "^--work-tree", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def is_redirected(call: Call) -> bool:
    """Whether git works on another repository than the one around the command's folder."""
    if "git submodule foreach" in call.via:
        return True
    return any(name in call.invocation.options or name in call.assignments for name in _REDIRECTING)


def repository_of(workspace: Workspace, call: Call) -> Repository | None:
    """The repository that a git command works on, if the disk shows which that is."""
    if is_redirected(call) or call.host != "here" or not workspace.is_folder(call.cwd):
        return None
    return workspace.repository(call.cwd)


class GitReplay:
    """One repository, and the line's commands on it at `indexes`. Questions may raise GitUnreadable.

    Each is about the moment before the call at `index`.
    """

    def __init__(
        self, workspace: Workspace, repository: Repository, calls: Sequence[Call], indexes: Sequence[int]
    ) -> None:
        self._repository = repository
        steps = Steps(workspace.disk, repository)
        self._work = Playback(calls, indexes, steps.on_work)
        self._branches = Playback(calls, indexes, steps.on_branches)
        self._uses_stash = any(subcommand(calls[index]).startswith("stash") for index in indexes)

    def changes(self, index: int, scope: Scope) -> Changes:
        if work := self._replayed(index):
            return work.changes.among(self._repository.select(scope, work.changes.files))
        return self._repository.changes(scope)

    def edited(self, index: int, files: Sequence[str]) -> list[str]:
        """Which of these files have uncommitted changes."""
        work = self._replayed(index)
        changes = work.changes if work else self._repository.changes(self._around(files))
        return [file for file in files if file in changes]

    def saved(self, index: int, files: Sequence[str]) -> set[str]:
        """Which of these files git holds just as they are."""
        watched = self._repository.index(self._around(files)).watched
        work = self._replayed(index)
        held = [file for file in files if file in watched or (work and file in work.stowed)]
        return set(held).difference(self.edited(index, held) if held else ())

    def not_taken_in(self, index: int, files: Sequence[str]) -> list[str]:
        """Which of these untracked files the line has not given to git by then."""
        work = self._replayed(index) if files else None
        return [file for file in files if not (work and (file in work.changes.staged or file in work.stowed))]

    def stashes(self, index: int) -> tuple[StashEntry, ...]:
        work = self._replayed(index)
        return work.stashes if work else self._first_stashes

    def branches(self, index: int) -> Branches:
        return self._branches.before(index, Branches(self._repository.branch))

    def _around(self, files: Sequence[str]) -> Scope:
        return self._repository.around(files[0] if len(files) == 1 else os.path.commonpath(files))

    def _replayed(self, index: int) -> Work | None:
        """None while the line has changed nothing, so that git can be asked about fewer files."""
        if not self._work.has_steps_before(index):
            return None
        start = Work(self._repository.changes(self._repository.everything), self._first_stashes)
        return self._work.before(index, start)

    @cached_property
    def _first_stashes(self) -> tuple[StashEntry, ...]:
        return tuple(map(StashEntry, self._repository.stashes)) if self._uses_stash else ()
