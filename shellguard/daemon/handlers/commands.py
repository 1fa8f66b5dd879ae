"""What `shellguard pass`, `approve` and `daemon status` ask of the daemon. Each result goes back as JSON."""

import os
import time
from collections.abc import Callable

from shellguard.daemon.state import DaemonState
from shellguard.daemon.transport.message import Message
from shellguard.sessions.agent_process import ancestors
from shellguard.sessions.grants import GRANT_SECONDS
from shellguard.ui import cards


def _show_refusal(state: DaemonState, message: Message) -> dict[str, str] | None:
    refusal = state.grants.refusal(message.subject)
    if refusal is None:
        return None
    when = f"{time.time() - refusal.time:.0f} s ago"
    context = [("folder", refusal.decision.request.cwd), ("caller", refusal.caller), ("when", when)]
    return {
        "id": refusal.id,
        "card": cards.card(refusal.decision, context, heading="shellguard refused this line"),
    }


def _give_pass(state: DaemonState, message: Message) -> str | None:
    refusal = state.grants.refusal(message.subject)
    if refusal is None:
        return None
    state.grants.give_pass(refusal)
    state.record("pass", refusal.decision, refusal.caller, refusal.id)
    request, terminals = refusal.decision.request, state.shells.terminals()
    terminal = next((terminals[one.pid] for one in ancestors(message.pid) if one.pid in terminals), None)
    is_same_folder = os.path.realpath(request.cwd) == message.cwd
    if terminal and terminal is state.shells.find(request.session) and is_same_folder:
        terminal.next_line = request.line.strip()
        return "Passed. It runs now."
    return f"Passed. The same line may run once in that folder, within {GRANT_SECONDS // 60} minutes."


def _show_ask(state: DaemonState, message: Message) -> dict[str, str] | None:
    ask = state.approver.look()
    if ask is None:
        return None
    context = [("folder", ask.decision.request.cwd), ("caller", ask.caller)]
    return {"id": ask.id, "card": cards.card(ask.decision, context, colour=not message.plain)}


COMMANDS: dict[str, Callable[[DaemonState, Message], object]] = {
    "ping": lambda state, message: True,
    "show-refusal": _show_refusal,
    "give-pass": _give_pass,
    "show-ask": _show_ask,
    "answer-ask": lambda state, message: state.approver.answer(message.subject, message.answer == "yes"),
    "leave": lambda state, message: state.approver.leave(),
}
