"""An explanation as lines of text."""

import shlex
from collections.abc import Iterator

from shellguard import marks
from shellguard.analysis.calls import ASSIGNMENT
from shellguard.pipeline import Explanation
from shellguard.policy.review import Ruling, Standing
from shellguard.programs.invocation import Invocation
from shellguard.request import Decision
from shellguard.verdict import Outcome, Stage

_LONGEST_COMMAND = 200


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    yield "Commands"
    for number, ruling in enumerate(explanation.rulings, 1):
        first, *details = _about(ruling)
        yield f"{number:3}. {first}"
        yield from (f"       {detail}" for detail in details)
    yield ""
    yield "Stages"
    yield from (f"  {stage:10} {answer}" for stage, answer in _answers(explanation).items())


def _command(invocation: Invocation) -> str:
    program, *arguments = invocation.argv
    quoted = (word if marks.has_mark(word) else shlex.quote(word) for word in arguments)
    return marks.shown(" ".join((program, *quoted)))


def _about(ruling: Ruling) -> Iterator[str]:
    call, finding = ruling.call, ruling.finding
    text = call.source if call.invocation.program == ASSIGNMENT else _command(call.invocation)
    yield text if len(text) <= _LONGEST_COMMAND else text[:_LONGEST_COMMAND] + "…"
    if call.via:
        yield f"reached through {' > '.join(call.via)}" + ("" if call.host == "here" else f" ({call.host})")
    if call.origin:
        yield f"in {call.origin.file}, line {call.origin.line}"
    yield from (f"{effect.action} {marks.shown(effect.path)}" for effect in call.effects)
    yield f"{finding.verdict} by rule {finding.rule.id}" if finding else ruling.standing


def _rules_answer(rulings: list[Ruling]) -> str:
    findings = (ruling.finding for ruling in rulings if ruling.standing is Standing.STOPPED)
    stops = dict.fromkeys(f"{finding.verdict} ({finding.rule.id})" for finding in findings if finding)
    return ", ".join(stops) or "nothing stopped"


def _injection_answer(decision: Decision) -> str:
    verdict = decision.verdict
    if verdict.stage is Stage.INJECTION:
        return f"found: {decision.part}"
    return "not needed" if verdict.stage is Stage.ALLOWLIST or verdict.verdict is Outcome.BLOCK else "none"


def _judges_answer(explanation: Explanation) -> str:
    estimate = explanation.estimate
    if estimate is None:
        return "not asked"
    if estimate.score is None:
        return "no route answered"
    opinion, command = "risky" if estimate.risky else "safe", " ".join(explanation.judged[estimate.index])
    return f"{opinion}: {estimate.route} gives {estimate.score:.2f} for {command}"


def _answers(explanation: Explanation) -> dict[str, str]:
    rulings = explanation.rulings
    allowlisted = sum(ruling.standing is Standing.ALLOWLISTED for ruling in rulings)
    return {
        "syntax": explanation.problem or "read in full",
        "rules": _rules_answer(rulings),
        "allowlist": f"{allowlisted} of {len(rulings)} commands",
        "injection": _injection_answer(explanation.decision),
        "judge": _judges_answer(explanation),
        "mode": explanation.decision.mode,
    }
