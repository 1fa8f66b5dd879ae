"""One answer for an event that reaches several of our hooks, such as the user's and a project's."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from shellguard.recent import Recent
from shellguard.verdict import Outcome

_KEPT_SECONDS = 5
_MAX_KEPT = 64


class Answer(NamedTuple):
    """What a hook is told, before it is put into an agent's format."""

    outcome: Outcome = Outcome.ALLOW
    text: str = ""
    approves: bool = False  # the agent may skip its own prompt


@dataclass
class _Entry:
    hooks: set[str] = field(default_factory=set)
    is_done: threading.Event = field(default_factory=threading.Event)
    answer: Answer | None = None
    expiry: float = float("inf")


class Repeats:
    """Otherwise the first hook would spend a pass, and the second would refuse the call."""

    def __init__(self) -> None:
        self._entries = Recent[int, _Entry](_MAX_KEPT)
        self._lock = threading.Lock()

    def once(
        self, event: Hashable, hook: str, answer: Callable[[], Answer], wait: Callable[[], None]
    ) -> Answer:
        """The same event from the same hook is a new call. `wait` is called each second of waiting."""
        key = hash(event)
        with self._lock:
            entry = self._entries.get(key)
            if entry is None or hook in entry.hooks or time.monotonic() >= entry.expiry:
                entry = _Entry()
            is_repeat = bool(entry.hooks)
            entry.hooks.add(hook)
            self._entries[key] = entry
        if is_repeat:
            while not entry.is_done.wait(1):
                wait()
            return answer() if entry.answer is None else entry.answer
        try:
            entry.answer = answer()
            return entry.answer
        finally:
            entry.expiry = time.monotonic() + _KEPT_SECONDS
            entry.is_done.set()
