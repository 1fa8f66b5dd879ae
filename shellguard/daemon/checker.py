"""The pipeline's decision, with what people have approved or passed taken into account."""

import re

from msgspec.structs import replace

from shellguard.daemon.grants import Grants
from shellguard.daemon.message import MAX_REQUEST_BYTES, Message
from shellguard.daemon.shells import Case, Cover, RunningLines, Shell
from shellguard.judge.seam import Waiting
from shellguard.pipeline import Guard
from shellguard.request import Caller, Decision, Mode, Request
from shellguard.verdict import Outcome, Stage, Verdict

# A hook puts a variable's name into `eval`, and splits the list at spaces.
_is_variable_name = re.compile(r"[A-Za-z_]\w*", re.ASCII).fullmatch
_is_function_name = re.compile(r"[!-\[\]-~]+").fullmatch
_MAX_LIVE_VALUES = 200
_TOO_LARGE = Verdict(
    Outcome.ASK, Stage.SYNTAX, None, f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB."
)
_AGREED = Verdict(Outcome.ALLOW, Stage.MODE, None, "A person has agreed to this line.")
# These stages speak of a line's text and not of its commands, so only a yes to that very line lifts them.
_UNREAD = (Stage.SYNTAX,)
_UNREAD_OR_INJECTION = (Stage.SYNTAX, Stage.INJECTION)


class NeedsValues(Exception):
    """Its text names what the hook must send, in the form that shell/follow-up.sh reads."""


class Checker:
    def __init__(self, guard: Guard, grants: Grants, running: RunningLines) -> None:
        self._guard, self._grants, self._running = guard, grants, running

    def check(self, request: Request, message: Message, shell: Shell, waiting: Waiting) -> Case:
        """The request that comes back carries the approvals and passes that let it through."""
        decision = self._decide(request, waiting)
        if message.too_large and decision.mode is not Mode.OFF and _allows(decision):
            return Case(request, replace(decision, verdict=_TOO_LARGE))
        # Few lines get further, so the usual one pays nothing for grants.
        lifted = None if _allows(decision) else self._lifted_by_any(request, message.pid, shell, waiting)
        return lifted or Case(request, decision)

    def _lifted_by_any(self, request: Request, pid: int, shell: Shell, waiting: Waiting) -> Case | None:
        running = self._running.cover(pid)
        if any(running) and (lifted := self._lifted(request, running, (), waiting)):
            return lifted
        always = shell.always.get(request.line)
        if always and (lifted := self._lifted(request, running.plus(always), _UNREAD, waiting)):
            return lifted
        for grant in self._grants.matching(request):
            cover = running.plus(grant.cover)
            if grant.is_handed_down:
                # The person agreed to the text, and only this shell knows its real folder and variables.
                resolved = self._decide(replace(request, line=grant.line), waiting).commands
                cover = cover.plus(Cover(approved=resolved))
            lifted = self._lifted(
                request, cover, _UNREAD_OR_INJECTION if grant.cover.passed else _UNREAD, waiting
            )
            if lifted and self._grants.spend(grant):
                return lifted
        return None

    def _lifted(
        self, request: Request, cover: Cover, waived: tuple[Stage, ...], waiting: Waiting
    ) -> Case | None:
        covered = replace(request, approved=cover.approved, passed=cover.passed)
        decision = self._decide(covered, waiting)
        if decision.verdict.stage in waived:
            decision = replace(decision, verdict=_AGREED)
        return Case(covered, decision) if _allows(decision) else None

    def _decide(self, request: Request, waiting: Waiting) -> Decision:
        decision = self._guard.decide(request, waiting)
        if decision.wanted is None:
            return decision
        live, wanted = request.live, decision.wanted
        missing = [f"variable={name}" for name in wanted.variables if _is_variable_name(name)]
        missing += [f"function={name}" for name in wanted.functions if _is_function_name(name)]
        missing += ["exported="] * wanted.exported_names
        if missing and len(live.variables) + len(live.functions) < _MAX_LIVE_VALUES:
            raise NeedsValues(" ".join(missing[:_MAX_LIVE_VALUES]))
        return self._guard.decide(replace(request, live=replace(live, can_supply_more=False)), waiting)


def request_from(message: Message, line: str, caller: Caller, cwd: str, is_certain: bool = True) -> Request:
    is_known = cwd.startswith("/")
    return Request(
        line,
        cwd if is_known else "/",
        message.environment,
        caller,
        message.dialect,
        message.live,
        message.arguments,
        cwd_is_certain=is_certain and is_known,
    )


def _allows(decision: Decision) -> bool:
    return decision.verdict.verdict is Outcome.ALLOW
