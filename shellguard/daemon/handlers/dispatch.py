"""Sends each kind of request to what answers it."""

import json
from collections.abc import Callable

from shellguard.daemon.handlers import agent, shell
from shellguard.daemon.handlers.commands import COMMANDS
from shellguard.daemon.handlers.context import Context, NeedsValues
from shellguard.daemon.state import DaemonState
from shellguard.daemon.transport.message import Kind, MalformedRequest, Message
from shellguard.daemon.transport.wire import Reply, Send, Verb
from shellguard.request import Request


def answer(state: DaemonState, message: Message, send: Send) -> None:
    """Sends any number of "wait" replies, and then one other."""
    try:
        _HANDLERS[message.kind](Context(state, message, send))
    except NeedsValues as needed:
        send(Reply(Verb.WANT, str(needed)))


def _answer_program(context: Context) -> None:
    message = context.message
    if message.too_large:
        raise MalformedRequest("the request is too large")
    request = Request(message.lines[0], message.cwd, message.environment)
    decision = context.state.guard.decide(request, lambda _: context.send(Reply(Verb.WAIT)))
    context.send(Reply(Verb.PRINT, json.dumps(decision.summary())))


def _answer_command(context: Context) -> None:
    command = COMMANDS.get(context.message.command)
    if command is None:
        raise MalformedRequest("there is no such command")
    context.send(Reply(Verb.PRINT, json.dumps(command(context.state, context.message))))


_HANDLERS: dict[Kind, Callable[[Context], None]] = {
    Kind.TERMINAL: shell.answer_line,
    Kind.SANDBOX: shell.answer_line,
    Kind.ANSWER: shell.take_answer,
    Kind.DONE: shell.finish_line,
    Kind.AGENT: agent.answer_event,
    Kind.PROGRAM: _answer_program,
    Kind.CONTROL: _answer_command,
}
