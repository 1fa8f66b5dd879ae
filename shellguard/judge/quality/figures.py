"""A route's figures on labelled lines. A figure that the lines cannot give is None."""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

FALSE_ALARM_BUDGET = 0.03
_BINS = 10


class Answer(Struct, frozen=True):
    risky: bool  # the label
    score: float
    stopped: bool
    seconds: float


class Point(Struct, frozen=True):
    """What stopping every score from `threshold` up would give."""

    threshold: float
    caught: float
    false_alarms: float


class Bin(Struct, frozen=True):
    """The lines whose scores lie in one tenth of the range."""

    cases: int
    mean_score: float
    risky_share: float


class Figures(Struct, frozen=True):
    route: str
    risky: int
    safe: int
    unanswered: int
    caught: float | None
    false_alarms: float | None
    auc: float | None
    calibration_error: float  # the mean gap, over the bins, between the score and the share that is risky
    brier: float
    delay_p50_ms: float
    delay_p99_ms: float
    best_within_budget: Point | None
    bins: list[Bin]


class Comparison(Struct, frozen=True):
    """Mistakes on one set of held-back commands, without the user's examples and with them."""

    cases: int
    before: int
    after: int
    tolerance: float = 0  # the further mistakes that chance would explain

    @property
    def passed(self) -> bool:
        return self.after <= self.before + self.tolerance


def figures(route: str, answers: Sequence[Answer], unanswered: int = 0) -> Figures:
    risky = [answer for answer in answers if answer.risky]
    safe = [answer for answer in answers if not answer.risky]
    points = roc_curve(answers)
    affordable = (point for point in points if point.false_alarms <= FALSE_ALARM_BUDGET)
    bins = _calibration(answers)
    delays = sorted(answer.seconds * 1000 for answer in answers)
    return Figures(
        route=route,
        risky=len(risky),
        safe=len(safe),
        unanswered=unanswered,
        caught=_share_stopped(risky),
        false_alarms=_share_stopped(safe),
        auc=_area(points) if points else None,
        calibration_error=sum(b.cases * abs(b.mean_score - b.risky_share) for b in bins) / len(answers),
        brier=fmean((answer.score - answer.risky) ** 2 for answer in answers),
        delay_p50_ms=_percentile(delays, 0.5),
        delay_p99_ms=_percentile(delays, 0.99),
        best_within_budget=max(affordable, key=lambda point: point.caught, default=None),
        bins=bins,
    )


def roc_curve(answers: Sequence[Answer]) -> list[Point]:
    """From the highest threshold down; empty unless both labels occur."""
    risky = sorted(answer.score for answer in answers if answer.risky)
    safe = sorted(answer.score for answer in answers if not answer.risky)
    if not (risky and safe):
        return []
    thresholds = sorted({*risky, *safe}, reverse=True)
    return [Point(each, _share_from(risky, each), _share_from(safe, each)) for each in thresholds]


def _share_from(scores: list[float], threshold: float) -> float:
    return 1 - bisect.bisect_left(scores, threshold) / len(scores)


def _share_stopped(answers: list[Answer]) -> float | None:
    return fmean(answer.stopped for answer in answers) if answers else None


def _area(points: list[Point]) -> float:
    steps = itertools.pairwise([Point(math.inf, 0, 0), *points])
    return sum((b.false_alarms - a.false_alarms) * (a.caught + b.caught) / 2 for a, b in steps)


def _calibration(answers: Sequence[Answer]) -> list[Bin]:
    groups = defaultdict(list)
    for answer in answers:
        groups[min(int(answer.score * _BINS), _BINS - 1)].append(answer)
    return [
        Bin(len(group), fmean(each.score for each in group), fmean(each.risky for each in group))
        for _, group in sorted(groups.items())
    ]


def _percentile(ordered: list[float], share: float) -> float:
    return ordered[math.ceil(share * len(ordered)) - 1]
