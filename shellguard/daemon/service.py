"""Sends each kind of request to what answers it."""

import json
from collections.abc import Callable

import msgspec

from shellguard.daemon import agent_visits, shell_visits
from shellguard.daemon.checker import NeedsValues
from shellguard.daemon.commands import COMMANDS
from shellguard.daemon.desk import Desk, Send, Visit
from shellguard.daemon.message import Kind, MalformedRequest, Message
from shellguard.daemon.wire import Reply, Verb
from shellguard.request import Request


def answer(desk: Desk, message: Message, send: Send) -> None:
    """Sends any number of "wait" replies, and then one other."""
    try:
        _ANSWERS[message.kind](Visit(desk, message, send))
    except NeedsValues as needed:
        send(Reply(Verb.WANT, str(needed)))


def _answer_program(visit: Visit) -> None:
    message = visit.message
    if message.too_large:
        raise MalformedRequest("the request is too large")
    request = Request(message.lines[0], message.cwd, message.environment)
    decision = visit.desk.guard.decide(request, lambda _: visit.send(Reply(Verb.WAIT)))
    visit.send(Reply(Verb.PRINT, json.dumps(msgspec.to_builtins(decision))))


def _answer_command(visit: Visit) -> None:
    command = COMMANDS.get(visit.message.command)
    if command is None:
        raise MalformedRequest("there is no such command")
    visit.send(Reply(Verb.PRINT, json.dumps(command(visit.desk, visit.message))))


_ANSWERS: dict[Kind, Callable[[Visit], None]] = {
    Kind.TERMINAL: shell_visits.answer_line,
    Kind.SANDBOX: shell_visits.answer_line,
    Kind.ANSWER: shell_visits.take_answer,
    Kind.AGENT: agent_visits.answer_event,
    Kind.PROGRAM: _answer_program,
    Kind.CONTROL: _answer_command,
}
