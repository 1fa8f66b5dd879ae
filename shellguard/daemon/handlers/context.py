"""What the handlers share: deciding a line, asking an approver, refusing and logging."""

from contextlib import suppress

import psutil
from msgspec.structs import replace

from shellguard.audit.notify import NotifyStatus, notify
from shellguard.audit.records import PROBE_RULE, EventName, Record
from shellguard.config import Settings
from shellguard.daemon.handlers.saving import Saving
from shellguard.daemon.state import DaemonState
from shellguard.daemon.transport.live_values import items_for, room_for_values
from shellguard.daemon.transport.message import Kind, Message
from shellguard.daemon.transport.wire import Reply, Send, Verb
from shellguard.judge.routes import BUILTIN, OFF, ORDER_VARIABLE, named_routes
from shellguard.policy.decision import Decision
from shellguard.request import Approval, Caller, Request
from shellguard.ui import cards
from shellguard.verdict import Outcome
from shellguard.workspace import Workspace

_INSTANT_JUDGES = ((), (BUILTIN,))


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
        self._settings: Settings | None = None  # read once, when the first line is decided

    @property
    def user_settings(self) -> Settings:
        """For the keys that a project cannot set."""
        return self._settings or self.state.guard.config.load(None, self.message.environment)

    @property
    def has_slow_judge(self) -> bool:
        return named_routes(self.user_settings.judge, self.message.environment) not in _INSTANT_JUDGES

    def decide(self, request: Request, *, skip_slow_judge: bool = False) -> Decision:
        """Raises NeedsValues."""
        state, live = self.state, request.live
        workspace = Workspace(request.cwd, request.environment, cwd_is_certain=request.cwd_is_certain)
        with suppress(Exception):  # the guard then meets the same fault, and makes it an ask
            self._settings = self._settings or state.guard.config.load(workspace.project, request.environment)
        if skip_slow_judge and self.has_slow_judge:
            request = replace(request, environment={**request.environment, ORDER_VARIABLE: OFF})
        request = replace(request, marked_files=state.marked_files.current(request.environment))
        memory = state.sessions.memory(request.session, request.environment)
        decision = state.guard.decide(request, self._still_judging, workspace, memory, self._settings)
        if decision.wanted is None:
            return decision
        if missing := items_for(decision.wanted)[: room_for_values(live)]:
            raise NeedsValues(" ".join(missing))
        request = replace(request, live=replace(live, can_supply_more=False))
        return state.guard.decide(request, self._still_judging, memory=memory, settings=self._settings)

    def check(self, request: Request, held: Approval = Approval()) -> Decision:  # noqa: B008
        """Like `decide`, but approvals count, and what an allowed line would destroy is saved."""
        return self.saving.save_if_allowed(self._with_approvals(request, held))

    def _with_approvals(self, request: Request, held: Approval) -> Decision:
        """A stopped line is tried again with each approval that may apply to it."""
        decision = self.decide(request)
        if decision.outcome is Outcome.ALLOW:
            return decision
        held |= self.shell.always.get(request.line, Approval())
        held |= self.state.running.approval(self.message.pid)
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
        self.saving.save_remaining(decision)
        self.state.sessions.call_starts(decision, call_id)
        self.state.marked_files.note(decision)
        if decision.watched:
            self.record("would-block" if decision.watched is Outcome.BLOCK else "would-ask", decision)
        elif decision.outcome is Outcome.ALLOW and self.user_settings.log_allowed:
            self.record("allow", decision)

    def send_notices(self, decision: Decision) -> str:
        """Sends those that are new to this shell, and returns them."""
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
        record = self.record("block" if outcome is Outcome.BLOCK else "ask", decision, refusal_id)
        is_approved = None
        if outcome is Outcome.ASK and state.approver.is_present():
            self.notify("waiting", record, decision)
            is_approved = state.approver.ask(decision, origin, lambda: self.send(Reply(Verb.WAIT)))
        if is_approved is not None:
            self.record("yes" if is_approved else "no", decision, refusal_id)
        if is_approved:
            state.grants.forget(refusal_id)
            return None
        if is_approved is None:
            self.notify("refused", record, decision)
        return cards.refusal(
            decision, refusal_id, is_declined=is_approved is False, colour=not self.message.plain
        )

    def record(self, event: EventName, decision: Decision, refusal_id: str = "") -> Record:
        return self.state.record(event, decision, self.caller, refusal_id)

    def notify(self, status: NotifyStatus, record: Record, decision: Decision) -> None:
        if decision.request.caller is not Caller.TERMINAL and record.rule != PROBE_RULE:
            for command in self.user_settings.notify:
                notify(command, status, record, decision.verdict.reason, self.message.environment)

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
