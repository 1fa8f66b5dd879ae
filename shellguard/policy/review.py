"""Puts each call of a plan to the rules, the approvals and the allowlist."""

import time

from msgspec import Struct
from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.impact import Impact
from shellguard.policy.allowlist import is_allowlisted
from shellguard.policy.approvals import is_approved
from shellguard.policy.catalogue import Catalogue
from shellguard.policy.decision import Decision, Finding, Status
from shellguard.policy.exceptions import Exceptions, RuleException, lifting
from shellguard.policy.rules import apply_rules
from shellguard.request import Mode, Request
from shellguard.verdict import Outcome, Stage, Verdict

MOST_SECONDS = 3.0
_TOO_SLOW = f"Looking at what it touches took more than {MOST_SECONDS:g} seconds."


class Review(Struct, frozen=True):
    """What each stage is given."""

    request: Request
    mode: Mode
    impact: Impact
    findings: list[Finding]
    exceptions: Exceptions
    problem: str | None  # why some of the line was not read or not reviewed

    @property
    def uses_allowlist(self) -> bool:
        return self.request.environment.get("SHELLGUARD_ALLOWLIST", "").strip() != "0"

    def decision(self, verdict: Verdict, call: Call | None = None) -> Decision:
        """`call` is the one at fault."""
        part = marks.shown(call.source) if call else ""
        offered = self._lifting(verdict, call) if call and verdict.verdict is Outcome.ASK else frozenset()
        return Decision(
            self.request, verdict, self.mode, self.impact, self.findings, part, exceptions=offered
        )

    def _lifting(self, verdict: Verdict, call: Call) -> frozenset[RuleException]:
        if verdict.stage is Stage.RULE:
            return lifting(found.exceptions for found in self.findings if found.status is Status.STOPPED)
        return frozenset(filter(None, [self.exceptions.narrowest(call)]))


def review(
    request: Request, mode: Mode, impact: Impact, catalogue: Catalogue, exceptions: Exceptions
) -> Review:
    deadline = time.monotonic() + MOST_SECONDS
    findings = [
        _finding(index, catalogue, impact, request, exceptions, deadline)
        for index in range(len(impact.calls))
    ]
    for index, finding in reversed(list(enumerate(findings))):
        if finding.call.contains is not None and finding.status is Status.UNDECIDED:
            inside = {findings[inner].status for inner in finding.call.contains}
            findings[index] = replace(finding, status=_by_contents(finding.call, inside))
    for index, finding in enumerate(findings):
        if finding.call.guessed_in is not None and finding.status is Status.STOPPED:
            findings[index] = _as_guess(finding, findings[finding.call.guessed_in])
    is_cut_short = any(finding.status is Status.UNREVIEWED for finding in findings)
    problem = impact.plan.problem or (_TOO_SLOW if is_cut_short else None)
    return Review(request, mode, impact, findings, exceptions, problem)


def _as_guess(finding: Finding, parent: Finding) -> Finding:
    """A command among another's arguments asks at most, and only where nothing is known of that other."""
    if parent.status is Status.UNDECIDED:
        return replace(finding, outcome=Outcome.ASK)
    return Finding(finding.call, Status.ALLOWLISTED)


def _by_contents(call: Call, inside: set[Status]) -> Status:
    """The status of a command whose script was read in full."""
    if Status.UNDECIDED in inside:
        return Status.UNDECIDED
    only_reads = call.invocation.program == "source" and inside <= {Status.ALLOWLISTED}
    return Status.ALLOWLISTED if only_reads else Status.CLEARED


def _finding(
    index: int,
    catalogue: Catalogue,
    impact: Impact,
    request: Request,
    exceptions: Exceptions,
    deadline: float,
) -> Finding:
    call = impact.calls[index]
    if time.monotonic() > deadline:
        return Finding(call, Status.UNREVIEWED)
    applicable = catalogue.applicable(call.invocation.program, call.invocation.typed_program)
    by_rule = apply_rules(applicable, impact, index, request.caller, exceptions, deadline)
    if request.approval and is_approved(call, by_rule, request.approval):
        return Finding(call, Status.APPROVED)
    if by_rule and by_rule.status is Status.STOPPED:
        return by_rule
    if call.effects and time.monotonic() > deadline:  # some of them were not looked at
        return Finding(call, Status.UNREVIEWED)
    if is_allowlisted(catalogue, applicable, impact, index):
        return Finding(call, Status.ALLOWLISTED)
    if exceptions.stored and exceptions.narrowest(call) in exceptions.stored:
        return Finding(call, Status.APPROVED)
    does_nothing = call.inert or (call.transparent and not call.effects)
    return by_rule or Finding(call, Status.CLEARED if does_nothing else Status.UNDECIDED)
