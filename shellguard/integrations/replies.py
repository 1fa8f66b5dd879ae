"""What a hook prints, in each agent's format."""

import json

from shellguard.integrations.agents import AGENTS
from shellguard.integrations.tools import well_formed
from shellguard.verdict import Outcome

_ENVELOPE = "hookSpecificOutput"


def verdict(agent: str, outcome: Outcome, message: str = "", approve: bool = False, event: str = "") -> str:
    """An allow gives no decision unless `approve` is set; its message is a notice for the person."""
    spec = AGENTS[agent].reply
    if outcome != Outcome.ALLOW:
        decision = "ask" if outcome == Outcome.ASK else "deny"
    elif approve and spec.approves:
        decision = "allow"
    else:
        return json.dumps({**spec.with_notice, spec.notice: message}) if message else spec.no_opinion
    # Codex runs the command if a denial has no reason.
    reason = well_formed(message) or f"shellguard: {outcome}"
    body = {spec.decision: decision} | dict.fromkeys(spec.reasons, reason)
    if decision == "ask" and spec.question:
        body[spec.question] = reason
    if spec.has_envelope:
        return json.dumps({_ENVELOPE: {"hookEventName": event or "PreToolUse", **body}})
    return json.dumps(body)


def acknowledgement(agent: str, event: str, context: str = "") -> str:
    """For an event that needs no decision. After a call, `context` is told to the model."""
    spec = AGENTS[agent].reply
    if not context:
        return spec.acknowledgement
    envelope, _, key = spec.context.rpartition(".")
    body = {key: well_formed(context)}
    return json.dumps({envelope: {"hookEventName": event, **body}} if envelope else body)
