"""The state of a repository by the time that a command runs, after the line's earlier git commands."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.policy.losses.order import has_run
from shellguard.programs.invocation import Invocation
from shellguard.workspace import Workspace
from shellguard.workspace.repository import Repository, Scope, Stash

_REDIRECTING = ("^--git-dir", "^--work-tree", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Work(Struct):
    """Files by the kind of uncommitted content that they have."""

    staged: frozenset[str]
    unstaged: frozenset[str]
    conflicted: frozenset[str] = frozenset()
    stowed: frozenset[str] = frozenset()  # the line has committed or stashed all that they hold

    @property
    def uncommitted(self) -> frozenset[str]:
        return self.staged | self.unstaged | self.conflicted


class StashEntry(Struct):
    existing: Stash | None = None  # None: the line makes it
    files: frozenset[str] = frozenset()
    is_applied: bool = False


def is_redirected(call: Call) -> bool:
    """Whether git works on another repository than the one around the command's folder."""
    if "git submodule foreach" in call.via:
        return True
    return any(name in call.invocation.options or name in call.assignments for name in _REDIRECTING)


def repository_of(workspace: Workspace, call: Call) -> Repository | None:
    """The repository that a git command works on, if the disk shows which that is."""
    if is_redirected(call) or call.host != "here" or not os.path.isdir(call.cwd):
        return None
    return workspace.repository(call.cwd)


def scope_of(call: Call, pathspecs: Sequence[str]) -> Scope:
    """An unknown name may be any, so it widens the scope to all."""
    if any(map(marks.has_opaque, pathspecs)) or "--pathspec-from-file" in call.invocation.options:
        return Scope(call.cwd)
    any_depth = (spec.replace(f"{marks.DESCEND}/", marks.STAR) for spec in pathspecs if spec)
    return Scope(call.cwd, tuple(map(marks.shown, any_depth)))


def stash_position(invocation: Invocation) -> int | None:
    """Which entry a stash command names; None if that cannot be told."""
    number = next(iter(invocation.operands), "0").removeprefix("stash@{").removesuffix("}")
    return int(number) if number.isdecimal() else None


class GitScene:
    """Its questions may raise GitUnreadable."""

    def __init__(
        self, workspace: Workspace, repository: Repository, calls: Sequence[Call], index: int
    ) -> None:
        self.repository = repository
        self._calls = calls
        self._index = index
        self._earlier = [
            (at, call)
            for at, call in enumerate(calls[:index])
            if call.invocation.program == "git" and repository_of(workspace, call) is repository
        ]

    def succeeded(self, *subcommands: str) -> list[Invocation]:
        """The earlier commands of these kinds that have worked."""
        return [
            call.invocation
            for at, call in self._earlier
            if _subcommand(call) in subcommands and has_run(self._calls, at, self._index)
        ]

    def work(self, scope: Scope) -> Work:
        if not self._steps:
            changes = self.repository.changes(scope)
            return Work(changes.staged, changes.unstaged, changes.conflicted)
        work = self._replayed.work
        if not (scope.pathspecs and work.uncommitted):
            return work
        files = _known_files(self.repository, scope)
        return Work(work.staged & files, work.unstaged & files, work.conflicted & files, work.stowed)

    def work_around(self, files: Sequence[str]) -> Work:
        """The state of at least these files."""
        return self.work(self.repository.around(os.path.commonpath(files)))

    def saved(self, files: Sequence[str]) -> frozenset[str]:
        """Which of these files git holds just as they are."""
        watched = self.repository.index(self.repository.around(os.path.commonpath(files))).watched
        if watched.isdisjoint(files) and not self._steps:
            return frozenset()
        work = self.work_around(files)
        return (watched | work.stowed) - work.uncommitted

    @property
    def taken_in(self) -> frozenset[str]:
        """Files that git holds by now, though they may be untracked on the disk."""
        return self._replayed.work.staged | self._replayed.work.stowed if self._steps else frozenset()

    @property
    def stashes(self) -> list[StashEntry]:
        return self._replayed.stashes

    @cached_property
    def _steps(self) -> list[tuple[int, Call]]:
        return [(at, call) for at, call in self._earlier if _subcommand(call) in _STEPS]

    @cached_property
    def _replayed(self) -> "_Playback":
        playback = _Playback(self.repository)
        for at, call in self._steps:
            # A hook or a missing identity often fails a commit, so only `&&` vouches for one.
            is_sure = has_run(self._calls, at, self._index)
            if _subcommand(call) == "commit":
                is_sure = at in self._calls[self._index].after
            _STEPS[_subcommand(call)](playback, call, is_sure)
        return playback


