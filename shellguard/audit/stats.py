"""Which rules interrupt most, and what the person then said."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from msgspec import Struct

from shellguard.audit.records import ASKS, PROBE_RULE, STOPS, Entry
from shellguard.policy.exceptions import RuleException
from shellguard.secrets.redaction import REDACTED
from shellguard.verdict import Stage


class RuleStats(Struct, frozen=True):
    rule: str | None  # None: the judge or the mode asked
    asks: int
    blocks: int
    yes: int  # passes too
    no: int
    quiet: str | None  # the command that adds an exception for its most frequent ask


def by_rule(entries: Iterable[Entry], in_force: Container[RuleException]) -> list[RuleStats]:
    """Most interruptions first. What watch mode would have stopped counts too."""
    groups: defaultdict[str | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.rule != PROBE_RULE:
            groups[entry.rule].append(entry)
    rows = [_row(rule, group, in_force) for rule, group in groups.items()]
    return sorted((row for row in rows if row.asks or row.blocks), key=lambda row: -row.asks - row.blocks)


def answers_to_the_judge(entries: Iterable[Entry]) -> dict[str, bool]:
    """Each line that the judge asked about, with whether the person's latest answer let it run."""
    answers = (one for one in entries if one.stage == Stage.JUDGE and one.event in ("yes", "no", "pass"))
    # The shell would read the mark for a secret as two redirects.
    return {one.line.replace(REDACTED, "secret"): one.event != "no" for one in answers}


def _row(rule: str | None, entries: list[Entry], in_force: Container[RuleException]) -> RuleStats:
    seen = Counter(entry.event for entry in entries)
    asks, stops = (sum(seen[event] for event in events) for events in (ASKS, STOPS))
    return RuleStats(
        rule, asks, stops - asks, seen["yes"] + seen["pass"], seen["no"], _allow_command(entries, in_force)
    )


def _allow_command(entries: list[Entry], in_force: Container[RuleException]) -> str | None:
    asks = [
        entry for entry in entries if any(offered not in in_force for offered in entry.offered_exceptions)
    ]
    if not asks:
        return None
    counts = Counter(entry.exceptions for entry in asks)
    chosen = max(reversed(asks), key=lambda entry: counts[entry.exceptions])
    first = chosen.offered_exceptions[0]
    return f"shellguard allow {chosen.number}  # `{first.command}` in {first.project}"
