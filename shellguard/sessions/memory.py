"""What the daemon remembers of each agent session and long-lived shell.

Own work is kept in memory alone, so after a restart everything is the person's. That a session has read
orders is also kept in a file, since forgetting it would let more through.
"""

import hashlib
import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from shellguard import locations
from shellguard.impact.own_work import OWN_SECONDS, OwnWork
from shellguard.policy.decision import Decision, Status
from shellguard.policy.memory import NO_MEMORY, Memory
from shellguard.policy.orders import gives_orders
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Condition
from shellguard.recent import Recent
from shellguard.request import Caller
from shellguard.secrets.redaction import redact
from shellguard.sessions.calls import MOST_FILES, OpenCall

_MOST_SESSIONS = 64
_MOST_OPEN_CALLS = 16
_LONGEST_CALL_SECONDS = 600
_LONGEST_SOURCE = 200
_ORDERS_SECONDS = 7 * 24 * 3600
# Until a call is known to have ended, it counts as over once it has written nothing for this long.
_PAUSE_SECONDS = {Caller.AGENT: 2.0}
_SHELL_PAUSE_SECONDS = 0.4
# In a shell, these are all that count: nothing tells an editor from another unknown program.
_FILE_COMMANDS = Condition(
    command=(">|cp|mv|mkdir|touch|tee|ln|install|rsync|tar|unzip|curl|wget|rm", "git clone")
)


@dataclass
class _Session:
    own: OwnWork = field(default_factory=OwnWork)
    orders_from: str = ""
    pause: float = _SHELL_PAUSE_SECONDS
    open_calls: dict[str, OpenCall] = field(default_factory=lambda: Recent(_MOST_OPEN_CALLS))
    unexamined: list[OpenCall] = field(default_factory=list)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def add(self, work: OwnWork) -> None:
        """Each change makes a new OwnWork, so that a decision in another thread sees a whole one."""
        files = {path: file for path, file in self.own.files.items() if file.origin.recent} | dict(work.files)
        commits = {id_: when for id_, when in self.own.commits.items() if time.time() - when < OWN_SECONDS}
        self.own = OwnWork(dict(list(files.items())[-MOST_FILES:]), commits | dict(work.commits))


class Sessions:
    """A request with no session name is not remembered."""

    def __init__(self) -> None:
        self._by_name = Recent[str, _Session](_MOST_SESSIONS)
        self._lock = threading.Lock()

    def memory(self, name: str, environment: Mapping[str, str]) -> Memory:
        if not name:
            return NO_MEMORY
        session = self._session(name, environment)
        with session.lock:
            while session.unexamined:
                session.add(OwnWork(session.unexamined.pop(0).files(session.own.files, session.pause)))
            return Memory(session.own, session.orders_from)

    def call_starts(self, decision: Decision, call_id: str = "") -> None:
        request, impact = decision.request, decision.impact
        if not (request.session and impact and _may_make_own_work(decision)):
            return
        session = self._session(request.session, request.environment)
        with session.lock:
            call = OpenCall(impact, session.own.files)
            session.pause = _PAUSE_SECONDS.get(request.caller, _SHELL_PAUSE_SECONDS)
            session.unexamined.append(call)
            if request.caller is Caller.AGENT:
                session.open_calls[call_id or request.line] = call
                self._note_overlaps(session, call)

    def call_ended(
        self, name: str, call_id: str, changed: Mapping[str, str | None], environment: Mapping[str, str]
    ) -> None:
        session = self._session(name, environment)
        with session.lock:
            if call := session.open_calls.pop(call_id, None):
                session.unexamined = [other for other in session.unexamined if other is not call]
                before = session.own.files
                files = call.other_files(before, changed) | call.files(before)
                commits = dict.fromkeys(call.commits({**before, **files}), call.started)
                session.add(OwnWork(files, commits))

    def result_read(self, name: str, source: str, text: str, environment: Mapping[str, str]) -> None:
        if name and gives_orders(text):
            shown = redact(source[: 2 * _LONGEST_SOURCE])[:_LONGEST_SOURCE] or "a tool"
            self._session(name, environment).orders_from = shown
            with suppress(OSError):
                _store_orders(_orders_file(name, environment), shown)

    def person_spoke(self, name: str, environment: Mapping[str, str]) -> None:
        session = self._session(name, environment)
        with session.lock, suppress(OSError):
            session.orders_from = ""
            session.open_calls.clear()
            _orders_file(name, environment).unlink()

    def _session(self, name: str, environment: Mapping[str, str]) -> _Session:
        with self._lock:
            session = self._by_name.get(name)
            if session is None:
                session = _Session()
                with suppress(OSError):
                    session.orders_from = os.fsdecode(_orders_file(name, environment).read_bytes())
            self._by_name[name] = session
        return session

    def _note_overlaps(self, session: _Session, call: OpenCall) -> None:
        """Where two sessions act in one project at once, neither can claim what changes there."""
        with self._lock:
            sessions = [one for one in self._by_name.values() if one is not session]
        for other in (running for one in sessions for running in list(one.open_calls.values())):
            if other.project == call.project and call.started - other.started < _LONGEST_CALL_SECONDS:
                other.explains_changes = call.explains_changes = False


def _may_make_own_work(decision: Decision) -> bool:
    not_allowlisted = [found.call for found in decision.findings if found.status is not Status.ALLOWLISTED]
    if not (not_allowlisted or any(found.call.effects for found in decision.findings)):
        return False
    is_agent = decision.request.caller is Caller.AGENT
    return is_agent or all(
        call.transparent or fits(call.invocation, _FILE_COMMANDS) for call in not_allowlisted
    )


def _orders_file(name: str, environment: Mapping[str, str]) -> Path:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return locations.runtime_folder(environment) / "orders" / digest


def _store_orders(path: Path, source: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(source.encode(errors="replace"))
    for other in path.parent.iterdir():
        if time.time() - other.stat().st_mtime > _ORDERS_SECONDS:
            other.unlink()
