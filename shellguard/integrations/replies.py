"""What a hook prints, in each agent's format."""

import json

from shellguard.integrations.agents import AGENTS
from shellguard.integrations.tools import well_formed
from shellguard.verdict import Outcome

_ENVELOPE = "hookSpecificOutput"


def verdict(agent: str, outcome: Outcome, message: str = "", approve: bool = False, event: str = "") -> str:
    """An allow gives no decision unless `approve` is set; its message is a notice for the person."""
    shape = AGENTS[agent].reply
    if outcome != Outcome.ALLOW:
        decision = "ask" if outcome == Outcome.ASK else "deny"
    elif approve and shape.approves:
        decision = "allow"
    else:
        return json.dumps({**shape.with_notice, shape.notice: message}) if message else shape.no_opinion
    # Codex runs the command if a denial has no reason.
    reason = well_formed(message) or f"shellguard: {outcome}"
    body = {shape.decision: decision} | dict.fromkeys(shape.reasons, reason)
    if decision == "ask" and shape.question:
        body[shape.question] = reason
    if shape.has_envelope:
        return json.dumps({_ENVELOPE: {"hookEventName": event or "PreToolUse", **body}})
    return json.dumps(body)


def acknowledgement(agent: str, event: str, context: str = "") -> str:
    """For an event that needs no decision. After a call, `context` is told to the model."""
    shape = AGENTS[agent].reply
    if not context:
        return shape.acknowledgement
    envelope, _, key = shape.context.rpartition(".")
    body = {key: well_formed(context)}
    return json.dumps({envelope: {"hookEventName": event, **body}} if envelope else body)
