"""The stages in order: Request ─analyse→ Plan ─assess→ Impact ─decide→ Decision."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from shellguard.analysis import analyse
from shellguard.config import ConfigStore, Settings
from shellguard.config.modes import effective_mode
from shellguard.errors import CallerGone
from shellguard.impact import Impact
from shellguard.judge import Judge
from shellguard.judge.interface import Waiting
from shellguard.policy import saving, stages, verdicts
from shellguard.policy.approvals import with_approval
from shellguard.policy.decision import Decision
from shellguard.policy.descriptions import misdescribed
from shellguard.policy.exceptions import Exceptions
from shellguard.policy.judging import judged
from shellguard.policy.memory import NO_MEMORY, Memory, after_orders, without_asks_about_own_work
from shellguard.policy.review import Review, review
from shellguard.policy.wanted import wanted_values
from shellguard.request import Mode, Request
from shellguard.workspace import Workspace

# The first that answers decides. A rule's ask waits for the injection check, which can only be stricter.
_BEFORE_THE_JUDGE = (
    stages.blocked_by_rule,
    stages.allowlisted,
    stages.injection_text,
    stages.asked_by_rule,
    stages.unread,
)


class Guard:
    """Holds the config and the judge. Thread-safe."""

    def __init__(self) -> None:
        self.config = ConfigStore()
        self.judge = Judge()

    def warm(self, environment: Mapping[str, str]) -> None:
        settings = self.config.load(None, environment)
        settings.catalogue  # noqa: B018  (it is built on first use)
        self.judge.warm(settings.judge, environment)

    def decide(
        self,
        request: Request,
        waiting: Waiting | None = None,
        workspace: Workspace | None = None,
        memory: Memory = NO_MEMORY,
    ) -> Decision:
        """By default the workspace is this machine's disk and git. A failure is an ask."""
        mode = Mode.STRICT
        try:
            workspace = workspace or Workspace(
                request.cwd, request.environment, cwd_is_certain=request.cwd_is_certain
            )
            settings = self.config.load(workspace.project, request.environment)
            workspace = workspace.with_paths(settings.protected_paths, settings.disposable_paths)
            mode, notice = effective_mode(settings.mode, request.environment, settings.lowest_mode)
            decision = self._run_stages(request, mode, settings, workspace, memory, waiting)
            notices = tuple(dict.fromkeys(filter(None, (*settings.notices, notice, *decision.notices))))
            decision = replace(decision, notices=notices, config_error=settings.error)
            decision = saving.with_saving(decision, settings.undo)
        except CallerGone:
            raise
        except Exception as error:
            decision = Decision(request, verdicts.fault(error), mode)
        return stages.in_watch_mode(with_approval(decision))

    def _run_stages(
        self,
        request: Request,
        mode: Mode,
        settings: Settings,
        workspace: Workspace,
        memory: Memory,
        waiting: Waiting | None,
    ) -> Decision:
        def read(blind: bool = False) -> Review:
            plan = analyse(
                request, settings.catalogue.programs, workspace, settings.trusted_installers, blind
            )
            exceptions = Exceptions(settings.exceptions, settings.fixed_rules, workspace)
            return review(request, mode, Impact(plan, workspace), settings.catalogue, exceptions)

        if mode is Mode.OFF:
            return Decision(request, verdicts.SWITCHED_OFF, mode)
        reviewed = saving.without_saved_asks(read(), settings.undo)
        reviewed = without_asks_about_own_work(reviewed, memory.own, settings.undo)
        for stage in (*_BEFORE_THE_JUDGE, partial(misdescribed, own=memory.own)):
            if decision := stage(reviewed):
                break
        else:
            decision = judged(reviewed, partial(read, blind=True), self.judge, settings.judge, waiting)
            decision = after_orders(decision, memory.orders_from)
        return replace(decision, wanted=decision.wanted or wanted_values(reviewed))
