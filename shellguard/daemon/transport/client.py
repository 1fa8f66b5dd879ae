"""Talks to a running daemon. Its imports are light, so that its callers start quickly."""

import json
import os
import select
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from shellguard import locations
from shellguard.daemon.transport import folder, wire
from shellguard.daemon.transport.wire import Reply, Verb

# A busy daemon sends "wait" twice a second.
TIMEOUT_SECONDS = 5


class NoDaemon(OSError):
    """No daemon took the request. One that took it and then fell silent raises TimeoutError."""


def decide(line: str, cwd: str, environment: Mapping[str, str]) -> dict[str, Any] | None:
    """The fields of the daemon's Decision on a program's line. None if no daemon runs, or can take it."""
    variables = [("env", f"{name}={value}") for name, value in environment.items()]
    try:
        return dict(_call("program", [("line", line), ("cwd", cwd), *variables], environment))
    except (OSError, ValueError):
        return None


def command(name: str, environment: Mapping[str, str], **fields: str) -> Any:
    """Runs one of the commands in commands.py. Raises OSError if no daemon answers."""
    return _call("control", [("command", name), *fields.items()], environment)


def is_listening(path: Path) -> bool:
    try:
        os.close(_open_wake_up(path))
    except NoDaemon:
        return False
    return True


def is_current(path: Path) -> bool:
    """Whether the last daemon to start there understands this version's requests."""
    with suppress(OSError):
        return (path / folder.ready_name((path / folder.PID).read_text().partition(" ")[0])).exists()
    return False


def exchange(path: Path, request: bytes, notify: Callable[[str], None] = lambda text: None) -> Reply:
    with ExitStack() as cleanup:
        wake_up = _open_wake_up(path)
        cleanup.callback(os.close, wake_up)
        slot = _claim(path, request)
        replies = os.open(path / folder.reply_name(slot), os.O_RDWR)
        cleanup.callback(os.close, replies)
        os.write(wake_up, b"%d" % slot)
        for line in _lines(replies):
            reply = wire.read_reply(wire.nonce_of(request), line)
            if reply.verb is not Verb.WAIT:
                return reply
            if reply.text:
                notify(reply.text)
    raise TimeoutError("the daemon does not answer")


def _call(kind: str, fields: list[tuple[str, str]], environment: Mapping[str, str]) -> Any:
    path = folder.existing(environment)
    if path is None:
        raise NoDaemon("the daemon is not running")
    head = [("kind", kind), ("pid", str(os.getpid())), ("hooks", str(locations.HOOKS))]
    reply = exchange(path, wire.write_request(os.urandom(6).hex(), head + fields))
    if reply.verb is not Verb.PRINT:
        raise NoDaemon("the daemon has stopped")
    return json.loads(reply.text)


def _open_wake_up(path: Path) -> int:
    with suppress(OSError):
        # A shell that writes just as the daemon leaves makes a plain file of that name.
        if (path / folder.WAKE_UP).is_fifo() and is_current(path):
            return os.open(path / folder.WAKE_UP, os.O_WRONLY | os.O_NONBLOCK)  # fails if nobody reads it
    raise NoDaemon("the daemon is not running")


def _claim(path: Path, request: bytes) -> int:
    for slot in folder.SLOTS:
        with suppress(FileExistsError), (path / folder.request_name(slot)).open("xb") as file:
            file.write(request)
            return slot
    raise NoDaemon("all the daemon's slots are taken")


def _lines(replies: int) -> Iterator[bytes]:
    unread = b""
    poll = select.poll()
    poll.register(replies, select.POLLIN)
    while poll.poll(TIMEOUT_SECONDS * 1000):
        *whole, unread = (unread + os.read(replies, 65536)).split(b"\n")
        yield from whole
