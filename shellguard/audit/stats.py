"""Which rules interrupt most, and what the person then said."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import tomlkit
from msgspec import Struct

from shellguard.audit.records import PROBE_RULE, Record


class RuleStats(Struct, frozen=True):
    rule: str | None  # None: the judge or the mode asked
    asks: int
    blocks: int
    yes: int  # passes too
    no: int
    quiet: str | None  # the line for the config's [verdicts] table


def by_rule(records: Iterable[Record]) -> list[RuleStats]:
    """Most interruptions first."""
    counts: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for record in records:
        counts[record.rule][record.event] += 1
    rows = [
        RuleStats(
            rule, seen["ask"], seen["block"], seen["yes"] + seen["pass"], seen["no"], _quiet(rule, seen)
        )
        for rule, seen in counts.items()
        if (seen["ask"] or seen["block"]) and rule != PROBE_RULE
    ]
    return sorted(rows, key=lambda row: row.asks + row.blocks, reverse=True)


def _quiet(rule: str | None, seen: Counter[str]) -> str | None:
    """One step looser: a block becomes an ask."""
    return rule and tomlkit.dumps({rule: "allow" if seen["ask"] else "ask"}).strip()
