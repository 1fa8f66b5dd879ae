"""Counts past commands, and ranks those that would have been stopped."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from shellguard.policy.saving import ABOUT_LOCAL_LOSS
from shellguard.scan.files import read_entries
from shellguard.scan.judging import Command
from shellguard.secrets.redaction import redact
from shellguard.verdict import Outcome, Stage, Verdict


class Stop(Struct, frozen=True):
    verdict: Outcome
    rule: str | None  # None: the judge asked
    reason: str
    score: float | None
    command: str
    times: int
    file: str  # of the last time
    line: int


class RuleCount(Struct, frozen=True):
    rule: str | None
    lines: int


class Report(Struct, frozen=True):
    files: dict[str, int]  # how many lines each holds
    lines: int
    blocked: int
    asked: int
    unread: int  # mostly typing mistakes, and single rows of a longer command
    stops: list[Stop]  # the worst first
    rules: list[RuleCount]  # the noisiest first


class Tally:
    """Each different command once, with how often it was run and where it was last found."""

    def __init__(self) -> None:
        self.times = Counter[Command]()
        self._places: dict[Command, tuple[str, int]] = {}
        self._files: dict[str, int] = {}
        self._calls: set[tuple[str, str]] = set()

    def add_file(self, path: Path) -> None:
        name = str(path)
        self._files[name] = 0
        for entry in read_entries(path):
            if entry.call_id:
                if (entry.call_id, entry.command) in self._calls:
                    continue
                self._calls.add((entry.call_id, entry.command))
            command = Command(entry.command.strip(), entry.cwd, entry.caller, entry.dialect)
            self.times[command] += 1
            self._places[command] = name, entry.number
            self._files[name] += 1

    def report(self, verdicts: Iterable[Verdict | None]) -> Report:
        """Takes a verdict for each command in `times`."""
        unread, stops = 0, dict[tuple[str, str | None, Outcome], Stop]()
        for (command, times), verdict in zip(self.times.items(), verdicts, strict=True):
            if verdict and verdict.stage is Stage.SYNTAX:
                unread += times
            elif verdict:
                text = redact(command.line)
                key = text, verdict.rule, verdict.verdict
                times += stops[key].times if key in stops else 0
                found = verdict.verdict, verdict.rule, redact(verdict.reason), verdict.score
                stops[key] = Stop(*found, text, times, *self._places[command])
        outcomes, rules = Counter[Outcome](), Counter[str | None]()
        for stop in stops.values():
            outcomes[stop.verdict] += stop.times
            rules[stop.rule] += stop.times
        return Report(
            files=self._files,
            lines=self.times.total(),
            blocked=outcomes[Outcome.BLOCK],
            asked=outcomes[Outcome.ASK],
            unread=unread,
            stops=sorted(stops.values(), key=_worst_first),
            rules=[RuleCount(*pair) for pair in rules.most_common()],
        )


def _worst_first(stop: Stop) -> tuple[bool, bool, bool, float, int]:
    """Blocks, then asks about what no undo brings back, then local losses, then the judge's asks."""
    is_ask, is_local = stop.verdict is Outcome.ASK, stop.rule in ABOUT_LOCAL_LOSS
    return is_ask, stop.rule is None, is_local, -(stop.score or 0), -stop.times
