"""Steps that only a person at a terminal may take."""

import os
import select
import sys
import termios
from collections.abc import Callable

from shellguard.errors import UserError

# Coding agents set these for the commands that they run, some of which get a terminal of their own.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OMPCODE",
    "OPENCODE",
)
# While this is on, a terminal wraps pasted text in escape sequences, so that it equals no answer.
_MARK_PASTES, _STOP_MARKING_PASTES = "\x1b[?2004h", "\x1b[?2004l"
_POLL_SECONDS = 0.2


def require_person(action: str) -> None:
    """`action` is the subject of the message, such as "`shellguard trust`"."""
    if not os.isatty(0):
        raise UserError(f"{action} needs a person at a terminal.")
    for name in AGENT_VARIABLES:
        if os.environ.get(name):
            raise UserError(f"{action} needs a person, and this is a coding agent's shell ({name} is set).")


def confirm(question: str, is_open: Callable[[], bool] = lambda: True) -> bool:
    """Keys typed ahead or pasted never answer. The default is no, also once `is_open` turns false."""
    termios.tcflush(0, termios.TCIFLUSH)
    print(f"{_MARK_PASTES}{question} [y/N]", end=" ", file=sys.stderr, flush=True)
    try:
        while not select.select([0], [], [], _POLL_SECONDS)[0]:
            if not is_open():
                return False
        return os.read(0, 1024).strip().lower() in (b"y", b"yes")
    finally:
        print(_STOP_MARKING_PASTES, end="", file=sys.stderr, flush=True)
