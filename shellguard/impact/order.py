"""What a line's earlier commands have done by the time that a later one runs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from propcache import cached_property

from shellguard.analysis.calls import Call
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Action, Condition
from shellguard.workspace import paths


def feeders(calls: Sequence[Call], index: int) -> Iterator[int]:
    """The calls before this one in its pipeline, nearest first."""
    while index and calls[index].stdin is not None:
        yield (index := index - 1)


class Order:
    """Each kind of question takes one pass over the line, however many calls ask it."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls = calls
        self._first_fitting: dict[Condition, int] = {}
        self._first_doing: dict[tuple[Action, ...], int] = {}

    def follows(self, when: Condition, index: int) -> bool:
        if when not in self._first_fitting:
            fitting = (at for at, call in enumerate(self._calls) if fits(call.invocation, when))
            self._first_fitting[when] = next(fitting, len(self._calls))
        return self._first_fitting[when] < index

    def follows_effect(self, actions: tuple[Action, ...], index: int) -> bool:
        if actions not in self._first_doing:
            firsts = (indexes[0] for indexes in self._doing(*actions).values())
            self._first_doing[actions] = min(firsts, default=len(self._calls))
        return self._first_doing[actions] < index

    def feeds_itself(self, redirect: int, path: str) -> bool:
        """Whether the redirect's output is made by reading the file that it goes to."""
        readers = self._readers.get(paths.normalise(path), ())
        is_piped_in = readers and any(at in readers for at in feeders(self._calls, redirect))
        return bool(is_piped_in) or self._calls[redirect].reads_own_file

    def is_made_from(self, made: str, original: str, index: int) -> bool:
        """Whether the original is read between the start of the pipeline that writes the other, and now."""
        readers = self._readers.get(paths.normalise(original), [])
        writers = self._writers.get(paths.normalise(made), [])
        if not (readers and (earlier := bisect_left(writers, index))):
            return False
        writer = writers[earlier - 1]
        start = min(feeders(self._calls, writer), default=writer)
        return bisect_left(readers, start) < bisect_left(readers, index)

    @cached_property
    def _readers(self) -> dict[str, list[int]]:
        return self._doing(Action.READ)

    @cached_property
    def _writers(self) -> dict[str, list[int]]:
        return self._doing(Action.WRITE, Action.APPEND)

    def _doing(self, *actions: Action) -> dict[str, list[int]]:
        """The calls that do one of these to each path."""
        indexes: dict[str, list[int]] = {}
        for index, call in enumerate(self._calls):
            for effect in call.effects:
                if effect.action in actions:
                    indexes.setdefault(paths.normalise(effect.path), []).append(index)
        return indexes
