"""Which of a line's earlier commands can be relied on."""

from collections.abc import Sequence

from shellguard.analysis.calls import Call


def has_run(calls: Sequence[Call], earlier: int, later: int) -> bool:
    """Whether the earlier call has run, with no sign of failure, whenever the later one runs."""
    first, second = calls[earlier], calls[later]
    if earlier == later or earlier in second.after:
        return True
    # In `mkdir a && mv b a; rm b` the move runs, while in `make && mv b a; rm b` it may not.
    conditions = (calls[index] for index in first.after - second.after)
    return first.certain and second.certain and all(call.transparent or call.effects for call in conditions)
