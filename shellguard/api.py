"""The Python API. One guard serves all threads of a process."""

import os
from functools import cache

from shellguard.guard import Guard
from shellguard.policy.decision import Decision
from shellguard.policy.saving import unsaved
from shellguard.request import from_program
from shellguard.undo.saver import Saver
from shellguard.verdict import Outcome, Verdict

__all__ = ["Verdict", "check", "explain"]

_guard = cache(Guard)
_saver = cache(Saver)


def check(line: str, cwd: str | os.PathLike[str] | None = None, *, save: bool = False) -> Verdict:
    """Judge a line as if it were run in `cwd`, with this process's environment. Nothing is run.

    With `save`, what the line would destroy is saved for `shellguard undo`, unless the line is blocked.
    """
    decision = explain(line, cwd)
    if save and decision.selection and decision.outcome is not Outcome.BLOCK:
        _, problems = _saver().save(decision.selection, line)
        decision = unsaved(decision, problems)
    return decision.verdict


def explain(line: str, cwd: str | os.PathLike[str] | None = None) -> Decision:
    """Like `check`, with the commands that were found and each stage's answer."""
    return _guard().decide(from_program(line, cwd))
