"""What a plan would lose in a workspace. Nothing is looked at until it is asked for."""

from collections.abc import Callable

from propcache import cached_property

from shellguard.analysis import Plan
from shellguard.analysis.calls import Effect
from shellguard.impact.facts import Facts
from shellguard.impact.git.assessment import GitAssessment
from shellguard.impact.git.states import GitStates
from shellguard.impact.links import Links
from shellguard.impact.order import Order
from shellguard.impact.replay import Moment, Replay
from shellguard.impact.targets import Targets
from shellguard.workspace import Workspace
from shellguard.workspace.repository import Repository
from shellguard.workspace.walk import Budget, Walk
from shellguard.workspace.zones import Zones


class Impact:
    def __init__(self, plan: Plan, workspace: Workspace) -> None:
        self.plan = plan
        self.workspace = workspace
        self.disk = workspace.disk
        self.calls = plan.calls
        self.targets = Targets(workspace.disk)
        self._facts: dict[int, dict[Effect, Facts]] = {}

    def facts(self, index: int, effect: Effect) -> Facts:
        if index not in self._facts:
            # In `rm a a` the first is the one that finds the file, so it answers for both.
            effects = reversed(list(enumerate(self.calls[index].effects)))
            self._facts[index] = {each: Facts(self, Moment(index, at), each) for at, each in effects}
        return self._facts[index][effect]

    @cached_property
    def zones(self) -> Zones:
        return Zones(self.workspace)

    @cached_property
    def order(self) -> Order:
        return Order(self.calls)

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.calls, self.disk, self.targets, self._budget)

    @cached_property
    def links(self) -> Links:
        return Links(self.calls, self.disk)

    def walk(self, skips: Callable[[str], bool] | None = None) -> Walk:
        return Walk(self.disk, self._budget, skips)

    @cached_property
    def _budget(self) -> Budget:
        return Budget()

    @cached_property
    def git_assessment(self) -> GitAssessment:
        return GitAssessment(self)

    def git(self, repository: Repository) -> GitStates:
        return self.git_assessment.states(repository)
