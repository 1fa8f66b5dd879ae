"""What was saved for each of the agents' calls that have not been reported as done."""

import threading

from shellguard.recent import Recent
from shellguard.sessions.events import ToolCall
from shellguard.undo.saver import SavedLine

_MAX_KEPT = 256


class SavedCalls:
    def __init__(self) -> None:
        self._by_call = Recent[tuple[str, str], SavedLine](_MAX_KEPT)
        self._lock = threading.Lock()

    def add(self, call: ToolCall, saved: SavedLine) -> None:
        with self._lock:
            self._by_call[call.session, call.id or call.line] = saved

    def take(self, call: ToolCall) -> SavedLine | None:
        with self._lock:
            return self._by_call.pop((call.session, call.id or call.line), None)
