"""What happened in one session, for a person who was not there."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from shellguard.audit.records import ASKS, STOPS, Entry
from shellguard.display import visible
from shellguard.impact.wording import counted
from shellguard.ui.undo import what_it_took
from shellguard.undo.history import Loss

_ANSWERS = {"yes": "approved", "no": "declined", "pass": "then passed"}
_WATCHED = {"would-ask": "would have asked", "would-block": "would have blocked"}


def session_report(
    session: str, entries: Sequence[Entry], losses: Sequence[Loss], home: str
) -> Iterator[str]:
    """Both are oldest first."""
    stops = [(at, entry) for at, entry in enumerate(entries) if entry.event in STOPS]
    callers = dict.fromkeys(entry.caller for entry in entries)
    folders = dict.fromkeys(
        [*(entry.project or entry.cwd for entry in entries), *(loss.entry.cwd for loss in losses)]
    )
    of_callers = "".join(f" of {caller}" for caller in callers)
    yield visible(f"Session {session}{of_callers}, in {', '.join(folders)}")
    yield f"\nStopped: {counted(len(stops), 'line')}"
    for at, entry in stops:
        yield f"  {_clock(datetime.fromisoformat(entry.time))}  {visible(entry.line.strip())}"
        stopped_by = entry.rule or "the judge or the mode"
        yield visible(f"      {_outcome(entry, entries[at + 1 :])}, by {stopped_by}")
        if entry.description:
            yield f'      the agent said: "{visible(entry.description)}"'
    yield f"\nDestroyed something that can be brought back: {counted(len(losses), 'line')}"
    for loss in losses:
        yield f"  {_clock(datetime.fromtimestamp(loss.entry.time))}  {visible(loss.entry.line)}"
        yield f"      {what_it_took(loss.items, loss.entry.cwd, home)}. shellguard undo {loss.entry.id}"


def _clock(time: datetime) -> str:
    return f"{time.astimezone():%a %d %b %H:%M}"


def _outcome(stop: Entry, later: Sequence[Entry]) -> str:
    if stop.event in _WATCHED:
        return _WATCHED[stop.event]
    answer = next((entry.event for entry in later if entry.line == stop.line), "")
    first = "blocked" if stop.event not in ASKS else "refused" if stop.refusal_id else "asked"
    return f"{first}, {_ANSWERS[answer]}" if answer in _ANSWERS else first
