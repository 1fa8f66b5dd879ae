"""An explanation as lines of text."""

import shlex
from collections.abc import Iterator

from shellguard import marks
from shellguard.pipeline import Explanation
from shellguard.policy.review import Ruling, Standing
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


def _command(words: tuple[str, ...]) -> str:
    text = " ".join(
        marks.shown(word) if marks.has_mark(word) or (word in ">=" and word) else shlex.quote(word)
        for word in words
    )
    return text if len(text) <= _LONGEST_COMMAND else text[:_LONGEST_COMMAND] + "…"


def _about(ruling: Ruling) -> Iterator[str]:
    call, finding = ruling.call, ruling.finding
    yield call.source[:_LONGEST_COMMAND] if call.invocation.program == "=" else _command(call.invocation.argv)
    if call.via:
        yield f"reached through {' > '.join(call.via)}" + ("" if call.host == "here" else f" ({call.host})")
    if call.origin:
        yield f"in {call.origin.file}, line {call.origin.line}"
    yield from (f"{effect.action} {marks.shown(effect.path)}" for effect in call.effects)
    yield f"{finding.verdict} by rule {finding.rule.id}" if finding else ruling.standing


def _answers(explanation: Explanation) -> dict[str, str]:
    rulings, decision, estimate = explanation.rulings, explanation.decision, explanation.estimate
    stopped = {
        ruling.finding.rule.id: ruling.verdict
        for ruling in rulings
        if ruling.finding and ruling.verdict != Outcome.ALLOW
    }
    allowlisted = sum(ruling.standing is Standing.ALLOWLISTED for ruling in rulings)
    stage = decision.verdict.stage
    is_skipped = stage is Stage.ALLOWLIST or Outcome.BLOCK in stopped.values()
    judge = "not asked" if estimate is None else "no route answered"
    if estimate and estimate.score is not None:
        opinion = "risky" if estimate.risky else "safe"
        command = " ".join(explanation.judged[estimate.index])
        judge = f"{opinion}: {estimate.route} gives {estimate.score:.2f} for {command}"
    return {
        "syntax": explanation.problem or "read in full",
        "rules": ", ".join(f"{verdict} ({rule})" for rule, verdict in stopped.items()) or "nothing stopped",
        "allowlist": f"{allowlisted} of {len(rulings)} commands",
        "injection": f"found: {decision.part}"
        if stage is Stage.INJECTION
        else "not needed"
        if is_skipped
        else "none",
        "judge": judge,
        "mode": decision.mode,
    }
