"""All that the daemon holds between requests."""

from shellguard.audit.recorder import Log
from shellguard.audit.records import EventName, Record, record_of
from shellguard.guard import Guard
from shellguard.policy.decision import Decision
from shellguard.sessions.approver import Approver
from shellguard.sessions.grants import Grants
from shellguard.sessions.marked_files import MarkedFiles
from shellguard.sessions.memory import Sessions
from shellguard.sessions.repeats import Repeats
from shellguard.sessions.running import RunningLines
from shellguard.sessions.saved_calls import SavedCalls
from shellguard.sessions.shells import Shells
from shellguard.undo.saver import Saver


class DaemonState:
    """One that is not lasting answers a single request, when no daemon can, and keeps no pass."""

    def __init__(self, *, is_lasting: bool = True) -> None:
        self.is_lasting = is_lasting
        self.guard = Guard()
        self.shells = Shells()
        self.running = RunningLines()
        self.grants = Grants()
        self.repeats = Repeats()
        self.approver = Approver()
        self.log = Log()
        self.saver = Saver(is_lasting=is_lasting)
        self.sessions = Sessions()
        self.marked_files = MarkedFiles()
        self.saved_calls = SavedCalls()

    def record(self, event: EventName, decision: Decision, caller: str, refusal_id: str = "") -> Record:
        record = record_of(event, decision, caller, refusal_id)
        self.log.add(record, decision.request.environment)
        return record

    def close(self) -> None:
        self.log.close()
        self.saver.close()
        self.guard.judge.close()
