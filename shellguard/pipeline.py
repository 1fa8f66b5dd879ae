"""The stages in order: Request ─analyse→ Plan ─assess→ Impact ─decide→ Decision."""

from functools import partial

from msgspec.structs import replace

from shellguard.analysis import analyse
from shellguard.config import Settings
from shellguard.impact import Impact
from shellguard.judge import Judge
from shellguard.judge.interface import Waiting
from shellguard.policy import saving, stages, verdicts
from shellguard.policy.approvals import with_approval
from shellguard.policy.decision import Decision
from shellguard.policy.descriptions import misdescribed
from shellguard.policy.exceptions import Exceptions
from shellguard.policy.judging import judged
from shellguard.policy.memory import Memory, after_orders, without_asks_about_own_work
from shellguard.policy.review import Review, review
from shellguard.policy.wanted import wanted_values
from shellguard.request import Mode, Request
from shellguard.workspace import Workspace


def run_stages(
    request: Request,
    mode: Mode,
    settings: Settings,
    workspace: Workspace,
    memory: Memory,
    judge: Judge,
    waiting: Waiting | None,
) -> Decision:
    def read(blind: bool = False) -> Review:
        plan = analyse(request, settings.catalogue.programs, workspace, settings.trusted_installers, blind)
        exceptions = Exceptions(settings.exceptions, settings.fixed_rules, workspace)
        return review(request, mode, Impact(plan, workspace), settings.catalogue, exceptions)

    if mode is Mode.OFF:
        return Decision(request, verdicts.SWITCHED_OFF, mode)
    reviewed = saving.without_saved_asks(read(), settings.undo)
    reviewed = without_asks_about_own_work(reviewed, memory.own, settings.undo)
    # The first that answers decides. A rule's ask waits for the injection check, which can only be stricter.
    decision = (
        stages.blocked_by_rule(reviewed)
        or stages.allowlisted(reviewed)
        or stages.injection_text(reviewed)
        or stages.asked_by_rule(reviewed)
        or stages.unread(reviewed)
        or misdescribed(reviewed, memory.own)
        or after_orders(
            judged(reviewed, partial(read, blind=True), judge, settings.judge, waiting), memory.orders_from
        )
    )
    decision = replace(decision, wanted=decision.wanted or wanted_values(reviewed))
    return stages.in_watch_mode(with_approval(saving.with_saving(decision, settings.undo)))
