"""Refused lines, and the grants that let a line run once."""

import os
import threading
import time
from typing import NamedTuple

import psutil

from shellguard.analysis.agent_wrappers import own_line
from shellguard.policy.decision import Decision
from shellguard.recent import Recent
from shellguard.request import Approval, Caller, Request
from shellguard.sessions.agent_process import agent_above, ancestors

GRANT_SECONDS = 5 * 60
_MAX_KEPT = 50


class Refusal(NamedTuple):
    id: str
    decision: Decision
    caller: str
    time: float


class Grant(NamedTuple):
    line: str
    cwd: str | None  # None: an agent's event did not settle it
    approval: Approval
    agent: psutil.Process | None  # set: it comes from this agent's hook, and is for that agent's shell alone

    @property
    def is_handed_down(self) -> bool:
        return self.agent is not None

    def is_for(self, line: str, request: Request, pid: int) -> bool:
        if self.line != line or self.cwd not in (None, os.path.realpath(request.cwd)):
            return False
        return self.agent is None or (request.caller is Caller.SANDBOX and self.agent in ancestors(pid))


class Grants:
    def __init__(self) -> None:
        self._refusals = Recent[str, Refusal](_MAX_KEPT)
        # Each with when it expires. Asking twice about a line does not earn it two runs.
        self._grants = Recent[Grant, float](_MAX_KEPT)
        self._lock = threading.Lock()

    def refuse(self, decision: Decision, caller: str) -> Refusal:
        refusal = Refusal(os.urandom(3).hex(), decision.for_keeping(), caller, time.time())
        with self._lock:
            self._refusals[refusal.id] = refusal
        return refusal

    def refusal(self, refusal_id: str) -> Refusal | None:
        """With no id, the latest."""
        with self._lock:
            return self._refusals.get(refusal_id or next(reversed(self._refusals), ""))

    def forget(self, refusal_id: str) -> None:
        with self._lock:
            self._refusals.pop(refusal_id, None)

    def give_pass(self, refusal: Refusal) -> None:
        self._add(refusal.decision.request, refusal.decision.as_pass(), agent=None)

    def hand_down(self, request: Request, approval: Approval, hook_pid: int) -> None:
        """An agent's hook has let a line go on, and the hook in the agent's shell will see it next."""
        if agent := agent_above(hook_pid):
            self._add(request, approval, agent)

    def matching(self, request: Request, pid: int) -> list[Grant]:
        with self._lock:
            unexpired = [grant for grant, expiry in self._grants.items() if expiry > time.time()]
        line = own_line(request.line) if unexpired else ""
        return [grant for grant in unexpired if grant.is_for(line, request, pid)]

    def spend(self, grant: Grant) -> bool:
        """Of two shells that hold the same grant, one succeeds."""
        with self._lock:
            return self._grants.pop(grant, None) is not None

    def _add(self, request: Request, approval: Approval, agent: psutil.Process | None) -> None:
        cwd = os.path.realpath(request.cwd) if request.cwd_is_certain else None
        grant = Grant(own_line(request.line), cwd, approval, agent)
        with self._lock:
            self._grants[grant] = time.time() + GRANT_SECONDS
