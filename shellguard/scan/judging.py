"""Judges past commands by names alone, on every core."""

import gc
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from shellguard import locations
from shellguard.config import Settings
from shellguard.guard import Guard
from shellguard.judge.interface import JudgeConfig
from shellguard.request import TRAVELLING_VARIABLES, Caller, Dialect, Mode, Request
from shellguard.undo.config import UndoConfig
from shellguard.verdict import Outcome, Verdict
from shellguard.workspace import Workspace

_BATCH = 2000
_MOST_PROCESSES = 8
_guard = cache(Guard)


class Command(NamedTuple):
    line: str
    cwd: str
    caller: Caller
    dialect: Dialect


def stops(commands: Sequence[Command]) -> Iterator[Verdict | None]:
    """For each command in order, its verdict, or None if it is allowed."""
    if len(commands) <= _BATCH:
        yield from _judged(commands)
        return
    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES), initializer=_start_worker)
    try:
        batches = (commands[start : start + _BATCH] for start in range(0, len(commands), _BATCH))
        yield from chain.from_iterable(pool.map(_judged, batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the pool
    gc.freeze()


def _judged(commands: Sequence[Command]) -> list[Verdict | None]:
    """By the user's rules in the default mode. A history is never sent to a language model."""
    names = (name for name in TRAVELLING_VARIABLES if not name.startswith(("SHELLGUARD_", "GIT_")))
    environment = {name: os.environ[name] for name in names if name in os.environ}
    own = _guard().config.load(None, environment)
    judge = JudgeConfig(thresholds=own.judge.thresholds)
    settings = replace(own, mode=Mode.ON, judge=judge, undo=UndoConfig(enabled=False))
    return [_stop(command, settings, environment) for command in commands]


def _stop(command: Command, settings: Settings, environment: dict[str, str]) -> Verdict | None:
    project = cwd = command.cwd
    if not os.path.isabs(cwd):
        project = f"{locations.home(environment)}/project"
        # `rm -r *` need not have taken a whole project, but a line that names .git ran at the top of one.
        cwd = project if ".git" in command.line else f"{project}/folder"
    request = Request(command.line, os.path.normpath(cwd), environment, command.caller, command.dialect)
    decision = _guard().decide(request, workspace=Workspace.of_names(project, environment), settings=settings)
    return None if decision.outcome is Outcome.ALLOW else decision.verdict
