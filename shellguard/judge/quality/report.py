"""The results of measuring and teaching, as text for a person."""

import math
from collections.abc import Sequence

from shellguard.judge.quality.figures import FALSE_ALARM_BUDGET, Comparison, Figures


def of_figures(figures: Figures) -> str:
    rows = {
        "caught": _share(figures.caught, figures.risky),
        "false alarms": _share(figures.false_alarms, figures.safe),
        "AUC": "needs both labels" if figures.auc is None else f"{figures.auc:.3f}",
        "calibration": f"error {figures.calibration_error:.3f}, Brier score {figures.brier:.3f}",
        "delay": f"p50 {figures.delay_p50_ms:,.2f} ms, p99 {figures.delay_p99_ms:,.2f} ms",
    }
    if best := figures.best_within_budget:
        threshold = math.floor(best.threshold * 1e4) / 1e4  # rounding up would lose the line that set it
        budget = f"{FALSE_ALARM_BUDGET:.0%} false alarms"
        rows["threshold"] = f"{threshold} would catch {best.caught:.1%}, the most within {budget}"
    if figures.unanswered:
        rows["left out"] = f"{figures.unanswered} of the rows, for want of an answer"
    return "\n".join([figures.route, *(f"  {name:14}{value}" for name, value in rows.items())])


def side_by_side(measured: Sequence[tuple[Figures, float]]) -> str:
    """Each route's figures at its threshold."""
    rows = [("", "caught", "false alarms", "AUC", "asks from", "delay")]
    for one, threshold in measured:
        shares = _share(one.caught, one.risky), _share(one.false_alarms, one.safe)
        auc = "-" if one.auc is None else f"{one.auc:.2f}"
        rows.append((one.route, *shares, auc, f"{threshold:.3g}", f"{one.delay_p50_ms:,.1f} ms"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def of_comparisons(own: Comparison, general: Comparison) -> str:
    rows = {"your commands": own, "other programs": general}
    lines = (
        f"  {name:16}{comparison.before} before teaching, {comparison.after} after, of {comparison.cases}"
        for name, comparison in rows.items()
    )
    return "\n".join(["Mistakes on held-back commands", *lines])


def _share(share: float | None, total: int) -> str:
    return "no such rows" if share is None else f"{share:.1%} ({round(share * total)} of {total})"
