"""What a plan would lose in a workspace. Nothing is looked at until it is asked for."""

from collections.abc import Callable, Container

from propcache import cached_property

from shellguard.analysis import Plan
from shellguard.analysis.calls import Effect
from shellguard.impact.backups import Backups
from shellguard.impact.facts import Facts
from shellguard.impact.git.assessment import GitAssessment
from shellguard.impact.git.states import GitStates
from shellguard.impact.listing import list_losses
from shellguard.impact.losses import Damage, Losses
from shellguard.impact.order import Order
from shellguard.impact.products import Product, list_products
from shellguard.impact.stake import Stake
from shellguard.workspace import Workspace
from shellguard.workspace.guard_files import GuardFiles
from shellguard.workspace.kinds import PathKinds
from shellguard.workspace.repository import Repository
from shellguard.workspace.walk import Budget, Walk


class Impact:
    def __init__(self, plan: Plan, workspace: Workspace) -> None:
        self.plan = plan
        self.workspace = workspace
        self.disk = workspace.disk
        self.calls = plan.calls
        self.files = plan.files
        self._facts: dict[tuple[int, Effect], Facts] = {}

    def facts(self, index: int, effect: Effect) -> Facts:
        if (index, effect) not in self._facts:
            self._facts[index, effect] = Facts(self, index, effect)
        return self._facts[index, effect]

    @cached_property
    def losses(self) -> Losses:
        """`Decision.losses()` adds the folders of the commands that are not known to be read-only."""
        return list_losses(self)

    @cached_property
    def products(self) -> list[Product]:
        return list(list_products(self))

    @cached_property
    def backups(self) -> Backups:
        return Backups(self)

    def stake(self, index: int, damages: Container[Damage] = frozenset(Damage)) -> Stake:
        """The files that one call is known to damage, as the disk and git have them before the line runs."""
        stake = Stake(self, 0, self.files.before(0))
        for loss in self.losses.files:
            if loss.call == index and loss.is_exact and loss.damage in damages:
                stake.add(loss.path, loss.path)
        return stake

    @cached_property
    def kinds(self) -> PathKinds:
        return PathKinds(self.workspace)

    @cached_property
    def guard_files(self) -> GuardFiles:
        return GuardFiles(self.workspace)

    @cached_property
    def order(self) -> Order:
        return Order(self.calls)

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
