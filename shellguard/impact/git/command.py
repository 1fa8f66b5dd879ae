"""One git command on a line, with what it would find when it runs."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace
from propcache import cached_property

from shellguard import marks
from shellguard.impact.git.discards import Discards
from shellguard.impact.git.ref_steps import Refs
from shellguard.impact.git.states import GitStates
from shellguard.impact.git.work_steps import scope_of
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.git_status import Changes
from shellguard.workspace.repository import Repository
from shellguard.workspace.scope import Scope

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_LOCATING = {"GIT_DIR": "^--git-dir", "GIT_WORK_TREE": "^--work-tree"}
_FALSE = ("false", "no", "off", "0", "")


class NoRepository(Exception):
    """The command finds no repository, or only one that its line has just made, so it loses nothing."""


class GitCommand:
    def __init__(self, impact: "Impact", index: int, folder: str | None = None) -> None:
        """`folder` is one of those that a wildcard in the call's own stands for."""
        self.impact = impact
        self.index = index
        self.call = replace(impact.calls[index], cwd=folder) if folder else impact.calls[index]
        self.invocation = self.call.invocation
        self.options = self.invocation.options
        self.operands = self.invocation.operands

    def has(self, *options: str) -> bool:
        """Whether it is given any of them."""
        return any(option in self.options for option in options)

    @cached_property
    def repository(self) -> Repository:
        """Raises NoRepository, or GitUnreadable where the disk does not show which it is."""
        call, workspace = self.call, self.impact.workspace
        is_elsewhere = call.host != "here" or workspace.disk.is_blind or "git submodule foreach" in call.via
        is_vague = marks.has_opaque(call.cwd) or marks.has_wildcard(call.cwd)
        if is_elsewhere or is_vague or "GIT_INDEX_FILE" in call.assignments:
            raise GitUnreadable("its repository is not to be seen from here")
        if location := self._location():
            return self.impact.git_assessment.located(call.cwd, location)
        if workspace.is_folder(call.cwd) and (repository := workspace.repository(call.cwd)):
            return repository
        # A folder that is missing holds no work, unless the line moves some there.
        follows_move = self.impact.order.follows_effect((Action.MOVE,), self.index)
        if not workspace.cwd_is_certain or (follows_move and not workspace.is_folder(call.cwd)):
            raise GitUnreadable("its folder is not known")
        raise NoRepository

    def _location(self) -> dict[str, str]:
        """GIT_DIR and GIT_WORK_TREE, from its options, the line or the calling shell."""
        location = {}
        for name, option in _LOCATING.items():
            if option in self.options:
                location[name] = self.options[option][-1]
            elif name in self.call.assignments:
                location[name] = self.call.assignments[name]
            elif inherited := self.impact.workspace.environment.get(name):
                earlier = self.impact.calls[: self.index]
                may_differ = "env" in self.call.via or any(name in call.assignments for call in earlier)
                location[name] = marks.UNKNOWN if may_differ else inherited
        if any(map(marks.has_mark, location.values())):
            raise GitUnreadable("its repository is not known")
        return {name: value for name, value in location.items() if value}

    @property
    def states(self) -> GitStates:
        return self.impact.git(self.repository)

    @property
    def discards(self) -> Discards:
        return self.impact.git_assessment.discards(self.index)

    @cached_property
    def refs(self) -> Refs:
        return self.states.refs(self.index)

    def scope(self, words: Sequence[str]) -> Scope:
        return scope_of(self.impact.disk, self.repository, self.call, words)

    def changes(self, words: Sequence[str] = ()) -> Changes:
        """In the files that the words name; with none, in the whole work tree."""
        return self.states.changes(self.index, self.scope(words) if words else self.repository.everything)

    @property
    def previous(self) -> Invocation | None:
        """The git command before it on the line."""
        earlier = (self.impact.calls[at].invocation for at in reversed(range(self.index)))
        return next((invocation for invocation in earlier if invocation.program == "git"), None)

    def exists(self, path: str) -> bool:
        return self.call.host == "here" and self.impact.disk.has_entry(os.path.join(self.call.cwd, path))

    def setting(self, key: str) -> bool | None:
        """A boolean from `-c` or git's config, by its name in lower case; None if unset or unknown."""
        pairs = (setting.partition("=") for setting in self.options.get("^-c", ()))
        value = {name.lower(): text if has_text else "true" for name, has_text, text in pairs}.get(key)
        if value is None:
            try:
                value = self.repository.git.config.get(key)
            except (GitUnreadable, NoRepository):
                return None
        return None if value is None else value.lower() not in _FALSE

    def named_worktrees(self) -> dict[str, str | None]:
        """Git takes a linked work tree's path, or the last components of it."""
        name = next(iter(self.operands), "")
        if marks.has_mark(name):
            return {}
        trees = self.repository.history.worktrees()
        path, ending = (
            self.impact.disk.resolved(os.path.join(self.call.cwd, name)),
            paths.normalise(f"/{name}"),
        )
        return {root: tip for root, tip in trees.items() if root == path or root.endswith(ending)}

    def submodules(self, outer: Repository, words: Sequence[str] = ()) -> list[Repository]:
        """Those among the named paths that are checked out."""
        folders = outer.select(self.scope(words), outer.submodules) if words else outer.submodules
        found = map(self.impact.workspace.repository, sorted(folders))
        return [inner for inner in found if inner and inner.root in folders]
