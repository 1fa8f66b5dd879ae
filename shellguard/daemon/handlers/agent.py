"""Answers the coding agents' hooks."""

from shellguard.daemon.handlers.context import Context
from shellguard.daemon.transport.message import TOO_LARGE
from shellguard.daemon.transport.wire import ALLOW, Reply, Verb, to_bytes
from shellguard.integrations import events
from shellguard.integrations.agents import AGENTS
from shellguard.policy.decision import Decision
from shellguard.request import Caller, Mode
from shellguard.ui import cards
from shellguard.verdict import Outcome, Stage


def answer_event(context: Context) -> None:
    message = context.message
    if message.agent not in AGENTS:
        return context.send(Reply(Verb.REFUSE, cards.notice(f"there is no agent named {message.agent}.")))
    try:
        event = events.read_event(message.agent, to_bytes(message.event))
    except events.MalformedEvent as error:
        return _answer_unread(context, str(error))
    if event is None:
        return _reply(context, Outcome.ALLOW)
    cwd = event.cwd or message.cwd
    decision = context.check(message.request(event.line, Caller.AGENT, cwd, event.cwd_is_certain))
    notices = context.say_notices(decision)
    if decision.outcome is Outcome.ASK and event.prompts:
        context.notify("waiting", context.state.record("ask", decision, context.caller), decision)
        _let_run(context, decision)
        return _reply(context, Outcome.ASK, cards.agent_question(decision))
    if decision.outcome is not Outcome.ALLOW and (refusal := context.refusal(decision)):
        return _reply(context, Outcome.BLOCK, refusal)
    _let_run(context, decision)
    is_allowlisted = decision.verdict.stage is Stage.ALLOWLIST
    return _reply(
        context, Outcome.ALLOW, notices, is_allowlisted and context.user_settings.approve_allowlisted
    )


def _answer_unread(context: Context, problem: str) -> None:
    """As with no checker, the mode decides; but size must not be a way past the rules."""
    decision = context.check(context.message.request("", Caller.AGENT, context.message.cwd))
    if context.message.too_large:
        problem = TOO_LARGE
    if decision.mode is Mode.OFF:
        return _reply(context, Outcome.ALLOW)
    if decision.mode is Mode.WATCH or (decision.mode is Mode.ON and not context.message.too_large):
        warning = cards.unread_event(problem, "runs unchecked")
        context.send(Reply(Verb.WAIT, warning))
        return _reply(context, Outcome.ALLOW, warning)
    context.state.record("ask", decision, context.caller)
    return _reply(context, Outcome.ASK, cards.unread_event(problem, "needs a person's approval"))


def _let_run(context: Context, decision: Decision) -> None:
    context.before_running(decision)
    if approval := decision.as_approval():
        context.state.grants.hand_down(decision.request, approval)


def _reply(context: Context, outcome: Outcome, text: str = "", approve: bool = False) -> None:
    output = events.reply(context.message.agent, outcome, text, approve)
    if output == AGENTS[context.message.agent].reply.no_opinion:  # the client knows that one
        context.send(ALLOW)
    else:
        context.send(Reply(Verb.COPY if context.message.reads_blocks else Verb.PRINT, output))
