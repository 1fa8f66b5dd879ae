"""One git command on a line, with what it would find when it runs."""

import os
from collections.abc import Sequence
from functools import cached_property

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.policy.losses.git_replay import GitScene, is_redirected, repository_of
from shellguard.policy.losses.replay import Moment, Scene
from shellguard.policy.losses.site import Site
from shellguard.programs.schema import Action
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.repository import Repository


class NoRepository(Exception):
    """The command finds no repository, or only one that its line has just made, so it loses nothing."""


class GitCommand:
    def __init__(self, site: Site, index: int) -> None:
        self.site = site
        self.index = index
        self.call = site.calls[index]
        self.invocation = self.call.invocation

    @property
    def earlier(self) -> Sequence[Call]:
        return self.site.calls[: self.index]

    @cached_property
    def repository(self) -> Repository:
        call, workspace = self.call, self.site.workspace
        if repository := repository_of(workspace, call):
            return repository
        if call.host == "here" and not marks.has_opaque(call.cwd) and not is_redirected(call):
            # A folder that is missing holds no work, unless the line moves some there.
            earlier = (effect for each in self.earlier for effect in each.effects)
            may_arrive = not os.path.isdir(call.cwd) and any(
                effect.action is Action.MOVE for effect in earlier
            )
            if workspace.cwd_is_certain and not may_arrive:
                raise NoRepository
        raise GitUnreadable("its repository is not to be seen from here")

    @cached_property
    def git(self) -> GitScene:
        return self.site.git_before(self.index, self.repository)

    @cached_property
    def files(self) -> Scene:
        return self.site.replay.before(Moment(self.index, 0))

    def exists(self, path: str) -> bool:
        return self.call.host == "here" and os.path.lexists(os.path.join(self.call.cwd, path))

    def names_commit(self, word: str) -> bool:
        if marks.has_mark(word):
            return bool(marks.has_opaque(word)) and len(self.invocation.operands) > 1
        return self.repository.has_commit(word)
