"""How long an approval lasts for the shells that an approved line starts."""

import threading
from contextlib import suppress
from typing import NamedTuple

import psutil

from shellguard.request import Approval


class _Run(NamedTuple):
    earlier_jobs: frozenset[psutil.Process]
    approval: Approval = Approval()


class RunningLines:
    """An approved line covers its commands in the processes that it starts, while those run."""

    def __init__(self) -> None:
        self._by_shell: dict[psutil.Process, _Run] = {}
        self._by_job: dict[psutil.Process, Approval] = {}
        self._lock = threading.Lock()

    def begin(self, pid: int, approval: Approval, *, has_jobs: bool) -> None:
        with self._lock, suppress(psutil.Error):
            self._by_shell = {shell: run for shell, run in self._by_shell.items() if shell.is_running()}
            self._by_job = {job: approval for job, approval in self._by_job.items() if job.is_running()}
            shell = psutil.Process(pid)
            run = self._by_shell.get(shell) or _Run(frozenset(shell.children() if has_jobs else ()))
            covered = run.approval | Approval(approval.approved, approval.passed)
            self._by_shell[shell] = run._replace(approval=covered)

    def end(self, pid: int) -> None:
        """The shell has gone on to another line. What the last one left in the background stays covered."""
        with self._lock, suppress(psutil.Error):
            for shell in [shell for shell in self._by_shell if shell.pid == pid]:
                run = self._by_shell.pop(shell)
                self._by_job |= dict.fromkeys(set(shell.children()) - run.earlier_jobs, run.approval)

    def approval(self, pid: int) -> Approval:
        found = Approval()
        with self._lock, suppress(psutil.Error):
            if self._by_shell or self._by_job:
                caller = psutil.Process(pid)
                lineage = [caller, *caller.parents()]
                for process in lineage:
                    run = self._by_shell.get(process)
                    if run and run.earlier_jobs.isdisjoint(lineage):
                        found |= run.approval
                    found |= self._by_job.get(process, Approval())
        return found
