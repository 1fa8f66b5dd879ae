"""Saves for the lines that the hooks let through."""

from functools import partial

from shellguard import locations
from shellguard.analysis.agent_wrappers import own_line
from shellguard.daemon.transport.message import Message
from shellguard.daemon.transport.wire import Reply, Send, Verb
from shellguard.policy.decision import Decision
from shellguard.policy.saving import unsaved
from shellguard.request import Caller
from shellguard.sessions.shells import Shell
from shellguard.ui import cards
from shellguard.ui import undo as wording
from shellguard.undo.saver import SavedLine, Saver, only_copies_among
from shellguard.undo.selection import Problem, Selection
from shellguard.verdict import Outcome


class Saving:
    """For one message. `line` is what has been saved for it."""

    def __init__(self, saver: Saver, message: Message, shell: Shell, send: Send) -> None:
        self.line: SavedLine | None = None
        self._saver, self._message, self._shell, self._send = saver, message, shell, send
        self._done: Selection | None = None

    def save_if_allowed(self, decision: Decision) -> Decision:
        """Saves now, since a failure makes the line an ask."""
        if decision.outcome is not Outcome.ALLOW or decision.selection is None:
            return decision
        return unsaved(decision, self._save(decision, decision.selection))

    def save_remaining(self, decision: Decision) -> None:
        """For a line that runs in any case. It may have waited for a person, so the disk is read anew."""
        if decision.selection and decision.selection is not self._done:
            self._save(decision, decision.selection.again())

    def _save(self, decision: Decision, selection: Selection) -> list[Problem]:
        request, self._done = decision.request, selection
        is_agent = request.caller is Caller.AGENT
        is_lasting_shell = bool(self._message.shell) and not is_agent
        if request.caller is Caller.TERMINAL and (text := wording.while_saving(selection.inventory)):
            self._send(Reply(Verb.WAIT, cards.notice(text)))
        saved, problems = self._saver.save(
            selection,
            own_line(request.typed or request.line),
            request.session,
            pid=None if is_agent or is_lasting_shell else self._message.pid,
            is_for_shell=is_agent,
            part_of=self.line or self._shell.turn.saved,
        )
        self.line = saved or self.line
        if saved and is_lasting_shell:
            self._shell.turn.saved = saved
            self._shell.after_line = partial(self._after_line, saved)
        return problems

    def _after_line(self, saved: SavedLine) -> str:
        if self._shell.has_person:
            return note_after(self._saver, saved, with_id=False)
        self._saver.end(saved)
        return ""


def note_after(saver: Saver, saved: SavedLine, *, with_id: bool) -> str:
    """Ends the line. Empty unless it deleted or replaced an only copy."""
    lost = only_copies_among(saved, saver.end(saved))
    home = locations.home(saved.environment)
    return cards.notice(wording.after_line(saved.entry, lost, home, with_id=with_id)) if lost else ""
