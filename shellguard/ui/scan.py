"""The report of `shellguard scan`."""

from collections import Counter
from collections.abc import Iterator

from shellguard.display import visible
from shellguard.impact.wording import counted
from shellguard.scan.report import Report, Stop
from shellguard.ui.undo import from_home

_MOST_STOPS = 10
_MOST_OF_ONE_RULE = 2
_MOST_RULES = 5
_WIDTH = 100
_JUDGE = "the judge"


def report_lines(report: Report, home: str) -> Iterator[str]:
    yield f"Read {counted(report.lines, 'line')} in {counted(len(report.files), 'file')}. Nothing was run."
    if stopped := report.blocked + report.asked:
        kinds = f"{counted(report.blocked, 'block')} and {counted(report.asked, 'ask')}"
        yield f"shellguard would have stopped {stopped:,} ({stopped / report.lines:.1%}): {kinds}."
    else:
        yield "shellguard would have stopped none of them."
    if report.unread:
        yield f"Left out, because they are not whole commands: {report.unread:,}."
    if not stopped:
        return
    yield "\nThe worst"
    shown = _varied(report.stops)
    for stop in shown:
        times = f", {stop.times:,} times" if stop.times > 1 else ""
        command = visible(stop.command[: _WIDTH + 1])
        yield f"  {stop.verdict:5}  {command[:_WIDTH]}{'…' if len(command) > _WIDTH else ''}"
        yield f"         {visible(stop.reason)}"
        yield f"         {stop.rule or _JUDGE}{times}, {from_home(stop.file, home)}:{stop.line}"
    if len(report.stops) > len(shown):
        yield f"  and {len(report.stops) - len(shown):,} more, which --json lists"
    yield "\nThe noisiest rules"
    for count in report.rules[:_MOST_RULES]:
        yield f"  {count.lines:5,}  {count.rule or _JUDGE}"
    yield "\nThese verdicts go by names alone. A hook also sees the files, and so asks less often."


def _varied(stops: list[Stop]) -> list[Stop]:
    """The first few, in order. Where there are too many, one rule does not crowd out the others."""
    seen, ranks = Counter[str | None](), []
    for at, stop in enumerate(stops):
        seen[stop.rule] += 1
        ranks.append((seen[stop.rule] > _MOST_OF_ONE_RULE, at))
    return [stops[at] for at in sorted(at for _, at in sorted(ranks)[:_MOST_STOPS])]
