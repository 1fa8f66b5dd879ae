"""The first stage: what the rules say about one call."""

import time
from collections.abc import Iterable
from itertools import takewhile

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.impact import Impact
from shellguard.policy.catalogue import Applicable
from shellguard.policy.decision import Finding, Status
from shellguard.policy.detectors import UNLESS_TYPED
from shellguard.policy.matching import holds
from shellguard.policy.schema import Rule
from shellguard.programs.help import asks_for_help_on
from shellguard.programs.schema import Action, Condition
from shellguard.request import Caller
from shellguard.verdict import STRICTNESS, Outcome

_HELP = Rule(id="command.help", verdict=Outcome.ALLOW, reason="Only asks for a command's help.", when=())


def _found(
    call: Call, rule: Rule, outcome: Outcome, stake: str = "", effect: Effect | None = None
) -> Finding:
    status = Status.CLEARED if outcome is Outcome.ALLOW else Status.STOPPED
    return Finding(call, status, rule, outcome, stake, effect)


def _strictest(findings: Iterable[Finding]) -> Finding | None:
    return max(findings, key=lambda finding: STRICTNESS[finding.outcome], default=None)


def apply_rules(
    applicable: Applicable, impact: Impact, index: int, caller: Caller, deadline: float
) -> Finding | None:
    """An `allow` finding clears the call. Effects that are left at the deadline are not looked at."""
    call = impact.calls[index]
    on_command = _on_command(applicable, impact, index, caller)
    if not call.effects:
        return on_command
    reading_counts = Action.READ in applicable.on_effect
    effects = [effect for effect in call.effects if reading_counts or effect.action is not Action.READ]
    on_effects = []
    for effect in takewhile(lambda _: time.monotonic() < deadline, effects):
        on_effects.append(finding := _on_effect(applicable, impact, index, effect, caller))
        if finding and finding.outcome is Outcome.BLOCK:
            return finding
    finding = _strictest(filter(None, (on_command, *on_effects)))
    if finding is None or finding.outcome is not Outcome.ALLOW or on_command:
        return finding
    return finding if all(on_effects) and _does_nothing_else(call) else None


def _on_command(applicable: Applicable, impact: Impact, index: int, caller: Caller) -> Finding | None:
    call = impact.calls[index]
    extras = bool(call.signs), bool(call.statements), bool(call.assignments)
    for rule, when, verdict in applicable.on_command[extras]:
        if (stake := holds(when, impact, index)) is None:
            continue
        if asks_for_help_on(call.invocation, when):
            return _found(call, _HELP, Outcome.ALLOW)
        if _counts(when, verdict, call, caller):
            return _found(call, rule, verdict, stake)
    return None


def _counts(when: Condition, verdict: Outcome, call: Call, caller: Caller) -> bool:
    if caller is Caller.TERMINAL and when.detector in UNLESS_TYPED:
        return False
    if call.inert and when.command and verdict is not Outcome.ALLOW:
        return False
    if call.origin and verdict is Outcome.ASK:  # in a script, only a definite finding counts
        return _resolves(call.cwd) and all(map(_resolves, call.invocation.words))
    return True


def _resolves(value: str) -> bool:
    return not marks.has_opaque(value.replace(marks.UNSET, ""))


def _on_effect(
    applicable: Applicable, impact: Impact, index: int, effect: Effect, caller: Caller
) -> Finding | None:
    call = impact.calls[index]
    if call.origin and not _resolves(effect.path):
        return None
    for rule, when, verdict in applicable.on_effect.get(effect.action, ()):
        if (stake := holds(when, impact, index, effect)) is None:
            continue
        if verdict is Outcome.ALLOW:
            return _found(call, rule, verdict, stake, effect)
        # An agent's shell may have a value for a variable that its hook cannot see.
        is_guess = caller is Caller.AGENT and marks.UNSET in effect.path
        stake = stake or impact.facts(index, effect).stake
        return _found(call, rule, Outcome.ASK if is_guess else verdict, stake, effect)
    return None


def _does_nothing_else(call: Call) -> bool:
    """Whether its effects on files are all there is to the call."""
    description = call.invocation.description
    is_open_ended = description is not None and (description.sends or description.tasks)
    return not is_open_ended and all(statement.endswith(":read") for statement in call.statements)
