"""An explanation as lines of text."""

import shlex
from collections.abc import Iterator

from shellguard import marks
from shellguard.analysis.calls import ASSIGNMENT
from shellguard.policy.decision import Decision, Finding, Status
from shellguard.programs.invocation import Invocation
from shellguard.verdict import Outcome, Stage

_LONGEST_COMMAND = 200


def explanation_lines(decision: Decision) -> Iterator[str]:
    yield "Commands"
    for number, finding in enumerate(decision.findings, 1):
        first, *details = _about(finding)
        yield f"{number:3}. {first}"
        yield from (f"       {detail}" for detail in details)
    yield ""
    yield "Stages"
    yield from (f"  {stage:10} {answer}" for stage, answer in _answers(decision).items())


def _command(invocation: Invocation) -> str:
    program, *arguments = invocation.argv
    quoted = (word if marks.has_mark(word) else shlex.quote(word) for word in arguments)
    return marks.shown(" ".join((program, *quoted)))


def _about(finding: Finding) -> Iterator[str]:
    call = finding.call
    text = call.source if call.invocation.program == ASSIGNMENT else _command(call.invocation)
    yield text if len(text) <= _LONGEST_COMMAND else text[:_LONGEST_COMMAND] + "…"
    if call.via:
        yield f"reached through {' > '.join(call.via)}" + ("" if call.host == "here" else f" ({call.host})")
    if call.origin:
        yield f"in {call.origin.file}, line {call.origin.line}"
    yield from (f"{effect.action} {marks.shown(effect.path)}" for effect in call.effects)
    yield f"{finding.outcome} by rule {finding.rule.id}" if finding.rule else finding.status


def _rules_answer(findings: list[Finding]) -> str:
    stopped = (finding for finding in findings if finding.status is Status.STOPPED)
    stops = dict.fromkeys(f"{finding.outcome} ({finding.rule.id})" for finding in stopped if finding.rule)
    return ", ".join(stops) or "nothing stopped"


def _injection_answer(decision: Decision) -> str:
    verdict = decision.verdict
    if verdict.stage is Stage.INJECTION:
        return f"found: {decision.part}"
    return "not needed" if verdict.stage is Stage.ALLOWLIST or verdict.verdict is Outcome.BLOCK else "none"


def _judges_answer(decision: Decision) -> str:
    estimate = decision.estimate
    if estimate is None:
        return "not asked"
    if estimate.score is None:
        return "no route answered"
    opinion, command = "risky" if estimate.risky else "safe", " ".join(decision.judged[estimate.index])
    score = f"{estimate.score:.2f}, and asks from {estimate.threshold:.2f}"
    return f"{opinion}: {estimate.route} scores `{command}` {score}"


def _answers(decision: Decision) -> dict[str, str]:
    findings = decision.findings
    allowlisted = sum(finding.status is Status.ALLOWLISTED for finding in findings)
    return {
        "syntax": _problem(decision) or "read in full",
        "rules": _rules_answer(findings),
        "allowlist": f"{allowlisted} of {len(findings)} commands",
        "injection": _injection_answer(decision),
        "judge": _judges_answer(decision),
        "mode": decision.mode,
    }


def _problem(decision: Decision) -> str | None:
    if decision.verdict.stage is Stage.SYNTAX:
        return decision.verdict.reason
    return decision.impact.plan.problem if decision.impact else None
