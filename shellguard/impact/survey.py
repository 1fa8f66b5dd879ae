"""The way in for the rule engine."""

from collections.abc import Sequence

from shellguard.analysis.calls import Call, Effect
from shellguard.impact.facts import Facts
from shellguard.impact.replay import Moment
from shellguard.impact.site import Site
from shellguard.workspace import Workspace


class Survey(Site):
    """One for each line. It looks at nothing until it is asked."""

    def __init__(self, workspace: Workspace, calls: Sequence[Call]) -> None:
        super().__init__(workspace, calls)
        self._facts: dict[int, dict[Effect, Facts]] = {}

    def facts(self, index: int, effect: Effect) -> Facts:
        if index not in self._facts:
            # In `rm a a` the first is the one that finds the file, so it answers for both.
            effects = reversed(list(enumerate(self.calls[index].effects)))
            self._facts[index] = {each: Facts(self, Moment(index, at), each) for at, each in effects}
        return self._facts[index][effect]
