"""The Python API. One guard serves all threads of a process."""

import os
from functools import cache

from shellguard.pipeline import Guard
from shellguard.policy.decision import Decision
from shellguard.request import from_program
from shellguard.verdict import Verdict

__all__ = ["Verdict", "check", "explain"]

_guard = cache(Guard)


def check(line: str, cwd: str | os.PathLike[str] | None = None) -> Verdict:
    """Judge a line as if it were run in `cwd`, with this process's environment. Nothing is run."""
    return explain(line, cwd).verdict


def explain(line: str, cwd: str | os.PathLike[str] | None = None) -> Decision:
    """Like `check`, with the commands that were found and each stage's answer."""
    return _guard().decide(from_program(line, cwd))
