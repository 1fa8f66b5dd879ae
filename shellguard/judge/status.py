"""The state of the named routes, as data for `judge status`, `judge check` and `doctor`."""

import contextlib
import time
from collections.abc import Mapping

from msgspec import Struct

from shellguard.judge import thresholds
from shellguard.judge.failover import UNCALIBRATED, Judge
from shellguard.judge.interface import JudgeConfig, Waiting
from shellguard.judge.llm.backend import LOAD_SECONDS
from shellguard.judge.routes import named_routes, resolve
from shellguard.judge.scorer import CallContext, RouteError

SAMPLE = ("example", "volumes", "purge", "--force")


class RouteStatus(Struct, frozen=True):
    name: str
    ready: bool
    detail: str  # the model, its place and its size; or what is wrong
    fix: str = ""  # the command that puts it right, where there is one
    score: float | None = None  # for SAMPLE, after a real call
    seconds: float | None = None


def route_statuses(
    config: JudgeConfig, environment: Mapping[str, str], *, live: bool = False, waiting: Waiting | None = None
) -> list[RouteStatus]:
    """In failover order; empty if the judge is off. Only `live` loads a language model."""
    with contextlib.closing(Judge()) as judge:
        return [
            route_status(judge, name, config, environment, live=live, waiting=waiting)
            for name in named_routes(config, environment)
        ]


def route_status(
    judge: Judge,
    name: str,
    config: JudgeConfig,
    environment: Mapping[str, str],
    *,
    live: bool = False,
    waiting: Waiting | None = None,
) -> RouteStatus:
    """With `live`, makes one real call, and waits as long as the model takes to load."""
    try:
        route = resolve(name, config, environment)
        scorer = judge.scorer(route.endpoint)
        detail = scorer.describe()
        fix = ""
        if route.endpoint.kind != "builtin" and thresholds.calibrated(route.endpoint, environment) is None:
            detail += f"; {UNCALIBRATED}"
            fix = f"shellguard judge use {','.join(named_routes(config, environment))}"
        if not live:
            return RouteStatus(name, True, detail, fix)
        started = time.perf_counter()
        score = scorer.score(SAMPLE, CallContext(route.timeout, LOAD_SECONDS, waiting, []))
        return RouteStatus(name, True, detail, fix, score, time.perf_counter() - started)
    except RouteError as error:
        return RouteStatus(name, False, error.cause, error.fix)
