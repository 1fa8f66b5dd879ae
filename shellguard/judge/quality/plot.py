"""Draws routes' ROC and calibration curves."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from shellguard.errors import UserError
from shellguard.judge.quality.figures import Figures, Point


def plot(routes: Sequence[tuple[Figures, list[Point]]], path: Path) -> None:
    """The file's suffix chooses the format."""
    figure = Figure(figsize=(10, 5), layout="constrained")
    roc, calibration = figure.subplots(1, 2)
    roc.set(title="ROC (the dot is the threshold in force)", xlabel="False alarms", ylabel="Caught")
    calibration.set(title="Calibration", xlabel="Mean score", ylabel="Share that is risky")
    for figures, points in routes:
        (curve,) = roc.plot([0, *(p.false_alarms for p in points)], [0, *(p.caught for p in points)])
        if points:
            roc.plot(figures.false_alarms, figures.caught, "o", color=curve.get_color())
        scores, shares = [b.mean_score for b in figures.bins], [b.risky_share for b in figures.bins]
        calibration.plot(scores, shares, "o-", color=curve.get_color(), label=figures.route)
    for axes in (roc, calibration):
        axes.plot([0, 1], [0, 1], ":", color="grey")
    calibration.legend()
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot write the plot {path}: {error}") from error
