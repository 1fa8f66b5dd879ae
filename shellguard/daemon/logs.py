"""Each caller's lines go to the log in that caller's own state folder."""

import threading
from pathlib import Path

from shellguard import locations
from shellguard.audit import Log
from shellguard.audit.records import EventName
from shellguard.daemon.cases import Case

_MAX_OPEN = 8


class Logs:
    def __init__(self) -> None:
        self._open: dict[Path, Log] = {}
        self._lock = threading.Lock()

    def record(self, event: EventName, case: Case, caller: str, refusal_id: str = "") -> None:
        request, rule = case.request, case.decision.verdict.rule
        place = locations.state_folder(request.environment)
        with self._lock:
            if place not in self._open:
                if len(self._open) == _MAX_OPEN:
                    self._open.pop(next(iter(self._open))).close()
                self._open[place] = Log(request.environment)
            log = self._open[place]
            log.record(
                event, line=request.line, cwd=request.cwd, caller=caller, rule=rule, refusal_id=refusal_id
            )

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()
