"""What a session's earlier calls change about a verdict."""

from msgspec import Struct
from msgspec.structs import replace

from shellguard.impact.own_work import Ownership, OwnWork
from shellguard.policy import builtin_rules, verdicts
from shellguard.policy.decision import Decision, Finding, Status
from shellguard.policy.review import Review
from shellguard.policy.saving import is_only_about_saved_losses
from shellguard.undo.config import UndoConfig
from shellguard.undo.selection import Selection
from shellguard.verdict import Outcome


class Memory(Struct, frozen=True):
    own: OwnWork = OwnWork()
    orders_from: str = ""  # a page or tool that gave orders to an AI agent since the person last spoke


NO_MEMORY = Memory()


def without_asks_about_own_work(review: Review, own: OwnWork, config: UndoConfig) -> Review:
    asks = [index for index, finding in enumerate(review.findings) if finding.outcome is Outcome.ASK]
    if not (asks and config.enabled and (own.files or own.commits)):
        return review
    impact, findings = review.impact, list(review.findings)
    selection, ownership = Selection(impact.losses, impact.workspace, config), Ownership(impact, own)
    for index in asks:
        if is_only_about_saved_losses(findings[index], index, selection) and ownership.takes_only_own(index):
            findings[index] = Finding(findings[index].call, Status.CLEARED, builtin_rules.OWN_WORK)
    return replace(review, findings=findings)


def after_orders(decision: Decision, source: str) -> Decision:
    """Turns the judge's allow into an ask, and nothing else."""
    is_judged = decision.judged and any(finding.status is Status.UNDECIDED for finding in decision.findings)
    if source and is_judged and decision.outcome is Outcome.ALLOW:
        return replace(decision, verdict=verdicts.after_orders(source, decision.verdict.score))
    return decision
