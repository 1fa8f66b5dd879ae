"""Puts each command to the first named route that answers."""

import contextlib
import shlex
import threading
from collections.abc import Mapping

from msgspec import Struct, structs

from shellguard.errors import CallerGone
from shellguard.judge import thresholds
from shellguard.judge.interface import Estimate, JudgeConfig, Question, Waiting
from shellguard.judge.routes import BUILTIN, Endpoint, Route, named_routes, resolve
from shellguard.judge.scorer import CallContext, NoScoreError, RouteError, Scorer, TooLongError

UNCALIBRATED = "not calibrated, so the built-in model judges beside it"
_MOST_ENDPOINTS = 32
_LOAD_TIMEOUTS = 3  # a line waits this many time-outs for a model that is loading


class _QuestionState(Struct):
    question: Question
    names: tuple[str, ...]
    waiting: Waiting | None
    notices: list[str] = []
    failures: dict[str, str] = {}  # a route that failed is not asked again about this line
    needs_builtin: bool = False  # a model was reached whose answers cannot be relied on alone


class Judge:
    """Holds the loaded models. Thread-safe: a slow route holds up only its own caller."""

    def __init__(self, *, builtin_assists: bool = True) -> None:
        """Without `builtin_assists`, an uncalibrated route judges alone, as it must to be measured."""
        self._builtin_assists = builtin_assists
        self._scorers: dict[Endpoint, Scorer] = {}
        self._lock = threading.Lock()

    def estimate(self, question: Question, waiting: Waiting | None = None) -> Estimate:
        """Raises nothing but the CallerGone with which `waiting` gives up."""
        state = _QuestionState(question, named_routes(question.config, question.environment), waiting)
        estimates = [self._estimate_one(index, state) for index in range(len(question.commands))]
        riskiest = max(estimates, key=_risk_order, default=Estimate())
        if not (state.failures or state.notices):
            return riskiest
        return structs.replace(riskiest, notices=_notices(state, riskiest))

    def warm(self, config: JudgeConfig, environment: Mapping[str, str]) -> None:
        """Loads the built-in model; a language model only if every command will be put to it."""
        names = named_routes(config, environment)
        judges_everything = environment.get("SHELLGUARD_ALLOWLIST") == "0"
        for name in names:
            with contextlib.suppress(Exception):  # the first estimate reports it, and the daemon must start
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

    def _estimate_one(self, index: int, state: _QuestionState) -> Estimate:
        estimate = self._first_answer(state.names, index, state)
        if state.needs_builtin and self._builtin_assists and not estimate.risky:
            second = self._first_answer((BUILTIN,), index, state)
            return second if second.risky else estimate
        return estimate

    def _first_answer(self, names: tuple[str, ...], index: int, state: _QuestionState) -> Estimate:
        question = state.question
        too_long = False
        for name in names:
            if name in state.failures:
                continue
            try:
                route = resolve(name, question.config, question.environment)
                scorer = self.scorer(route.endpoint)
                load_timeout = route.timeout * _LOAD_TIMEOUTS
                context = CallContext(route.timeout, load_timeout, state.waiting, state.notices)
                score = scorer.score(question.commands[index], context)
                threshold = self._threshold(route, scorer, state)
                return Estimate(score, score >= threshold, index, route.name, threshold)
            except TooLongError:
                too_long = True
            except RouteError as error:
                state.failures[name] = str(error)
                state.needs_builtin |= isinstance(error, NoScoreError)
            except CallerGone:
                raise
            except Exception as error:  # only its type: the text could quote the command or a key
                state.failures[name] = f"it failed with {type(error).__name__}"
        return Estimate(index=index, too_long=too_long)

    def _threshold(self, route: Route, scorer: Scorer, state: _QuestionState) -> float:
        calibrated = None
        if route.endpoint.kind != "builtin":
            calibrated = thresholds.calibrated(route.endpoint, state.question.environment)
            if calibrated is None and self._builtin_assists:
                state.needs_builtin = True
                fix = shlex.join(("shellguard", "judge", "use", ",".join(state.names)))
                state.notices.append(f"Judge {route.name} is {UNCALIBRATED} (run: {fix})")
        return next(one for one in (route.threshold, calibrated, scorer.threshold()) if one is not None)


def _open(endpoint: Endpoint) -> Scorer:
    if endpoint.kind == "builtin":
        from shellguard.judge.builtin.route import BuiltinScorer

        return BuiltinScorer(endpoint.model)
    from shellguard.judge.llm.supervisor import Supervisor

    return Supervisor(endpoint)


def _risk_order(estimate: Estimate) -> tuple[bool, bool, bool, float]:
    """A line is called safe only if every command in it was."""
    return estimate.risky, estimate.too_long, estimate.score is None, estimate.score or 0


def _notices(state: _QuestionState, riskiest: Estimate) -> tuple[str, ...]:
    handover = f"; {riskiest.route} judges instead" if riskiest.route not in ("", *state.failures) else ""
    failures = [f"Judge {name} cannot answer: {cause}{handover}" for name, cause in state.failures.items()]
    return tuple(dict.fromkeys(failures + state.notices))
