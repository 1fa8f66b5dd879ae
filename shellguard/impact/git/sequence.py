"""Applies a line's git commands in order, to find the state that a later command meets."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from shellguard.analysis.calls import Call, has_run

State = TypeVar("State")

_STATES_KEPT = 256  # more than the calls that one `Call.after` reaches back


class Step(NamedTuple):
    """An earlier command, as the later one may rely on it."""

    call: Call
    has_run: bool  # with no sign of failure
    has_succeeded: bool  # through `&&` or `set -e`


def subcommand(call: Call) -> str:
    return " ".join(call.invocation.path[1:])


class StepSequence(Generic[State]):
    """`steps` says what each subcommand makes of a state, which it must leave as it is.

    Neighbouring commands rely on nearly the same steps, so each question resumes from the last one's states.
    """

    def __init__(
        self,
        calls: Sequence[Call],
        indexes: Sequence[int],
        steps: Mapping[str, Callable[[State, Step], State]],
    ) -> None:
        self._calls = calls
        self._steps = steps
        self._indexes = [index for index in indexes if subcommand(calls[index]) in steps]
        # For calls in a branch and for the rest: the last one, and the state by steps taken.
        self._recent: dict[bool, tuple[Call, deque[tuple[int, State]]]] = {}

    def has_steps_before(self, index: int) -> bool:
        return bool(self._indexes) and self._indexes[0] < index

    def before(self, index: int, start: State) -> State:
        call = self._calls[index]
        last, states = self._recent.get(call.branch is None) or (call, deque(maxlen=_STATES_KEPT))
        self._recent[call.branch is None] = call, states
        changed = {branch.first_call for branch in {last.branch} ^ {call.branch} if branch}
        still_valid = bisect_left(self._indexes, min({index} | changed | (last.after ^ call.after)))
        while states and states[-1][0] > still_valid:
            states.pop()
        taken, state = states[-1] if states else (0, start)
        for count, at in enumerate(self._indexes[taken : bisect_left(self._indexes, index)], taken + 1):
            step = Step(self._calls[at], has_run(self._calls, at, index), at in call.after)
            state = self._steps[subcommand(step.call)](state, step)
            states.append((count, state))
        return state
