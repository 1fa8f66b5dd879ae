"""What a hook runs when the daemon does not answer: its request in, the reply out.

The daemon is started or replaced and gets the request. If that fails, this process is the checker.
"""

import os
import signal
import sys
from contextlib import suppress

from shellguard.daemon import control
from shellguard.daemon.transport import client, folder, wire
from shellguard.daemon.transport.wire import Reply, Verb
from shellguard.errors import UserError

_ATTEMPTS = 3  # the first daemon may be stuck, and the second out of date


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.umask(0o077)  # the shell's own may keep even this user from reading what is written
    request = sys.stdin.buffer.read()
    with suppress(UserError):
        control.start()
    if path := folder.existing(os.environ):
        with suppress(OSError):  # other shells wait for as long as this is there
            (path / folder.STARTER).unlink()
    if request:
        sys.stdout.buffer.write(wire.write_reply(wire.nonce_of(request), answer(request)))


def answer(request: bytes) -> Reply:
    for _ in range(_ATTEMPTS):
        try:
            reply = _deliver(request)
        except (OSError, UserError):
            break
        if reply.verb is not Verb.DOWN:
            return reply
    return _answer_without_daemon(request)


def _deliver(request: bytes) -> Reply:
    path = folder.prepare(os.environ)
    if not client.is_listening(path):
        return client.exchange(control.start(), request, _print_notice)
    # A daemon that listens and yet failed the hook is busy, or else stuck.
    daemon = control.process(os.environ)
    if not (daemon and control.is_suspended(daemon)):
        with suppress(TimeoutError):
            return client.exchange(path, request, _print_notice)
    if daemon:
        control.end(daemon)
    return Reply(Verb.DOWN)


def _answer_without_daemon(request: bytes) -> Reply:
    from shellguard.daemon.handlers import dispatch
    from shellguard.daemon.state import DaemonState
    from shellguard.daemon.transport.message import read_message

    replies: list[Reply] = []

    def send(reply: Reply) -> None:
        if reply.verb is not Verb.WAIT:
            replies.append(reply)
        elif reply.text:
            _print_notice(reply.text)

    state = DaemonState(is_lasting=False)
    try:
        dispatch.answer(state, read_message(request), send)
    finally:
        state.close()
    return replies[0]


def _print_notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
