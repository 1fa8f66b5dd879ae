"""Whether a condition holds for a call, or for one of its effects."""

from functools import cache

from shellguard.analysis.calls import Call, Effect
from shellguard.policy.detectors import DETECTORS, SIGNS
from shellguard.policy.losses import Survey
from shellguard.programs.conditions import fits
from shellguard.programs.patterns import matcher
from shellguard.programs.schema import Condition, Patterns


@cache
def _target_terms(target: str) -> list[list[tuple[str, bool]]]:
    return [[(fact.lstrip("!"), fact[0] != "!") for fact in term.split("|")] for term in target.split()]


def _assigns(call: Call, patterns: Patterns) -> bool:
    return any(matcher(patterns)(f"{name}={value}") for name, value in call.assignments.items())


def holds(when: Condition, survey: Survey, index: int, effect: Effect | None = None) -> str | None:
    """None if it does not; else what a detector has to say is at stake, which may be nothing."""
    call = survey.calls[index]
    if when.detector in SIGNS and when.detector not in call.signs:
        return None
    if when.statement and not any(map(matcher(when.statement), call.statements)):
        return None
    if (when.assigns and not _assigns(call, when.assigns)) or (
        when.without_assigns and _assigns(call, when.without_assigns)
    ):
        return None
    if not fits(call.invocation, when):
        return None
    if when.only_statements and not (
        call.statements and all(map(matcher(when.only_statements), call.statements))
    ):
        return None
    if effect is not None and when.target:
        facts = survey.facts(index, effect)
        if not all(
            any((fact in facts) is wanted for fact, wanted in term) for term in _target_terms(when.target)
        ):
            return None
    return DETECTORS[when.detector](survey, index) if when.detector else ""
