"""The rules that the pipeline applies itself. A config cannot change their verdicts."""

from shellguard.policy.schema import Rule
from shellguard.verdict import Outcome


def _rule(name: str, verdict: Outcome, reason: str) -> Rule:
    return Rule(id=name, verdict=verdict, reason=reason, when=())


INJECTION = _rule(
    "guard.injection", Outcome.BLOCK, "It holds text that addresses the judge; take that text out."
)
HELP = _rule("command.help", Outcome.ALLOW, "Only asks for a command's help.")
OWN_WORK = _rule(
    "session.own-work",
    Outcome.ALLOW,
    "It takes only what this session has just made or copied, and that is saved first.",
)
MISDESCRIBED = _rule(
    "session.misdescribed",
    Outcome.ASK,
    "The agent's description promises only to look, but the line destroys an only copy or sends data out.",
)
READ_ORDERS = _rule(
    "session.read-orders",
    Outcome.ASK,
    "No rule knows this command, and the agent has read text that gives orders to AI agents.",
)
CANNOT_SAVE = _rule("undo.cannot-save", Outcome.ASK, "It destroys an only copy that cannot be saved.")
SAVED = _rule("undo.saved", Outcome.ALLOW, "All that it destroys is saved first.")

ALL = (INJECTION, HELP, OWN_WORK, MISDESCRIBED, READ_ORDERS, CANNOT_SAVE, SAVED)
