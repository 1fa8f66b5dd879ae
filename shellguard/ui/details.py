"""All that a line puts at stake, for the person who wants more than the card's summary."""

import os
from collections.abc import Iterator
from itertools import islice

from shellguard import marks
from shellguard.display import visible
from shellguard.impact import Impact, wording
from shellguard.policy import verdicts
from shellguard.policy.decision import Decision, Status
from shellguard.ui.undo import shown_path

_MOST_ROWS = 500


def in_full(decision: Decision) -> str:
    rows = list(islice(_rows(decision), _MOST_ROWS + 1))
    if len(rows) > _MOST_ROWS:
        rows[-1] = f"[more than {_MOST_ROWS} rows; the rest is left out]"
    return "\n".join(map(visible, rows or [decision.verdict.reason]))


def _rows(decision: Decision) -> Iterator[str]:
    if decision.impact is None:
        return
    impact = Impact(decision.impact.plan, decision.impact.workspace)  # a new one has a new time budget
    for index, finding in enumerate(decision.findings):
        details = list(islice(_destroyed(impact, index), _MOST_ROWS))
        if finding.status is Status.STOPPED:
            details.insert(0, verdicts.stopped(finding, decision.request.cwd).reason)
        elif finding.call.source == decision.part:
            details.insert(0, decision.verdict.reason)
        if details:
            yield marks.shown(finding.call.source)
            yield from (f"  {detail}" for detail in details)


def _destroyed(impact: Impact, index: int) -> Iterator[str]:
    workspace, stake = impact.workspace, impact.stake(index)
    for path in stake.only_copies:
        size = wording.size(os.path.getsize(path)) if os.path.isfile(path) else "history"
        yield f"only copy  {shown_path(path, workspace.cwd, workspace.home)} ({size})"
    if not stake.walk.complete:
        yield "There is more than could be listed in time."
    discards = impact.git_assessment.discards(index)
    yield from (f"commit     {title}" for title in discards.commits)
    yield from (f"stash      {subject}" for subject in discards.stashes)
