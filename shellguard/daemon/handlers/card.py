"""Shows a terminal's approval card, and acts on the key that the person presses."""

import time

from shellguard.config import exceptions
from shellguard.daemon.handlers.context import Context
from shellguard.daemon.transport.wire import Reply, Verb
from shellguard.errors import UserError
from shellguard.policy.decision import Decision
from shellguard.request import Caller
from shellguard.sessions.shells import Card, Shell
from shellguard.ui import cards, details

_YES, _ALWAYS = ("y", "yes"), ("a", "always")
_POLL_SECONDS = 0.1


def show(context: Context, terminal: Shell, shown: Decision, decisions: list[Decision]) -> None:
    """`terminal` is the calling shell, or the one above it at which a person waits."""
    shell = context.shell
    card = shell.turn.card = Card(shown, decisions, cards.choices(shown, is_own_terminal=terminal is shell))
    while terminal is not shell and not context.state.shells.claim_terminal(terminal, shell):
        context.send(Reply(Verb.WAIT))
        time.sleep(_POLL_SECONDS)
    context.record("ask", shown)
    context.send(Reply(Verb.ASK, f"{cards.card(shown, colour=not context.message.plain)}\n{card.choices}"))


def approved_by_answer(context: Context) -> list[Decision]:
    """What may now run. If nothing may, the reply has been sent: a refusal, or a further question."""
    shell, key = context.shell, context.message.answer.strip().lower()
    card = shell.turn.card
    assert card is not None
    if question := _further_question(card, key):
        context.send(Reply(Verb.ASK, question))
        return []
    shell.turn.card = None
    is_approved = key in _YES + _ALWAYS
    context.state.record("yes" if is_approved else "no", card.shown, Caller.TERMINAL)
    if not is_approved:
        if key == cards.SAFER_KEY and shell.has_person:
            shell.next_line = card.shown.verdict.safer or ""
        context.send(Reply(Verb.REFUSE, shell.next_line and cards.notice(f"running: {shell.next_line}")))
        return []
    if card.offers_exception:
        _add_exceptions(context, card.shown)
    elif key in _ALWAYS:
        shell.always |= {decision.request.line: decision.as_approval() for decision in card.decisions}
    return card.decisions


def _further_question(card: Card, key: str) -> str:
    if card.offers_exception:
        return ""
    if key == cards.DETAILS_KEY:
        return f"{details.in_full(card.shown)}\n{card.choices}"
    if key == cards.EXCEPTION_KEY and card.shown.exceptions:
        card.offers_exception = True
        return f"{cards.exceptions(card.shown.exceptions)}\nAdd this, and run the line? [y/N]"
    return ""


def _add_exceptions(context: Context, decision: Decision) -> None:
    try:
        exceptions.add(sorted(decision.exceptions), context.message.environment)
    except UserError as error:
        context.send(Reply(Verb.WAIT, cards.notice(str(error))))
