"""What the log holds."""

from typing import Literal

from msgspec import Struct

EventName = Literal["ask", "block", "allow", "yes", "no", "pass"]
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


class Entry(Record, frozen=True):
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
