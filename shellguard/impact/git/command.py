"""One git command on a line, with what it would find when it runs."""

import os
from collections.abc import Sequence

from propcache import cached_property

from shellguard import marks
from shellguard.impact.git.replay import GitReplay, is_redirected, repository_of
from shellguard.impact.git.steps import Branches, scope_of
from shellguard.impact.impact import Impact
from shellguard.impact.replay import Moment, Scene
from shellguard.programs.schema import Action
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.repository import Changes, Repository
from shellguard.workspace.scope import Scope


class NoRepository(Exception):
    """The command finds no repository, or only one that its line has just made, so it loses nothing."""


class GitCommand:
    def __init__(self, impact: Impact, index: int) -> None:
        self.impact = impact
        self.index = index
        self.call = impact.calls[index]
        self.invocation = self.call.invocation

    @cached_property
    def repository(self) -> Repository:
        call, workspace = self.call, self.impact.workspace
        if repository := repository_of(workspace, call):
            return repository
        if call.host == "here" and not marks.has_opaque(call.cwd) and not is_redirected(call):
            # A folder that is missing holds no work, unless the line moves some there.
            follows_move = self.impact.order.follows_effect((Action.MOVE,), self.index)
            may_arrive = follows_move and not workspace.is_folder(call.cwd)
            if workspace.cwd_is_certain and not may_arrive:
                raise NoRepository
        raise GitUnreadable("its repository is not to be seen from here")

    @property
    def git(self) -> GitReplay:
        return self.impact.git(self.repository)

    @cached_property
    def branches(self) -> Branches:
        return self.git.branches(self.index)

    def scope(self, words: Sequence[str]) -> Scope:
        return scope_of(self.impact.disk, self.call, words)

    def changes(self, words: Sequence[str] = ()) -> Changes:
        """In the files that the words name; with none, in the whole work tree."""
        return self.git.changes(self.index, self.scope(words))

    @cached_property
    def files(self) -> Scene:
        return self.impact.replay.before(Moment(self.index, 0))

    def exists(self, path: str) -> bool:
        return self.call.host == "here" and self.impact.disk.has_entry(os.path.join(self.call.cwd, path))

    def names_commit(self, word: str) -> bool:
        if marks.has_mark(word):
            return marks.has_opaque(word) and len(self.invocation.operands) > 1
        return not word.startswith(".") and self.repository.has_commit(word)
