"""The first stage: what the rules say about one call."""

import time
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.impact import Impact
from shellguard.policy.builtin_rules import HELP
from shellguard.policy.catalogue import Applicable, Clause
from shellguard.policy.decision import Finding, Status
from shellguard.policy.detectors import UNLESS_TYPED
from shellguard.policy.exceptions import Exceptions, lifting
from shellguard.policy.matching import detected, fits_call, fits_target, holds
from shellguard.policy.schema import Rule
from shellguard.programs.help import asks_for_help_on
from shellguard.programs.schema import Action, Condition
from shellguard.request import Caller
from shellguard.verdict import STRICTNESS, Outcome


class _Match(NamedTuple):
    rule: Rule
    when: Condition
    outcome: Outcome
    stake: str = ""
    effect: Effect | None = None


def apply_rules(
    applicable: Applicable,
    impact: Impact,
    index: int,
    caller: Caller,
    exceptions: Exceptions,
    deadline: float,
) -> Finding | None:
    """None if no rule speaks for the whole call. Effects that are left at the deadline are not looked at."""
    call = impact.calls[index]
    on_command = _first(_on_command(applicable, impact, index, caller), call, exceptions)
    if not call.effects:
        return on_command
    reading_counts = Action.READ in applicable.on_effect
    effects = [effect for effect in call.effects if reading_counts or effect.action is not Action.READ]
    environment, on_effects = impact.workspace.environment, []
    clauses = {
        action: [
            one for one in applicable.on_effect.get(action, ()) if fits_call(one.when, call, environment)
        ]
        for action in {effect.action for effect in effects}
    }
    for effect in takewhile(lambda _: time.monotonic() < deadline, effects):
        finding = _first(_on_effect(clauses[effect.action], impact, index, effect, caller), call, exceptions)
        on_effects.append(finding)
        if finding and finding.outcome is Outcome.BLOCK:
            return finding
    found = list(filter(None, (on_command, *on_effects)))
    if stops := [finding for finding in found if finding.status is Status.STOPPED]:
        strictest = max(stops, key=lambda finding: STRICTNESS[finding.outcome])
        return replace(strictest, exceptions=lifting(stop.exceptions for stop in stops))
    return found[0] if found and (on_command or (all(on_effects) and _does_nothing_else(call))) else None


def _first(matches: Iterator[_Match], call: Call, exceptions: Exceptions) -> Finding | None:
    """The first match decides, but an ask that has an exception gives way to the next ask."""
    first = next(matches, None)
    if first is None:
        return None
    if first.outcome is not Outcome.ASK:
        status = Status.STOPPED if first.outcome is Outcome.BLOCK else Status.CLEARED
        return Finding(call, status, first.rule, first.outcome, first.stake, first.effect)
    asks = [first, *takewhile(lambda match: match.outcome is Outcome.ASK, matches)]
    needed = [(ask, exceptions.narrowest(call, ask.rule.id, ask.when, ask.effect)) for ask in asks]
    needed = [(ask, exception) for ask, exception in needed if exception not in exceptions.stored]
    if not needed:
        return Finding(call, Status.APPROVED)
    ask = needed[0][0]
    offered = lifting({exception} if exception else () for _, exception in needed)
    return Finding(call, Status.STOPPED, ask.rule, ask.outcome, ask.stake, ask.effect, offered)


def _on_command(applicable: Applicable, impact: Impact, index: int, caller: Caller) -> Iterator[_Match]:
    call = impact.calls[index]
    extras = bool(call.signs), bool(call.statements), bool(call.assignments)
    for rule, when, verdict in applicable.on_command[extras]:
        if (stake := holds(when, impact, index)) is None:
            continue
        if asks_for_help_on(call.invocation, when):
            yield _Match(HELP, when, Outcome.ALLOW)
        elif _counts(when, verdict, call, caller):
            yield _Match(rule, when, verdict, stake)


def _counts(when: Condition, verdict: Outcome, call: Call, caller: Caller) -> bool:
    if caller is Caller.TERMINAL and when.detector in UNLESS_TYPED:
        return False
    if call.inert and when.command and verdict is not Outcome.ALLOW:
        return False
    if call.is_in_local_script and verdict is Outcome.ASK:
        return _resolves(call.cwd) and all(map(_resolves, call.invocation.words))
    return True


def _resolves(value: str) -> bool:
    return not marks.has_opaque(value.replace(marks.UNSET, ""))


def _on_effect(
    clauses: list[Clause], impact: Impact, index: int, effect: Effect, caller: Caller
) -> Iterator[_Match]:
    if not clauses or (impact.calls[index].is_in_local_script and not _resolves(effect.path)):
        return
    # An agent's shell may have a value for a variable that its hook cannot see.
    is_guess = caller is Caller.AGENT and marks.UNSET in effect.path
    facts = impact.facts(index, effect)
    for rule, when, verdict in clauses:
        if not fits_target(when.target, facts) or (stake := detected(when, impact, index)) is None:
            continue
        if verdict is Outcome.ALLOW:
            yield _Match(rule, when, verdict, stake, effect)
        else:
            yield _Match(rule, when, Outcome.ASK if is_guess else verdict, stake or facts.stake, effect)


def _does_nothing_else(call: Call) -> bool:
    """Whether its effects on files are all there is to the call."""
    description = call.invocation.description
    is_open_ended = description is not None and (description.sends or description.tasks)
    return not is_open_ended and not call.has_changing_statement
