"""Answers the coding agents' hooks."""

from msgspec.structs import replace

from shellguard import locations
from shellguard.daemon.handlers.context import Context
from shellguard.daemon.handlers.saving import note_after
from shellguard.daemon.transport.message import TOO_LARGE
from shellguard.daemon.transport.wire import ALLOW, Reply, Verb, to_bytes
from shellguard.integrations import events, replies
from shellguard.integrations.agents import AGENTS, Phase
from shellguard.integrations.tools import MalformedEvent, runs_commands
from shellguard.policy.decision import Decision
from shellguard.request import Caller, Mode
from shellguard.sessions.events import AfterCall, BeforeCall, Event, PersonSpoke, ToolCall
from shellguard.sessions.repeats import Answer
from shellguard.ui import cards
from shellguard.verdict import Outcome, Stage


def answer_event(context: Context) -> None:
    message = context.message
    if message.agent not in AGENTS:
        return context.send(Reply(Verb.REFUSE, cards.notice(f"there is no agent named {message.agent}.")))
    phase = Phase.AFTER if message.role.endswith("report") else Phase.BEFORE
    payload = events.Payload(message.agent, message.agent, "", phase, {})
    try:
        payload = events.read_payload(message.agent, to_bytes(message.event))
        event = events.read_event(payload, locations.home(message.environment))
        answer = _answer(context, payload, event)
    except MalformedEvent as error:
        answer = _answer_unread(context, payload, str(error)) if payload.phase is Phase.BEFORE else Answer()
    return _reply(context, payload, answer)


def _answer(context: Context, payload: events.Payload, event: Event | None) -> Answer:
    message = context.message
    if isinstance(event, PersonSpoke):
        context.state.sessions.person_spoke(event.session, message.environment)
    if not isinstance(event, (BeforeCall, AfterCall)):
        return Answer()

    def answer() -> Answer:
        if isinstance(event, BeforeCall):
            return _before_call(context, payload, event.call)
        return _after_call(context, event)

    call, hook = event.call, f"{message.agent} {message.role}"
    if not call.session:
        return answer()
    subject = (type(event), call.session, call.cwd, call.effects or call.line or call.id)
    return context.state.repeats.once(subject, hook, answer, lambda: context.send(Reply(Verb.WAIT)))


def _after_call(context: Context, event: AfterCall) -> Answer:
    """The answer's text is told to the model."""
    state, environment, call = context.state, context.message.environment, event.call
    state.sessions.result_read(call.session, event.source, event.text, environment)
    if event.is_running:
        return Answer()
    saved = state.saved_calls.take(call)
    note = note_after(state.saver, saved, with_id=True) if saved else ""
    written = state.saver.written_by(saved) if saved and call.session else {}
    state.sessions.call_ended(call.session, call.id, written, environment)
    return Answer(text=note)


def _before_call(context: Context, payload: events.Payload, call: ToolCall) -> Answer:
    message = context.message
    request = message.request(call.line, Caller.AGENT, call.cwd or message.cwd, call.cwd_is_certain)
    request = replace(request, effects=call.effects, session=call.session, description=call.description)
    decision = context.check(request)
    notices = context.send_notices(decision)
    if decision.outcome is Outcome.ASK and events.has_prompt(payload, message.pid):
        context.notify("waiting", context.record("ask", decision), decision)
        _let_run(context, decision, call)
        return Answer(Outcome.ASK, cards.agent_question(decision))
    if decision.outcome is not Outcome.ALLOW and (refusal := context.refusal(decision)):
        return Answer(Outcome.BLOCK, refusal)
    _let_run(context, decision, call)
    is_allowlisted = decision.verdict.stage is Stage.ALLOWLIST and runs_commands(call.tool)
    return Answer(Outcome.ALLOW, notices, is_allowlisted and context.user_settings.approve_allowlisted)


def _answer_unread(context: Context, payload: events.Payload, problem: str) -> Answer:
    """As with no checker, the mode decides; but size must not be a way past the rules."""
    decision = context.check(context.message.request("", Caller.AGENT, context.message.cwd))
    if context.message.too_large:
        problem = TOO_LARGE
    if decision.mode is Mode.OFF:
        return Answer()
    if decision.mode is Mode.WATCH or (decision.mode is Mode.ON and not context.message.too_large):
        warning = cards.unread_event(problem, "runs unchecked")
        context.send(Reply(Verb.WAIT, warning))
        return Answer(Outcome.ALLOW, warning)
    context.record("ask", decision)
    outcome = Outcome.ASK if events.has_prompt(payload, context.message.pid) else Outcome.BLOCK
    return Answer(outcome, cards.unread_event(problem, "needs a person's approval"))


def _let_run(context: Context, decision: Decision, call: ToolCall) -> None:
    context.before_running(decision, call.id)
    if context.saving.line:
        context.state.saved_calls.add(call, context.saving.line)
    if not decision.request.effects and (approval := decision.as_approval()):
        context.state.grants.hand_down(decision.request, approval, context.message.pid)


def _reply(context: Context, payload: events.Payload, answer: Answer) -> None:
    own_format = AGENTS[payload.agent].reply
    if payload.phase is Phase.BEFORE:
        output = replies.verdict(payload.sender, answer.outcome, answer.text, answer.approves, payload.name)
        known_to_client = own_format.no_opinion
    else:
        output = replies.acknowledgement(payload.sender, payload.name, answer.text)
        known_to_client = own_format.acknowledgement
    if output == known_to_client:
        context.send(ALLOW)
    else:
        context.send(Reply(Verb.COPY if context.message.reads_blocks else Verb.PRINT, output))
