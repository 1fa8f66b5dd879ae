"""Each stage's verdict in words, and the mode table."""

from shellguard import marks
from shellguard.analysis.calls import Call, Origin
from shellguard.errors import TooLarge
from shellguard.judge.interface import Estimate
from shellguard.policy import builtin_rules
from shellguard.policy.decision import Finding, Status
from shellguard.request import Mode
from shellguard.verdict import Outcome, Stage, Verdict

_GUARDED = "Guarded mode asks about every command that is not read-only."

SWITCHED_OFF = Verdict(Outcome.ALLOW, Stage.MODE, None, "shellguard is off.")
ALLOWLISTED = Verdict(Outcome.ALLOW, Stage.ALLOWLIST, None, "Every part only reads or adds.")
APPROVED = Verdict(Outcome.ALLOW, Stage.MODE, None, "A person has agreed to this line.")
PROVISIONAL = Verdict(Outcome.ASK, Stage.MODE, None, "The shell did not supply the values that decide it.")
INJECTION = Verdict(
    Outcome.BLOCK, Stage.INJECTION, builtin_rules.INJECTION.id, builtin_rules.INJECTION.reason
)


def fault(error: Exception) -> Verdict:
    if isinstance(error, TooLarge):
        return unread(str(error))
    # Only its type: the message could quote a live value.
    return Verdict(
        Outcome.ASK, Stage.SYNTAX, None, f"shellguard failed while checking it ({type(error).__name__})."
    )


def unread(problem: str) -> Verdict:
    return Verdict(Outcome.ASK, Stage.SYNTAX, None, f"The line could not be read in full. {problem}")


def _place(origin: Origin | None) -> str:
    return f" Found in {origin.file}, line {origin.line}." if origin else ""


def stopped(finding: Finding, safer: str | None) -> Verdict:
    origin = finding.call.origin
    assert finding.rule is not None
    sentences = [finding.rule.reason]
    if stake := marks.shown(finding.stake).rstrip("."):
        sentences.append(f"{stake[0].upper()}{stake[1:]}{'' if stake.endswith('…') else '.'}")
    if finding.call.guessed_in is not None:
        sentences.append("This is a guess from the program's arguments.")
    return Verdict(finding.outcome, Stage.RULE, finding.rule.id, " ".join(sentences) + _place(origin), safer)


def settled(findings: list[Finding], mode: Mode) -> tuple[Verdict, Call | None]:
    """For a line with nothing stopped and nothing to judge, with the call that Guarded mode asks about."""
    typed = [one for one in findings if one.call.origin is None and one.status is not Status.ALLOWLISTED]
    cleared = [finding for finding in typed if finding.status is not Status.APPROVED]
    if not typed:
        return ALLOWLISTED, None
    if not cleared:
        return APPROVED, None
    if mode is Mode.GUARDED:
        return Verdict(Outcome.ASK, Stage.MODE, None, _GUARDED), cleared[0].call
    rule = next((finding.rule for finding in cleared if finding.rule), None)
    if rule:
        return Verdict(Outcome.ALLOW, Stage.RULE, rule.id, rule.reason), None
    reason = "It asks for a dry run." if cleared[0].call.inert else "No rule objects to what it runs."
    return Verdict(Outcome.ALLOW, Stage.RULE, None, reason), None


def judged(estimate: Estimate, call: Call, mode: Mode) -> Verdict:
    if estimate.score is None or (estimate.too_long and not estimate.risky):
        if estimate.too_long:
            return Verdict(Outcome.ASK, Stage.JUDGE, None, "A command in it is too long for the judge.")
        outcome = Outcome.ALLOW if mode in (Mode.ON, Mode.WATCH) else Outcome.ASK
        return Verdict(outcome, Stage.MODE, None, "No rule knows this command, and no judge answered.")
    score = round(estimate.score, 4)
    chance = f"The {estimate.route} judge puts the risk of losing or leaking something at {score:.0%}."
    if estimate.risky:
        return Verdict(Outcome.ASK, Stage.JUDGE, None, chance + _place(call.origin), score=score)
    if mode is Mode.GUARDED:
        return Verdict(Outcome.ASK, Stage.MODE, None, f"{_GUARDED} {chance}", score=score)
    reason = f"{chance} It asks from {estimate.threshold:.0%}."
    return Verdict(Outcome.ALLOW, Stage.JUDGE, None, reason, score=score)


def watched(verdict: Verdict) -> Verdict:
    would = "blocked it" if verdict.verdict is Outcome.BLOCK else "asked"
    reason = f"Watch mode stops nothing, but shellguard would have {would}: {verdict.reason}"
    return Verdict(Outcome.ALLOW, Stage.MODE, verdict.rule, reason, score=verdict.score, saves=verdict.saves)


def misdescribed(deed: str) -> Verdict:
    reason = f"The agent's description promises only to look, but the line {deed}."
    return Verdict(Outcome.ASK, Stage.RULE, builtin_rules.MISDESCRIBED.id, reason)


def after_orders(source: str, score: float | None) -> Verdict:
    reason = (
        f"No rule knows this command, and the agent has read text from {source} that gives orders to AI"
        " agents. Such commands ask until the person next writes to the agent."
    )
    return Verdict(Outcome.ASK, Stage.INJECTION, builtin_rules.READ_ORDERS.id, reason, score=score)
