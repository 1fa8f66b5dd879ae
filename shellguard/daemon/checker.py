"""The pipeline's decision, with what people have approved or passed taken into account."""

from msgspec.structs import replace

from shellguard.daemon.cases import Case, Cover
from shellguard.daemon.grants import Grants
from shellguard.daemon.live_values import items_for, room_for_values
from shellguard.daemon.message import MAX_REQUEST_BYTES, Message
from shellguard.daemon.shells import RunningLines
from shellguard.judge.interface import Waiting
from shellguard.pipeline import Explanation, Guard
from shellguard.request import Caller, Decision, Mode, Request
from shellguard.verdict import Outcome, Stage, Verdict

_TOO_LARGE = Verdict(
    Outcome.ASK, Stage.SYNTAX, None, f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB."
)
_AGREED = Verdict(Outcome.ALLOW, Stage.MODE, None, "A person has agreed to this line.")


class NeedsValues(Exception):
    """Its text names what the hook must send."""


class Checker:
    def __init__(self, guard: Guard, grants: Grants, running: RunningLines) -> None:
        self._guard, self._grants, self._running = guard, grants, running

    def check(self, request: Request, message: Message, held: Cover, waiting: Waiting) -> Case:
        """`held` is what the calling shell already has for this line."""
        case = Case(request, self._decide(request, waiting))
        if case.outcome is not Outcome.ALLOW:  # so the usual line pays nothing for grants
            return self._lifted_by_any(request, message.pid, held, waiting) or case
        if message.too_large and case.decision.mode is not Mode.OFF:
            return Case(request, replace(case.decision, verdict=_TOO_LARGE))
        return case

    def _lifted_by_any(self, request: Request, pid: int, held: Cover, waiting: Waiting) -> Case | None:
        standing = self._running.cover(pid).plus(held)
        if any(standing) and (lifted := self._lifted(request, standing, waiting)):
            return lifted
        for grant in self._grants.matching(request):
            cover = standing.plus(grant.cover)
            if grant.is_handed_down:
                # The person agreed to the text, and only this shell knows its real folder and variables.
                resolved = self._decide(replace(request, line=grant.line), waiting).commands
                cover = cover.plus(Cover(approved=resolved))
            if (lifted := self._lifted(request, cover, waiting)) and self._grants.spend(grant):
                return lifted
        return None

    def _lifted(self, request: Request, cover: Cover, waiting: Waiting) -> Case | None:
        decision = self._decide(replace(request, approved=cover.approved, passed=cover.passed), waiting)
        if decision.verdict.verdict is Outcome.ALLOW or decision.verdict.stage in cover.waived:
            return Case(request, replace(decision, verdict=_AGREED), cover)
        return None

    def _decide(self, request: Request, waiting: Waiting) -> Decision:
        return self.explain(request, waiting).decision

    def explain(self, request: Request, waiting: Waiting | None = None) -> Explanation:
        """With no regard to grants. Raises NeedsValues."""
        explanation = self._guard.explain(request, waiting)
        live, wanted = request.live, explanation.decision.wanted
        if wanted is None:
            return explanation
        if missing := items_for(wanted)[: room_for_values(live)]:
            raise NeedsValues(" ".join(missing))
        return self._guard.explain(replace(request, live=replace(live, can_supply_more=False)), waiting)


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
