"""What each git command does to uncommitted work and stashes.

A step that is not sure to have worked saves nothing, but still puts work at risk.
"""

import os
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.impact.git.sequence import Step, subcommand
from shellguard.programs.invocation import Invocation
from shellguard.workspace import paths
from shellguard.workspace.disk import Disk
from shellguard.workspace.git_history import Stash
from shellguard.workspace.git_status import Changes
from shellguard.workspace.repository import Repository
from shellguard.workspace.scope import Scope

_PARTIAL = ("--patch", "--interactive", "--intent-to-add", "--dry-run", "--pathspec-from-file")


class StashEntry(Struct, frozen=True):
    existing: Stash | None = None  # None: the line makes it
    files: frozenset[str] = frozenset()
    is_applied: bool = False


class Work(Struct, frozen=True):
    changes: Changes
    stashes: tuple[StashEntry, ...]
    saved: frozenset[str] = frozenset()  # the line has committed or stashed all that these hold


def scope_of(disk: Disk, repository: Repository, call: Call, words: Sequence[str]) -> Scope:
    """An unknown name may be any, so it widens the scope to all."""
    folder = disk.resolved(call.cwd)
    if not paths.is_within(folder, repository.root):  # as under --work-tree
        folder = repository.root
    if any(map(marks.has_opaque, words)) or "--pathspec-from-file" in call.invocation.options:
        return Scope(folder)
    relative = (word.removeprefix(f"{call.cwd}/") for word in words)
    any_depth = (word.replace(f"{marks.DESCEND}/", marks.STAR) or os.curdir for word in relative)
    return Scope(folder, tuple(map(marks.shown, any_depth)))


def stash_position(invocation: Invocation) -> int | None:
    """Which entry a stash command names; None if that cannot be told."""
    number = next(iter(invocation.operands), "0").removeprefix("stash@{").removesuffix("}")
    return int(number) if number.isdecimal() else None


class WorkSteps:
    def __init__(self, disk: Disk, repository: Repository) -> None:
        self._disk = disk
        self._repository = repository
        self.by_subcommand: dict[str, Callable[[Work, Step], Work]] = {
            "add": self._add,
            "commit": self._commit,
            **dict.fromkeys(("reset", "restore"), _unstage),
            **dict.fromkeys(("stash", "stash push", "stash save"), self._stash),
            **dict.fromkeys(("stash pop", "stash apply"), self._unstash),
            "stash drop": _drop,
        }

    def _add(self, work: Work, step: Step) -> Work:
        options = step.call.invocation.options
        if not (
            step.has_run and (step.call.invocation.operands or "--all" in options or "--update" in options)
        ):
            return work
        files = self._covered(work, step.call, untracked_too="--update" not in options)
        staged, unstaged = work.changes.staged | files, work.changes.unstaged - files
        return replace(work, changes=replace(work.changes, staged=staged, unstaged=unstaged))

    def _commit(self, work: Work, step: Step) -> Work:
        # A hook or a missing identity often fails a commit, so only `&&` vouches for one.
        if not step.has_succeeded:
            return work
        if step.call.invocation.operands or "--all" in step.call.invocation.options:
            return _saving(work, self._covered(work, step.call))
        return _saving(work, work.changes.staged - work.changes.unstaged)

    def _stash(self, work: Work, step: Step) -> Work:
        invocation = step.call.invocation
        options = invocation.options
        files = self._covered(work, step.call, "--include-untracked" in options or "--all" in options)
        if files or "--patch" in options or any(map(marks.has_opaque, invocation.operands)):
            work = replace(work, stashes=(StashEntry(files=files or work.changes.shown), *work.stashes))
        return _saving(work, files) if step.has_run and "--staged" not in options else work

    def _unstash(self, work: Work, step: Step) -> Work:
        position = stash_position(step.call.invocation)
        if position is None or position >= len(work.stashes):
            return work
        stashes = list(work.stashes)
        entry = stashes[position] = replace(stashes[position], is_applied=step.has_run)
        files = frozenset(self._repository.stashed_blobs(entry.existing)) if entry.existing else entry.files
        changes = replace(work.changes, unstaged=work.changes.unstaged | files)
        work = Work(changes, tuple(stashes), work.saved - files)
        return _drop(work, step) if subcommand(step.call) == "stash pop" else work

    def _covered(self, work: Work, call: Call, untracked_too: bool = False) -> frozenset[str]:
        """The uncommitted files that a command is sure to take."""
        words = () if subcommand(call) == "stash save" else call.invocation.operands
        if any(name in call.invocation.options for name in _PARTIAL) or any(map(marks.has_opaque, words)):
            return frozenset()
        scope = scope_of(self._disk, self._repository, call, words)
        files = self._repository.select(scope, work.changes.shown)
        if not untracked_too:
            return files
        return files | (self._repository.untracked(scope) - work.saved)


def _saving(work: Work, files: frozenset[str]) -> Work:
    changes = replace(
        work.changes, staged=work.changes.staged - files, unstaged=work.changes.unstaged - files
    )
    return replace(work, changes=changes, saved=work.saved | files)


def _unstage(work: Work, step: Step) -> Work:
    options = step.call.invocation.options
    if "--staged" in options or (subcommand(step.call) == "reset" and "--soft" not in options):
        return replace(
            work, changes=replace(work.changes, unstaged=work.changes.unstaged | work.changes.staged)
        )
    return work


def _drop(work: Work, step: Step) -> Work:
    position = stash_position(step.call.invocation)
    if not step.has_run or position is None:
        return work
    return replace(work, stashes=work.stashes[:position] + work.stashes[position + 1 :])