class _Playback:
    """A step that is not sure to have worked saves nothing, but still puts work at risk."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.stashes = [StashEntry(stash) for stash in repository.stashes]

    @cached_property
    def work(self) -> Work:
        changes = self._repository.changes(self._repository.everything)
        return Work(changes.staged, changes.unstaged, changes.conflicted)

    def add(self, call: Call, is_sure: bool) -> None:
        options, work = call.invocation.options, self.work
        is_whole = "--all" in options or "--update" in options
        if is_sure and (call.invocation.operands or is_whole):
            files = self._covered(call, untracked_too="--update" not in options)
            work.staged |= files
            work.unstaged -= files

    def commit(self, call: Call, is_sure: bool) -> None:
        if is_sure:
            takes_edits = call.invocation.operands or "--all" in call.invocation.options
            self._stow(self._covered(call) if takes_edits else self.work.staged - self.work.unstaged)

    def unstage(self, call: Call, _is_sure: bool) -> None:
        options = call.invocation.options
        if "--staged" in options or (_subcommand(call) == "reset" and "--soft" not in options):
            self.work.unstaged |= self.work.staged

    def stash(self, call: Call, is_sure: bool) -> None:
        options = call.invocation.options
        files = self._covered(call, untracked_too="--include-untracked" in options or "--all" in options)
        if files or "--patch" in options or any(map(marks.has_opaque, call.invocation.operands)):
            self.stashes.insert(0, StashEntry(files=files or self.work.uncommitted))
        if is_sure and "--staged" not in options:
            self._stow(files)

    def unstash(self, call: Call, is_sure: bool) -> None:
        position = stash_position(call.invocation)
        if position is None or position >= len(self.stashes):
            return
        entry = self.stashes[position]
        files = frozenset(self._repository.stashed_blobs(entry.existing)) if entry.existing else entry.files
        self.work.unstaged |= files
        self.work.stowed -= files
        entry.is_applied = is_sure
        if is_sure and _subcommand(call) == "stash pop":
            del self.stashes[position]

    def drop(self, call: Call, is_sure: bool) -> None:
        position = stash_position(call.invocation)
        if is_sure and position is not None:
            del self.stashes[position : position + 1]

    def _stow(self, files: frozenset[str]) -> None:
        work = self.work
        work.staged -= files
        work.unstaged -= files
        work.stowed |= files

    def _covered(self, call: Call, untracked_too: bool = False) -> frozenset[str]:
        """The uncommitted files that a command is sure to take."""
        invocation = call.invocation
        pathspecs = () if _subcommand(call) == "stash save" else invocation.operands
        is_partial = any(name in invocation.options for name in _PARTIAL)
        if is_partial or any(map(marks.has_opaque, pathspecs)):
            return frozenset()
        scope = scope_of(call, pathspecs)
        files = self.work.uncommitted
        if files and scope.pathspecs:
            files &= _known_files(self._repository, scope)
        if untracked_too:
            files |= self._repository.files(scope, "--others", "--exclude-standard") - self.work.stowed
        return files


def _known_files(repository: Repository, scope: Scope) -> frozenset[str]:
    return repository.files(scope, "--cached", "--others", "--exclude-standard")


def _subcommand(call: Call) -> str:
    return " ".join(call.invocation.path[1:])


_PARTIAL = ("--patch", "--interactive", "--intent-to-add", "--dry-run", "--pathspec-from-file")
_STEPS: dict[str, Callable[[_Playback, Call, bool], None]] = {
    "add": _Playback.add,
    "commit": _Playback.commit,
    "reset": _Playback.unstage,
    "restore": _Playback.unstage,
    "stash": _Playback.stash,
    "stash push": _Playback.stash,
    "stash save": _Playback.stash,
    "stash pop": _Playback.unstash,
    "stash apply": _Playback.unstash,
    "stash drop": _Playback.drop,
}
