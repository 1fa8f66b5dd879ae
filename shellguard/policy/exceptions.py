"""Lasting exceptions: one rule's ask, for one kind of command, in one project."""

import re
from collections.abc import Collection, Iterable
from itertools import chain, takewhile

from msgspec import Struct
from propcache import cached_property

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.programs.patterns import listed
from shellguard.programs.schema import Condition
from shellguard.workspace import Workspace, paths
from shellguard.workspace.worktrees import main_work_tree

NO_RULE = ""  # the judge or the mode asked
_MOST_AT_ONCE = 6  # a person has to read them
_MOST_SUBCOMMANDS = 2  # of a program that no rule describes
_is_subcommand = re.compile(r"[a-z][a-z:_-]{0,29}").fullmatch


class RuleException(Struct, frozen=True, order=True):
    project: str  # its main work tree; outside a project, the folder
    rule: str
    command: str  # the program and its subcommands
    path: str = ""  # a file outside the project; with none, it covers only files inside

    def __str__(self) -> str:
        on_path = f" on {self.path}" if self.path else ""
        return f"{self.rule or 'the judge or the mode'}, for `{self.command}`{on_path}, in {self.project}"


class Exceptions:
    """Those that are in force for one request."""

    def __init__(
        self, stored: frozenset[RuleException], fixed_rules: frozenset[str], workspace: Workspace
    ) -> None:
        self.stored = stored
        self._fixed_rules = fixed_rules
        self._workspace = workspace

    def narrowest(
        self, call: Call, rule: str = NO_RULE, when: Condition | None = None, effect: Effect | None = None
    ) -> RuleException | None:
        """The one that would lift this ask. None if the program or the path is unknown, or none may."""
        command = _kind_of(call, when)
        path = self._outside_path(effect.path if effect else call.cwd) if call.host == "here" else ""
        if rule.startswith("guard.") or rule in self._fixed_rules or marks.has_opaque(command + path):
            return None
        return RuleException(self._project, rule, marks.shown(command), marks.shown(path))

    @cached_property
    def _project(self) -> str:
        workspace = self._workspace
        return main_work_tree(workspace.project) if workspace.project else workspace.cwd

    def _outside_path(self, path: str) -> str:
        if marks.has_opaque(path):
            return marks.UNKNOWN
        project, resolved = self._workspace.project, self._workspace.disk.resolved(path)
        return "" if project and paths.is_within(resolved, project) else resolved


def _kind_of(call: Call, when: Condition | None) -> str:
    """The program, and as many words after it as the rule names."""
    invocation = call.invocation
    patterns = listed(when.command) if when else ()
    if when is None or any("**" in pattern for pattern in patterns):
        words = invocation.path + tuple(takewhile(_is_subcommand, invocation.operands[:_MOST_SUBCOMMANDS]))
    else:
        words = invocation.words[: max([len(invocation.path), *(len(one.split()) for one in patterns)])]
    return " ".join(words) + ("" if call.host == "here" else f" ({call.host})")


def lifting(needs: Iterable[Collection[RuleException]]) -> frozenset[RuleException]:
    """The exceptions that lift several asks at once. None, if one of the asks cannot be lifted."""
    each = list(needs)
    together = frozenset(chain(*each))
    return together if all(each) and len(together) <= _MOST_AT_ONCE else frozenset()
