"""Which of the calling shell's live values could change a verdict."""

from shellguard import marks
from shellguard.analysis.calls import UNSEEN_SETTING
from shellguard.policy.decision import Finding, Status
from shellguard.policy.review import Review
from shellguard.request import Wanted


def wanted_values(review: Review, judge_keys: frozenset[str] = frozenset()) -> Wanted | None:
    """A shell is only asked for its variables where an unknown one could decide a program or a path."""
    request, inheritance = review.request, review.impact.plan.inheritance
    if not request.live.can_supply_more:
        return None
    variables = judge_keys.difference(request.environment, request.live.variables)
    if inheritance.missing_variables and any(map(_rests_on_unknown, review.findings)):
        variables |= inheritance.missing_variables
    wanted = Wanted(variables, frozenset(inheritance.missing_functions), inheritance.misses_exported_names)
    return wanted if wanted != Wanted() else None


def _rests_on_unknown(finding: Finding) -> bool:
    call = finding.call
    deciding = [call.invocation.argv[0], *(effect.path for effect in call.effects)]
    deciding += [effect.source for effect in call.effects if effect.source]
    if finding.status is not Status.ALLOWLISTED:
        deciding += [call.cwd, call.stdin or "", *call.invocation.argv]
    return UNSEEN_SETTING in call.signs or any(marks.UNKNOWN in value for value in deciding)
