"""Whether a condition holds for a call, or for one of its effects."""

from collections.abc import Mapping
from functools import cache

from shellguard.analysis.calls import Call, Effect
from shellguard.impact import Facts, Impact
from shellguard.policy.detectors import DETECTORS, SIGNS
from shellguard.programs.conditions import fits
from shellguard.programs.patterns import matcher
from shellguard.programs.schema import Condition, Patterns


@cache
def _target_terms(target: str) -> list[list[tuple[str, bool]]]:
    return [[(fact.lstrip("!"), fact[0] != "!") for fact in term.split("|")] for term in target.split()]


def _assigns(call: Call, patterns: Patterns, environment: Mapping[str, str]) -> bool:
    """Giving one of shellguard's switches the value that it has, as a snapshot does, is no change."""
    matches = matcher(patterns)
    for name, value in call.assignments.items():
        if matches(f"{name}={value}"):
            is_unchanged = value and name.startswith("SHELLGUARD_") and environment.get(name) == value
            if not is_unchanged:
                return True
    return False


def _has_statement(call: Call, patterns: Patterns) -> bool:
    return any(map(matcher(patterns), call.statements))


def _has_only_statements(call: Call, patterns: Patterns) -> bool:
    return bool(call.statements) and all(map(matcher(patterns), call.statements))


def fits_call(when: Condition, call: Call, environment: Mapping[str, str]) -> bool:
    return (
        (when.detector not in SIGNS or when.detector in call.signs)
        and (not when.statement or _has_statement(call, when.statement))
        and (not when.assigns or _assigns(call, when.assigns, environment))
        and fits(call.invocation, when)
        and (not when.without_assigns or not _assigns(call, when.without_assigns, {}))
        and (not when.only_statements or _has_only_statements(call, when.only_statements))
    )


def fits_target(target: str, facts: Facts) -> bool:
    for choices in _target_terms(target):
        for fact, wanted in choices:
            if (fact in facts) is wanted:
                break
        else:
            return False
    return True


def holds(when: Condition, impact: Impact, index: int, effect: Effect | None = None) -> str | None:
    """None if it does not; else what a detector has to say is at stake, which may be nothing."""
    if not fits_call(when, impact.calls[index], impact.workspace.environment):
        return None
    if effect is not None and when.target and not fits_target(when.target, impact.facts(index, effect)):
        return None
    return detected(when, impact, index)


def detected(when: Condition, impact: Impact, index: int) -> str | None:
    return DETECTORS[when.detector](impact, index) if when.detector else ""
