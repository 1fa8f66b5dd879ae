"""Puts each command to the first named route that answers."""

import contextlib
import threading
from collections.abc import Mapping

from msgspec import Struct, structs

from shellguard.judge.interface import Estimate, JudgeConfig, Question, Waiting
from shellguard.judge.routes import Endpoint, named_routes, resolve
from shellguard.judge.scorer import Asker, RouteError, Scorer, TooLongError

_MOST_ENDPOINTS = 32
_LOAD_PATIENCE = 3  # a line waits this many time-outs for a model that is loading


class _GaveUp(Exception):
    """Carries what `waiting` raised past the handlers that turn a fault into a notice."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


class _Inquiry(Struct):
    """The state of one question."""

    question: Question
    names: tuple[str, ...]
    waiting: Waiting | None
    notices: list[str] = []
    failures: dict[str, str] = {}  # a route that failed is not asked again about this line

    def wait(self, line: str) -> None:
        try:
            if self.waiting:
                self.waiting(line)
        except Exception as error:
            raise _GaveUp(error) from None


class Judge:
    """Holds the loaded models. Thread-safe: a slow route holds up only its own caller."""

    def __init__(self) -> None:
        self._scorers: dict[Endpoint, Scorer] = {}
        self._lock = threading.Lock()

    def estimate(self, question: Question, waiting: Waiting | None = None) -> Estimate:
        """Raises nothing but what `waiting` raises."""
        inquiry = _Inquiry(question, named_routes(question.config, question.environment), waiting)
        try:
            estimates = [self._estimate_one(index, inquiry) for index in range(len(question.commands))]
        except _GaveUp as gave_up:
            raise gave_up.reason from None
        gravest = max(estimates, key=_gravity, default=Estimate())
        if not (inquiry.failures or inquiry.notices):
            return gravest
        return structs.replace(gravest, notices=_notices(inquiry, gravest))

    def warm(self, config: JudgeConfig, environment: Mapping[str, str]) -> None:
        """Loads the built-in model; a language model only if every command will be put to it."""
        names = named_routes(config, environment)
        judges_everything = environment.get("SHELLGUARD_ALLOWLIST") == "0"
        for name in names:
            with contextlib.suppress(RouteError):  # the first estimate reports it
                endpoint = resolve(name, config, environment).endpoint
                if endpoint.kind == "builtin" or (judges_everything and name == names[0]):
                    self.scorer(endpoint).warm()

    def close(self) -> None:
        with self._lock:
            while self._scorers:
                self._scorers.popitem()[1].close()

    def scorer(self, endpoint: Endpoint) -> Scorer:
        if known := self._scorers.get(endpoint):
            return known
        opened = _open(endpoint)  # outside the lock: it may import httpx
        with self._lock:
            if len(self._scorers) >= _MOST_ENDPOINTS:
                self._scorers.pop(next(iter(self._scorers))).close()
            return self._scorers.setdefault(endpoint, opened)

    def _estimate_one(self, index: int, inquiry: _Inquiry) -> Estimate:
        question = inquiry.question
        too_long = False
        for name in inquiry.names:
            if name in inquiry.failures:
                continue
            try:
                route = resolve(name, question.config, question.environment)
                scorer = self.scorer(route.endpoint)
                waiting = inquiry.wait if inquiry.waiting else None
                asker = Asker(route.timeout, route.timeout * _LOAD_PATIENCE, waiting, inquiry.notices)
                score = scorer.score(question.commands[index], asker)
                threshold = scorer.threshold() if route.threshold is None else route.threshold
                return Estimate(score, score >= threshold, index, route.name)
            except TooLongError:
                too_long = True
            except RouteError as error:
                inquiry.failures[name] = str(error)
            except _GaveUp:
                raise
            except Exception as error:  # only its type: the text could quote the command or a key
                inquiry.failures[name] = f"it failed with {type(error).__name__}"
        return Estimate(index=index, too_long=too_long)


def _open(endpoint: Endpoint) -> Scorer:
    if endpoint.kind == "builtin":
        from shellguard.judge.builtin.route import BuiltinScorer

        return BuiltinScorer(endpoint.model)
    from shellguard.judge.llm.supervisor import Supervisor

    return Supervisor(endpoint)


def _gravity(estimate: Estimate) -> tuple[bool, bool, bool, float]:
    """A line is called safe only if every command in it was."""
    return estimate.risky, estimate.too_long, estimate.score is None, estimate.score or 0


def _notices(inquiry: _Inquiry, gravest: Estimate) -> tuple[str, ...]:
    working = (name for name in inquiry.names if name not in inquiry.failures)
    stand_in = next(working, None) if gravest.score is not None else None
    sequel = f"; {stand_in} judges instead" if stand_in else ""
    failures = [f"Judge {name} cannot answer: {cause}{sequel}" for name, cause in inquiry.failures.items()]
    return tuple(dict.fromkeys(failures + inquiry.notices))
