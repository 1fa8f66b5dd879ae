"""Where each call of a line stands once the rules and the allowlist have spoken."""

import time
from enum import StrEnum

from msgspec import Struct

from shellguard.analysis.calls import Call
from shellguard.impact import Survey
from shellguard.policy.allowlist import is_allowlisted
from shellguard.policy.catalogue import Catalogue
from shellguard.policy.grants import covers
from shellguard.policy.rules import Finding, apply_rules
from shellguard.request import Request
from shellguard.verdict import Outcome
from shellguard.workspace import Workspace

MOST_SECONDS = 3.0


class Standing(StrEnum):
    STOPPED = "stopped"
    APPROVED = "approved"
    ALLOWLISTED = "allowlisted"
    CLEARED = "cleared"
    UNDECIDED = "undecided"
    UNREVIEWED = "unreviewed"  # the time ran out first


class Ruling(Struct):
    call: Call
    standing: Standing
    finding: Finding | None = None
    line_folder: str = ""  # where the line starts, and so where a safer command would


def review(calls: list[Call], catalogue: Catalogue, workspace: Workspace, request: Request) -> list[Ruling]:
    survey = Survey(workspace, calls)
    deadline = time.monotonic() + MOST_SECONDS
    rulings = [_rule_on(index, catalogue, survey, request, deadline) for index in range(len(calls))]
    for ruling in reversed(rulings):
        if ruling.call.contains is not None and ruling.standing is Standing.UNDECIDED:
            ruling.standing = _by_contents(
                ruling.call, {rulings[index].standing for index in ruling.call.contains}
            )
    return rulings


def _by_contents(call: Call, inside: set[Standing]) -> Standing:
    """Where a command stands whose script was read in full."""
    if Standing.UNDECIDED in inside:
        return Standing.UNDECIDED
    only_reads = call.invocation.program == "source" and inside <= {Standing.ALLOWLISTED}
    return Standing.ALLOWLISTED if only_reads else Standing.CLEARED


def _rule_on(index: int, catalogue: Catalogue, survey: Survey, request: Request, deadline: float) -> Ruling:
    call = survey.calls[index]
    if time.monotonic() > deadline:
        return Ruling(call, Standing.UNREVIEWED)
    applicable = catalogue.applicable(call.invocation.program, call.invocation.typed_program)
    finding = apply_rules(applicable, survey, index, request.caller, deadline)
    if (request.passed or request.approved) and _is_granted(call, finding, request):
        return Ruling(call, Standing.APPROVED)
    if finding and finding.verdict is not Outcome.ALLOW:
        return Ruling(call, Standing.STOPPED, finding, survey.workspace.cwd)
    if call.effects and time.monotonic() > deadline:  # some of them were not looked at
        return Ruling(call, Standing.UNREVIEWED)
    if is_allowlisted(catalogue, applicable, survey, index):
        return Ruling(call, Standing.ALLOWLISTED)
    is_cleared = finding or call.inert or (call.transparent and not call.effects)
    return Ruling(call, Standing.CLEARED if is_cleared else Standing.UNDECIDED, finding)


def _is_granted(call: Call, finding: Finding | None, request: Request) -> bool:
    is_blocked = finding is not None and finding.verdict is Outcome.BLOCK
    return covers(request.passed, call) or (not is_blocked and covers(request.approved, call))
