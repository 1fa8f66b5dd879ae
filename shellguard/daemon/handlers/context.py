"""What the handlers share: deciding a line, asking an approver, refusing and logging."""

from collections.abc import Callable
from contextlib import suppress

import psutil
from msgspec.structs import replace
from propcache import cached_property

from shellguard.audit.notify import Occasion, notify
from shellguard.audit.records import PROBE_RULE, Record
from shellguard.config import Settings
from shellguard.daemon.handlers.saving import Saving
from shellguard.daemon.state import DaemonState
from shellguard.daemon.transport.live_values import items_for, room_for_values
from shellguard.daemon.transport.message import Kind, Message
from shellguard.daemon.transport.wire import Reply, Verb
from shellguard.policy.decision import Decision
from shellguard.request import Approval, Caller, Request
from shellguard.ui import cards
from shellguard.verdict import Outcome

Send = Callable[[Reply], None]  # raises CallerGone


class NeedsValues(Exception):
    """Its text names the live values that the hook must send."""


class Context:
    """One message from a hook, and the way back to it."""

    def __init__(self, state: DaemonState, message: Message, send: Send) -> None:
        self.state, self.message, self.send = state, message, send
        self.shell = state.shells.get(message.agent or message.shell, message.pid)
        self.caller = message.agent or str(message.kind)
        self.saving = Saving(state.saver, message, self.shell, send)
        self._has_explained_wait = False

    @cached_property
    def user_settings(self) -> Settings:
        """For the keys that a project cannot set, which saves looking for the project again."""
        return self.state.guard.config.load(None, self.message.environment)

    def decide(self, request: Request) -> Decision:
        """Raises NeedsValues."""
        guard, live = self.state.guard, request.live
        request = replace(request, marked_files=self.state.marked_files.current(request.environment))
        memory = self.state.sessions.memory(request.session, request.environment)
        decision = guard.decide(request, self._still_judging, memory=memory)
        if decision.wanted is None:
            return decision
        if missing := items_for(decision.wanted)[: room_for_values(live)]:
            raise NeedsValues(" ".join(missing))
        return guard.decide(
            replace(request, live=replace(live, can_supply_more=False)), self._still_judging, memory=memory
        )

    def check(self, request: Request, held: Approval = Approval()) -> Decision:  # noqa: B008
        """Like `decide`, but approvals count, and what an allowed line would destroy is saved."""
        return self.saving.if_allowed(self._with_approvals(request, held))

    def _with_approvals(self, request: Request, held: Approval) -> Decision:
        """A stopped line is tried again with each approval that may cover it."""
        decision = self.decide(request)
        if decision.outcome is Outcome.ALLOW:
            return decision
        held |= self.shell.always.get(request.line, Approval()) | self.state.running.approval(
            self.message.pid
        )
        if held and (allowed := self._allowed_with(request, held)):
            return allowed
        for grant in self.state.grants.matching(request, self.message.pid):
            approval = held | grant.approval
            if grant.is_handed_down:
                # The person agreed to the text, and only this shell knows its real folder and variables.
                approval |= Approval(approved=self.decide(replace(request, line=grant.line)).commands)
            if (allowed := self._allowed_with(request, approval)) and self.state.grants.spend(grant):
                return allowed
        return decision

    def _allowed_with(self, request: Request, approval: Approval) -> Decision | None:
        decision = self.decide(replace(request, approval=approval))
        return decision if decision.outcome is Outcome.ALLOW else None

    def before_running(self, decision: Decision, call_id: str = "") -> None:
        """Each line that is allowed, approved or left to an agent's prompt comes here before the reply."""
        self.saving.what_can_be(decision)
        self.state.sessions.call_starts(decision, call_id)
        self.state.marked_files.note(decision)
        if decision.watched:
            self.state.record(
                "would-block" if decision.watched is Outcome.BLOCK else "would-ask", decision, self.caller
            )
        elif decision.outcome is Outcome.ALLOW and self.user_settings.log_allowed:
            self.state.record("allow", decision, self.caller)

    def say_notices(self, decision: Decision) -> str:
        """Says those that are new to this shell, and returns them."""
        fresh = [notice for notice in decision.notices if notice not in self.shell.said]
        self.shell.said.update(fresh)
        text = "\n".join(map(cards.notice, fresh))
        if text:
            self.send(Reply(Verb.WAIT, text))
        return text

    def refusal(self, decision: Decision) -> str | None:
        """The refusal of a stopped line whose caller cannot ask, or None if an approver says yes."""
        state, outcome = self.state, decision.outcome
        origin = self._origin()
        refusal_id = state.grants.refuse(decision, origin).id if state.is_lasting else ""
        record = state.record(
            "block" if outcome is Outcome.BLOCK else "ask", decision, self.caller, refusal_id
        )
        is_approved = None
        if outcome is Outcome.ASK and state.approver.is_present():
            self.notify("waiting", record, decision)
            is_approved = state.approver.ask(decision, origin, lambda: self.send(Reply(Verb.WAIT)))
        if is_approved is not None:
            state.record("yes" if is_approved else "no", decision, self.caller, refusal_id)
        if is_approved:
            state.grants.forget(refusal_id)
            return None
        if is_approved is None:
            self.notify("refused", record, decision)
        return cards.refusal(
            decision, refusal_id, is_declined=is_approved is False, colour=not self.message.plain
        )

    def notify(self, occasion: Occasion, record: Record, decision: Decision) -> None:
        if decision.request.caller is not Caller.TERMINAL and record.rule != PROBE_RULE:
            for command in self.user_settings.notify:
                notify(command, occasion, record, decision.verdict.reason, self.message.environment)

    def _still_judging(self, progress: str) -> None:
        """A person hears once why the line is slow. If the caller has gone, sending ends the wait."""
        if self.message.kind is not Kind.TERMINAL or self._has_explained_wait:
            self.send(Reply(Verb.WAIT))
            return
        self._has_explained_wait = True
        self.shell.said.add(progress)  # it may come again as a notice
        self.send(Reply(Verb.WAIT, cards.notice(progress)))

    def _origin(self) -> str:
        """Who is calling, for a person who has to decide."""
        message = self.message
        with suppress(psutil.Error):
            if not message.agent and (parent := psutil.Process(message.pid).parent()):
                return f"{message.dialect} ({message.kind}, pid {message.pid}), started by {parent.name()}"
        return self.caller
