"""Answers the hooks in bash and zsh."""

from functools import reduce
from operator import or_

from msgspec.structs import replace

from shellguard.analysis.agent_wrappers import without_boilerplate
from shellguard.daemon.handlers import card
from shellguard.daemon.handlers.context import Context
from shellguard.daemon.transport.live_values import items_for, room_for_values
from shellguard.daemon.transport.message import Kind
from shellguard.daemon.transport.wire import ALLOW, Reply, Verb
from shellguard.impact.losses import Losses
from shellguard.integrations.agent_commands import is_hook_command
from shellguard.integrations.snapshot_scripts import is_snapshot_script
from shellguard.policy.decision import Decision, Status
from shellguard.request import Approval, Caller, Request, Wanted
from shellguard.sessions import ancestry
from shellguard.sessions.shells import Shell, Turn
from shellguard.ui import cards
from shellguard.verdict import STRICTNESS, Outcome

_REPORT = "report="  # in a reply that lets a line run: send "done" at the next prompt


def answer_line(context: Context) -> None:
    message, shell = context.message, context.shell
    shell.has_person = message.kind is Kind.TERMINAL
    if shell.turn.name != message.turn:
        shell.finish_line()
        if shell.turn.card:  # left with Ctrl-C
            context.state.record("no", shell.turn.card.shown, Caller.TERMINAL)
        context.state.running.end(message.pid)
        shell.turn, shell.next_line = Turn(message.turn), ""
    if message.early:
        return _answer_early(context)
    if shell.turn.is_refused:
        return context.send(Reply(Verb.REFUSE, cards.REST_OF_LINE))
    lines = [
        line
        for line in map(without_boilerplate, message.lines)
        if not (shell.turn.has_allowed(line, message.live.function_names) or is_hook_command(line))
    ]
    if not lines or is_snapshot_script(message.lines[0], message.pid):
        return context.send(ALLOW)
    decisions: list[Decision] = []
    for line in lines:  # they spell the same command, so a pass that one has spent applies to the next
        request = message.request(line, Caller(message.kind), message.cwd)
        held = decisions[-1].request.approval if decisions else Approval()
        decisions.append(_check(context, request, held))
    worst = max(decisions, key=lambda decision: STRICTNESS[decision.outcome])
    context.send_notices(worst)
    if worst.outcome is Outcome.ALLOW:
        return _let_run(context, decisions)
    # Until someone says yes, which a shell that is interrupted never reports.
    shell.turn.is_refused = True
    terminal = _terminal_for(context)
    if terminal:  # the words are for a person
        worst = replace(worst, request=replace(worst.request, caller=Caller.TERMINAL))
    if terminal and worst.outcome is Outcome.ASK:
        return card.show(context, terminal, worst, decisions)
    if refusal := context.refusal(worst):
        return context.send(Reply(Verb.REFUSE, refusal))
    return _let_run(context, decisions)


def _check(context: Context, request: Request, held: Approval) -> Decision:
    """A build's recipe is judged as a step of a script. Only a stopped line pays for finding that out."""
    decision, message = context.check(request, held), context.message
    if decision.outcome is Outcome.ALLOW or message.shell:
        return decision
    build = ancestry.build_of(message.pid)
    if build is None:
        return decision
    recipe = replace(request, script=f"a recipe of {build.name}")
    decision = context.check(recipe, held)
    if decision.outcome is Outcome.ASK and (build.installs_packages or _removes_own_files(decision, build)):
        return context.decide(replace(recipe, approval=decision.as_approval()))
    return decision


def _removes_own_files(decision: Decision, build: ancestry.Build) -> bool:
    """A script is judged before it runs, so the files that it makes and then removes never count."""
    losses = decision.impact.losses if decision.impact else Losses()
    stopped = {index for index, found in enumerate(decision.findings) if found.status is Status.STOPPED}
    if not stopped or losses.git or stopped & losses.incomplete:
        return False
    removed = [loss for loss in losses.files if loss.call in stopped]
    return {loss.call for loss in removed} == stopped and all(build.has_made(loss.path) for loss in removed)


def _terminal_for(context: Context) -> Shell | None:
    """The shell at whose terminal a person waits for this line."""
    if context.shell.has_person:
        return context.shell
    terminals = context.state.shells.terminals()
    if not (terminals and context.message.can_show_card):
        return None
    return terminals.get(ancestry.terminal_of(context.message.pid, terminals) or 0)


def _answer_early(context: Context) -> None:
    """Allows a line that needs no waiting and no word to the person. Any other leaves no trace."""
    message = context.message
    decision = _cleared_at_once(context)
    conditions = items_for(Wanted(functions=frozenset(message.assumed_programs)))
    if decision is None or len(conditions) > room_for_values(message.live):
        context.send(Reply(Verb.LATER))
    elif not conditions:
        _let_run(context, [decision])
    elif context.user_settings.log_allowed:  # the shell never reports what came of an "unless"
        context.send(Reply(Verb.WANT, " ".join(conditions)))
    else:
        _let_run(context, [decision], Reply(Verb.UNLESS, " ".join(conditions)))


def _cleared_at_once(context: Context) -> Decision | None:
    message = context.message
    if message.too_large:
        return None
    request = message.request(message.lines[0], Caller(message.kind), message.cwd)
    decision = context.decide(request, skip_slow_judge=True)
    is_final = not (decision.judged and context.has_slow_judge)
    is_silent = context.shell.said.issuperset(decision.notices)
    if is_final and is_silent and context.saving.save_if_allowed(decision).outcome is Outcome.ALLOW:
        return decision
    return None


def take_answer(context: Context) -> None:
    """The hook sends what was typed at the card, and acts on the reply. Another "ask" shows a new card."""
    shell = context.shell = context.state.shells.asking(context.message.pid) or context.shell
    if shell.turn.card is None:  # another daemon showed the card
        context.send(ALLOW if context.message.answer.lower() in ("y", "yes") else Reply(Verb.REFUSE))
    elif approved := card.approved_by_answer(context):
        _let_run(context, approved)


def finish_line(context: Context) -> None:
    shell = context.shell
    text, line, shell.next_line = shell.finish_line(), shell.next_line, ""
    if line:
        context.send(Reply(Verb.RUN, line))
    else:
        context.send(Reply(Verb.PRINT, text) if text else ALLOW)


def _let_run(context: Context, decisions: list[Decision], reply: Reply = ALLOW) -> None:
    turn = context.shell.turn
    turn.is_refused = False
    turn.allowed |= {hash(decision.request.line): context.message.assumed_programs for decision in decisions}
    context.before_running(decisions[-1])
    if approval := reduce(or_, map(Decision.as_approval, decisions)):
        context.state.running.begin(context.message.pid, approval, has_jobs=bool(context.message.shell))
    calls = (finding.call for finding in decisions[-1].findings)
    if context.shell.after_line or any(call.invocation.words[:2] == ("shellguard", "pass") for call in calls):
        reply = reply._replace(text=f"{reply.text} {_REPORT}".lstrip())
    context.send(reply)
