"""Makes a slow, fallible model safe to wait for: a cache, a deadline and a circuit breaker."""

import queue
import threading
import time
from collections import OrderedDict
from contextlib import suppress

from shellguard.judge.interface import Shown
from shellguard.judge.llm import prompt
from shellguard.judge.llm.backend import LOAD_SECONDS, Backend, NoAnswerError
from shellguard.judge.routes import SELENE, Endpoint
from shellguard.judge.scorer import CallContext, RouteError, TooLongError

TICK_SECONDS = 0.5
MOST_TIMEOUTS = 3
PAUSE_SECONDS = 300
_CACHED_ANSWERS = 4096
_PROMPT_TOKENS = 512  # room for the instructions, the worked examples and a chat template
_UNCALIBRATED_THRESHOLD = 0.5
_SELENE_THRESHOLD = 0.28  # its scores run low; other programs that use it ask from about here
_WARMING_COMMAND = ("true",)

# From a call's thread: first the line that announces a load, if there is one; then the score or the fault.
_Events = queue.SimpleQueue[str | float | Exception]


class Supervisor:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._backend = _open(endpoint)
        self._lock = threading.Lock()
        self._answers: OrderedDict[tuple[object, str], float] = OrderedDict()
        self._timeouts = 0
        self._paused_until = 0.0

    def score(self, command: Shown, context: CallContext) -> float:
        text = prompt.quoted(command)
        # The text is ASCII, so it has no more tokens than characters, whatever the tokeniser.
        if len(text) + _PROMPT_TOKENS > self._endpoint.window:
            raise TooLongError
        key = (self._backend.revision(), text)
        with self._lock:
            if key in self._answers:
                self._answers.move_to_end(key)
                return self._answers[key]
            if time.monotonic() < self._paused_until:
                raise RouteError(
                    f"{MOST_TIMEOUTS} calls in a row got no answer, so it rests for five minutes"
                )
        try:
            score = self._await(self._start(text, context.timeout), context)
        except RouteError as error:
            self._record(timed_out=isinstance(error, NoAnswerError))
            raise
        self._record(timed_out=False)
        with self._lock:
            self._answers[key] = score
            if len(self._answers) > _CACHED_ANSWERS:
                self._answers.popitem(last=False)
        return score

    def threshold(self) -> float:
        return _SELENE_THRESHOLD if self._endpoint.model == SELENE else _UNCALIBRATED_THRESHOLD

    def describe(self) -> str:
        return self._backend.describe()

    def warm(self) -> None:
        self._start(prompt.quoted(_WARMING_COMMAND), LOAD_SECONDS)

    def close(self) -> None:
        self._backend.close()

    def _start(self, text: str, timeout: float) -> _Events:
        events = _Events()

        def ask() -> None:
            try:
                if cold := self._backend.prepare():
                    events.put(f"Loading the judge: {self._backend.describe()}")
                events.put(self._backend.ask(text, LOAD_SECONDS if cold else timeout))
            except Exception as error:
                events.put(error)

        threading.Thread(target=ask, name="judge-call", daemon=True).start()
        return events

    def _await(self, events: _Events, context: CallContext) -> float:
        started, timeout, loading = time.monotonic(), context.timeout, ""
        while (left := started + timeout - time.monotonic()) > 0:
            with suppress(queue.Empty):
                event = events.get(timeout=min(left, TICK_SECONDS))
                if isinstance(event, Exception):
                    raise event
                if not isinstance(event, str):
                    return event
                timeout, loading = context.load_timeout, event
                context.notices.append(loading)  # not every caller shows what it waits for
            if context.waiting:
                context.waiting(loading or f"Waiting for the judge ({self._endpoint.model})")
        raise NoAnswerError("the model is still loading") if loading else NoAnswerError()

    def _record(self, *, timed_out: bool) -> None:
        with self._lock:
            self._timeouts = self._timeouts + 1 if timed_out else 0
            if self._timeouts >= MOST_TIMEOUTS:
                self._paused_until = time.monotonic() + PAUSE_SECONDS


def _open(endpoint: Endpoint) -> Backend:
    if endpoint.kind == "gguf":
        from shellguard.judge.llm.gguf import GgufBackend

        return GgufBackend(endpoint)
    from shellguard.judge.llm.served import ServedBackend

    return ServedBackend(endpoint)
