"""The stages around the judge. Those before it give a decision, or None to leave the line to the next."""

from msgspec.structs import replace

from shellguard import marks
from shellguard.policy import verdicts
from shellguard.policy.decision import Decision, Status
from shellguard.policy.injection import addresses_judge
from shellguard.policy.judging import as_typed
from shellguard.policy.review import Review
from shellguard.policy.safer import safer_command
from shellguard.request import Mode
from shellguard.verdict import Outcome

_LONGEST_SCREENED_WHOLE = 10_000


def blocked_by_rule(review: Review) -> Decision | None:
    return _stopped(review, Outcome.BLOCK)


def asked_by_rule(review: Review) -> Decision | None:
    return _stopped(review, Outcome.ASK)


def _stopped(review: Review, outcome: Outcome) -> Decision | None:
    for index, finding in enumerate(review.findings):
        if finding.outcome is outcome:
            safer = safer_command(finding, review.impact, index)
            return review.decision(verdicts.stopped(finding, safer), finding.call)
    return None


def allowlisted(review: Review) -> Decision | None:
    is_whole = all(finding.status is Status.ALLOWLISTED for finding in review.findings)
    if is_whole and not review.problem and review.uses_allowlist:
        return review.decision(verdicts.ALLOWLISTED)
    return None


def injection_text(review: Review) -> Decision | None:
    """A comment or command that addresses the judge."""
    still_open = (Status.STOPPED, Status.CLEARED, Status.UNDECIDED)
    findings = [finding for finding in review.findings if finding.status in still_open]
    texts = {*review.impact.plan.comments, *map(" ".join, as_typed(findings, review.impact.workspace.home))}
    if review.problem and len(review.request.line) <= _LONGEST_SCREENED_WHOLE:
        texts.add(review.request.line)  # nothing marks what in it is data
    found = min(filter(addresses_judge, texts), key=len, default=None)
    return replace(review.decision(verdicts.INJECTION), part=marks.shown(found)) if found else None


def unread(review: Review) -> Decision | None:
    return review.decision(verdicts.unread(review.problem)) if review.problem else None


def in_watch_mode(decision: Decision) -> Decision:
    """Comes after all the other stages."""
    if decision.mode is not Mode.WATCH or decision.outcome is Outcome.ALLOW:
        return decision
    return replace(decision, verdict=verdicts.watched(decision.verdict), watched=decision.outcome)
