"""Refused lines, and the grants that let a line run once."""

import os
import re
import shlex
import threading
import time
from collections import deque
from typing import NamedTuple

from shellguard.daemon.shells import Case, Cover
from shellguard.request import Caller, Request

GRANT_SECONDS = 5 * 60
_MAX_KEPT = 50
_WORD = r"""(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s'"\\;&|<>])++"""
_AGENT_WRAPPER = re.compile(rf"(?:source|\.) [^\n]{{1,2000}}? && eval ({_WORD})", re.DOTALL)


class Refusal(NamedTuple):
    id: str
    case: Case
    caller: str
    time: float


class Grant(NamedTuple):
    line: str
    cwd: str | None  # None: an agent's event did not settle it
    cover: Cover
    is_handed_down: bool  # from an agent's hook, for the agent's shell alone
    expires: float


def own_line(line: str) -> str:
    """What an agent asked for, out of its `source snapshot && eval '…'`, whose rest changes every time."""
    wrapped = _AGENT_WRAPPER.match(line)
    return ("".join(shlex.split(wrapped[1])) if wrapped else line).strip()


class Grants:
    def __init__(self) -> None:
        self._refusals: deque[Refusal] = deque(maxlen=_MAX_KEPT)
        self._grants: deque[Grant] = deque(maxlen=_MAX_KEPT)
        self._lock = threading.Lock()

    def refuse(self, case: Case, caller: str) -> Refusal:
        refusal = Refusal(os.urandom(3).hex(), case, caller, time.time())
        with self._lock:
            self._refusals.appendleft(refusal)
        return refusal

    def refusal(self, refusal_id: str) -> Refusal | None:
        """With no id, the latest."""
        with self._lock:
            return next((found for found in self._refusals if refusal_id in ("", found.id)), None)

    def forget(self, refusal_id: str) -> None:
        with self._lock:
            self._refusals = deque((kept for kept in self._refusals if kept.id != refusal_id), _MAX_KEPT)

    def give_pass(self, refusal: Refusal) -> None:
        self._add(refusal.case.request, Cover(passed=refusal.case.decision.commands), is_handed_down=False)

    def hand_down(self, request: Request, cover: Cover) -> None:
        """An agent's hook has let a line go on, and the hook in the agent's shell will see it next."""
        self._add(request, cover, is_handed_down=True)

    def matching(self, request: Request) -> list[Grant]:
        with self._lock:
            live = [grant for grant in self._grants if grant.expires > time.time()]
        line = own_line(request.line) if live else ""
        return [
            grant
            for grant in live
            if grant.line == line
            and grant.cwd in (None, _real(request))
            and (request.caller is Caller.SANDBOX or not grant.is_handed_down)
        ]

    def spend(self, grant: Grant) -> bool:
        """Of two shells that hold the same grant, one succeeds."""
        with self._lock:
            if is_unspent := grant in self._grants:
                self._grants.remove(grant)
        return is_unspent

    def _add(self, request: Request, cover: Cover, *, is_handed_down: bool) -> None:
        cwd = _real(request) if request.cwd_is_certain else None
        grant = Grant(own_line(request.line), cwd, cover, is_handed_down, time.time() + GRANT_SECONDS)
        with self._lock:
            # Asking twice about a line does not earn it two runs.
            for earlier in [earlier for earlier in self._grants if earlier[:4] == grant[:4]]:
                self._grants.remove(earlier)
            self._grants.append(grant)


def _real(request: Request) -> str:
    return os.path.realpath(request.cwd)
