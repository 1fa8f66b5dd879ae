"""The results of measuring and teaching, as text for a person."""

import math

from shellguard.judge.quality.figures import FALSE_ALARM_BUDGET, Figures, Trial


def of_figures(figures: Figures) -> str:
    rows = {
        "caught": _share(figures.caught, figures.risky),
        "false alarms": _share(figures.false_alarms, figures.safe),
        "AUC": "needs both labels" if figures.auc is None else f"{figures.auc:.3f}",
        "calibration": f"error {figures.calibration_error:.3f}, Brier score {figures.brier:.3f}",
        "delay": f"p50 {figures.delay_p50_ms:,.2f} ms, p99 {figures.delay_p99_ms:,.2f} ms",
    }
    if best := figures.best_within_budget:
        threshold = math.floor(best.threshold * 1e4) / 1e4  # rounding up would lose the case that set it
        budget = f"{FALSE_ALARM_BUDGET:.0%} false alarms"
        rows["threshold"] = f"{threshold} would catch {best.caught:.1%}, the most within {budget}"
    if figures.unanswered:
        rows["left out"] = f"{figures.unanswered} of the rows, for want of an answer"
    return "\n".join([figures.route, *(f"  {name:14}{value}" for name, value in rows.items())])


def of_trials(own: Trial, general: Trial) -> str:
    rows = {"your commands": own, "other programs": general}
    lines = (
        f"  {name:16}{trial.before} before teaching, {trial.after} after, of {trial.cases}"
        for name, trial in rows.items()
    )
    return "\n".join(["Mistakes on held-back cases", *lines])


def _share(share: float | None, total: int) -> str:
    return "no such rows" if share is None else f"{share:.1%} ({round(share * total)} of {total})"
