"""What an approval or a pass covers: the commands that were found in the line, each in its folder."""

import dataclasses
from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.policy import builtin_rules, verdicts
from shellguard.policy.decision import Decision, Finding
from shellguard.request import Approval, Fingerprint
from shellguard.verdict import Outcome


def is_approved(call: Call, by_rule: Finding | None, approval: Approval) -> bool:
    is_blocked = by_rule is not None and by_rule.outcome is Outcome.BLOCK
    return _covers(approval.passed, call) or (not is_blocked and _covers(approval.approved, call))


def with_approval(decision: Decision) -> Decision:
    """Applies the request's approval to the line as a whole, and notes what a new approval would cover."""
    approval, is_stopped = decision.request.approval, decision.outcome is not Outcome.ALLOW
    calls = (found.call for found in decision.findings if is_stopped or _passes_here_only(found))
    is_agreed = approval and (not is_stopped or decision.verdict.stage in approval.waived)
    verdict = (
        dataclasses.replace(verdicts.APPROVED, saves=decision.verdict.saves)
        if is_agreed
        else decision.verdict
    )
    return replace(decision, verdict=verdict, commands=frozenset(map(fingerprint, calls)))


def _passes_here_only(finding: Finding) -> bool:
    """A nested shell knows neither that a person typed the line, nor what the session has made."""
    return "prints-secret" in finding.call.signs or finding.rule is builtin_rules.OWN_WORK


def fingerprint(call: Call) -> Fingerprint:
    fed_code = (call.stdin,) if call.statements and call.stdin else ()  # `psql < x` is about what x says
    return (call.cwd, *call.invocation.argv, *fed_code)


def _covers(granted: frozenset[Fingerprint], call: Call) -> bool:
    asked = fingerprint(call)
    if asked in granted:
        return True
    return any(fnmatchcase("\0".join(asked), pattern) for pattern in _patterns(granted).get(asked[1], ()))


@lru_cache(maxsize=2)  # each call of a line asks about what is approved, and what is passed
def _patterns(granted: frozenset[Fingerprint]) -> dict[str, list[str]]:
    """By program. A nested shell sees the real values where the approved line had wildcards or unknowns."""
    patterns: dict[str, list[str]] = {}
    for words in granted:
        if marks.has_mark(joined := "\0".join(words)):
            pattern = marks.as_pattern(joined.replace(f"{marks.DESCEND}/", marks.DESCEND))
            patterns.setdefault(words[1], []).append(pattern)
    return patterns
