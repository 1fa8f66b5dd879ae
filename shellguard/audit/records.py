"""What the log holds."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, json, structs

from shellguard.policy.decision import Decision
from shellguard.policy.exceptions import RuleException
from shellguard.secrets.redaction import redact

EventName = Literal["ask", "block", "allow", "yes", "no", "pass", "would-ask", "would-block"]
ASKS: tuple[EventName, ...] = ("ask", "would-ask")
STOPS: tuple[EventName, ...] = (*ASKS, "block", "would-block")
MAX_TEXT_CHARACTERS = 2000
# `shellguard doctor` has its own test line blocked under this id.
PROBE_RULE = "doctor.probe"


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """One thing that happened."""

    time: str  # ISO 8601 in UTC, so that it sorts as text
    event: EventName
    line: str
    cwd: str
    caller: str
    rule: str | None
    refusal_id: str
    # Since format 2.
    session: str = ""
    project: str = ""
    description: str = ""  # the agent's own
    exceptions: str = ""  # JSON: what `shellguard allow` would add
    stage: str = ""  # that decided

    @property
    def offered_exceptions(self) -> list[RuleException]:
        return json.decode(self.exceptions or "[]", type=list[RuleException])

    def redacted(self) -> "Record":
        texts = {name: storable(getattr(self, name)) for name in ("line", "description")}
        places = {name: _cut(getattr(self, name)) for name in ("cwd", "project", "session")}
        return structs.replace(self, **texts, **places)


class Entry(Record, frozen=True, kw_only=True):
    """A record in its place in the chain. Hashes and signatures are hexadecimal."""

    number: int  # from 1, with no gaps
    previous: str
    hash: str
    signature: str


class Checkpoint(Struct, frozen=True, forbid_unknown_fields=True):
    """Stands for all entries up to this number, which were pruned."""

    number: int
    hash: str
    signature: str


def storable(text: str) -> str:
    # Redaction sees past the final cut, so that it knows a secret which lies across it.
    return _cut(redact(text[: 4 * MAX_TEXT_CHARACTERS]))


def _cut(text: str) -> str:
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= MAX_TEXT_CHARACTERS else text[: MAX_TEXT_CHARACTERS - 1] + "…"


def record_of(event: EventName, decision: Decision, caller: str, refusal_id: str = "") -> Record:
    request = decision.request
    project = decision.impact.workspace.project if decision.impact else None
    return Record(
        datetime.now(UTC).isoformat(timespec="milliseconds"),
        event,
        request.line[: 4 * MAX_TEXT_CHARACTERS],
        request.cwd,
        str(caller),
        decision.verdict.rule,
        refusal_id,
        request.session,
        project or "",
        request.description,
        _offered(decision) if event in ASKS else "",
        str(decision.verdict.stage),
    )


def _offered(decision: Decision) -> str:
    """Nothing, if it could hold the value of a shell's variable, or a path that is not UTF-8."""
    words = (word for one in decision.exceptions for word in (*one.command.split(), one.path))
    uses_values = decision.impact and decision.impact.plan.inheritance.was_used
    if decision.exceptions and (not uses_values or all(word in decision.request.line for word in words)):
        with suppress(UnicodeError):
            return json.encode(sorted(decision.exceptions)).decode()
    return ""
