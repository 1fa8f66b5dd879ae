"""What all the questions about one line share."""

from collections.abc import Sequence
from functools import cached_property

from shellguard.analysis.calls import Call
from shellguard.policy.losses.git_replay import GitScene
from shellguard.policy.losses.links import Links
from shellguard.policy.losses.replay import Replay
from shellguard.workspace import Workspace
from shellguard.workspace.repository import Repository
from shellguard.workspace.walk import Budget
from shellguard.workspace.zones import Zones


class Site:
    """A line and the machine that it would run on."""

    def __init__(self, workspace: Workspace, calls: Sequence[Call]) -> None:
        self.workspace = workspace
        self.calls = calls
        self.zones = Zones(workspace)
        self.budget = Budget()
        self._git_scenes: dict[tuple[int, str], GitScene] = {}

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.calls, self.budget)

    @cached_property
    def links(self) -> Links:
        return Links(self.calls)

    def git_before(self, index: int, repository: Repository) -> GitScene:
        key = (index, repository.root)
        if key not in self._git_scenes:
            self._git_scenes[key] = GitScene(self.workspace, repository, self.calls, index)
        return self._git_scenes[key]
