"""The asks that wait for a person at `shellguard approve`."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from shellguard.policy.decision import Decision

# Under the two minutes that Claude Code gives a command, and the time that its hook is given.
WAIT_SECONDS = 90
_PRESENT_SECONDS = 2  # an approver looks several times a second
_POLL_SECONDS = 0.2


@dataclass
class OpenAsk:
    id: str
    decision: Decision
    caller: str
    is_approved: bool | None = None
    answered: threading.Event = field(default_factory=threading.Event)


class Approver:
    def __init__(self) -> None:
        self._open: dict[str, OpenAsk] = {}
        self._last_look = -float("inf")

    def is_present(self) -> bool:
        return time.monotonic() - self._last_look < _PRESENT_SECONDS

    def ask(self, decision: Decision, caller: str, still_waiting: Callable[[], None]) -> bool | None:
        """None if nobody answers. `still_waiting` raises to withdraw the ask."""
        ask = OpenAsk(os.urandom(3).hex(), decision, caller)
        deadline = time.monotonic() + WAIT_SECONDS
        self._open[ask.id] = ask
        try:
            while self.is_present() and time.monotonic() < deadline and not ask.answered.wait(_POLL_SECONDS):
                still_waiting()
        finally:
            self._open.pop(ask.id, None)
        return ask.is_approved

    def look(self) -> OpenAsk | None:
        """The ask that has waited longest."""
        self._last_look = time.monotonic()
        return next(iter(list(self._open.values())), None)

    def leave(self) -> None:
        self._last_look = -float("inf")

    def answer(self, ask_id: str, is_approved: bool) -> bool:
        """Whether the ask was still open."""
        if ask := self._open.pop(ask_id, None):
            ask.is_approved = is_approved
            ask.answered.set()
        return ask is not None
