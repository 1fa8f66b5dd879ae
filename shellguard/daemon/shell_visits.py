"""Answers the hooks in bash and zsh."""

import shlex

from shellguard.daemon import wording
from shellguard.daemon.cases import Case, Cover
from shellguard.daemon.checker import request_from
from shellguard.daemon.desk import Visit
from shellguard.daemon.shells import Turn
from shellguard.daemon.wire import Reply, Verb
from shellguard.daemon.wrapper import without_boilerplate
from shellguard.integrations import hook_lines
from shellguard.integrations.agents import AGENTS
from shellguard.judge.routes import named_routes
from shellguard.request import Caller
from shellguard.verdict import STRICTNESS, Outcome

_INSTANT_JUDGES = ((), ("builtin",))


def answer_line(visit: Visit) -> None:
    message, shell = visit.message, visit.shell
    if shell.turn.name != message.turn:
        if shell.turn.at_the_card:  # left with Ctrl-C
            visit.desk.logs.record("no", shell.turn.at_the_card[0], Caller.TERMINAL)
        visit.desk.running.end(message.pid)
        shell.turn = Turn(message.turn)
    if message.early:
        return _answer_early(visit)
    if shell.turn.is_refused:
        return visit.send(Reply(Verb.REFUSE, wording.REST_OF_LINE))
    lines = [line for line in map(without_boilerplate, message.lines) if hash(line) not in shell.turn.allowed]
    if all(map(_is_agent_hook, lines)):
        return visit.send(Reply(Verb.ALLOW))
    cases: list[Case] = []
    for line in lines:  # they spell the same command, so a pass that one has spent covers the next
        request = request_from(message, line, Caller(message.kind), message.cwd)
        cases.append(visit.check(request, *(case.cover for case in cases)))
    worst = max(cases, key=lambda case: STRICTNESS[case.outcome])
    visit.say_notices(worst)
    if worst.outcome is Outcome.ALLOW:
        _let_run(visit, cases)
        return visit.log_allowed(worst)
    # Until someone says yes, which a shell that is interrupted never reports.
    shell.turn.is_refused = True
    if worst.outcome is Outcome.ASK and worst.request.caller is Caller.TERMINAL:
        shell.turn.at_the_card = worst, cases
        visit.desk.logs.record("ask", worst, visit.caller)
        card = wording.card(worst, colour=not message.plain)
        return visit.send(Reply(Verb.ASK, f"{card}\n{wording.CHOICES}"))
    if refusal := visit.settle(worst):
        return visit.send(Reply(Verb.REFUSE, refusal))
    return _let_run(visit, cases)


def _answer_early(visit: Visit) -> None:
    """Allows a line that needs no waiting, live value or word to the person. Any other leaves no trace."""
    message = visit.message
    if (
        named_routes(visit.user_settings.judge, message.environment) in _INSTANT_JUDGES
        and not message.too_large
    ):
        request = request_from(message, message.lines[0], Caller(message.kind), message.cwd)
        case = Case(request, visit.desk.guard.decide(request))
        is_silent = visit.shell.said.issuperset(case.decision.notices)
        if case.outcome is Outcome.ALLOW and case.decision.wanted is None and is_silent:
            _let_run(visit, [case])
            return visit.log_allowed(case)
    return visit.send(Reply(Verb.WANT))


def take_answer(visit: Visit) -> None:
    """The shell acts on the person's answer itself. This is for the log, and for what comes after."""
    shell, answer = visit.shell, visit.message.answer
    if shell.turn.at_the_card is None:
        return visit.send(Reply(Verb.ALLOW))
    (asked, cases), shell.turn.at_the_card = shell.turn.at_the_card, None
    visit.desk.logs.record("no" if answer == "no" else "yes", asked, Caller.TERMINAL)
    if answer == "no":
        return visit.send(Reply(Verb.ALLOW))
    if answer == "always":
        shell.always |= {case.request.line: case.as_approval() for case in cases}
    return _let_run(visit, cases)


def _let_run(visit: Visit, cases: list[Case]) -> None:
    turn = visit.shell.turn
    turn.is_refused = False
    turn.allowed.update(hash(case.request.line) for case in cases)
    cover = Cover().plus(*(case.as_approval() for case in cases))
    if any(cover):
        visit.desk.running.begin(visit.message.pid, cover, has_jobs=bool(visit.message.shell))
    visit.send(Reply(Verb.ALLOW))


def _is_agent_hook(line: str) -> bool:
    """An agent may start its hook through a guarded `bash -c`. Refusing that would switch the hook off."""
    agent = line.rpartition(" ")[2]
    return agent in AGENTS and line == shlex.join(hook_lines.agent_command(agent))
