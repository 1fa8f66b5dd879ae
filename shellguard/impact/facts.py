"""The facts about an effect that a rule's `target` can name."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from propcache import cached_property

from shellguard.analysis.calls import Effect
from shellguard.impact.harm import Harm
from shellguard.impact.location import Location
from shellguard.impact.replay import Moment

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_TESTS: dict[str, Callable[[Harm], bool]] = {
    "root": Location.is_root,
    "system": Location.is_system,
    "home": Location.is_home,
    "home-folder": Location.is_home_folder,
    "project": Location.is_project,
    "in-project": Location.is_in_project,
    "temp": Location.is_temp,
    "sink": Location.is_sink,
    "device": Location.is_device,
    "kernel": Location.is_kernel,
    "system-file": Location.is_system_file,
    "secret": Location.is_secret,
    "guard": Location.is_guard,
    "remote": Location.is_remote,
    "unknown": Location.is_unknown,
    "recursive": Location.is_recursive,
    "wildcard": Location.is_wildcard,
    "one-file": Location.is_one_file,
    "moves-landmark": Location.moves_landmark,
    "loses-protected": Harm.loses_protected,
    "loses-edits": Harm.loses_edits,
    "loses-moved-file": Harm.loses_moved_file,
    "loses-only-copy": Harm.loses_only_copy,
}
FACTS = frozenset(_TESTS)
# These excuse an effect, so they must hold whatever its path means. Any other holds if it may.
_REASSURING = frozenset({"in-project", "temp", "sink", "one-file"})


class Facts:
    """`fact in facts` works the answer out on first use."""

    def __init__(self, impact: "Impact", moment: Moment, effect: Effect) -> None:
        self._impact = impact
        self._moment = moment
        self._effect = effect
        self._known: dict[str, bool] = {}

    @cached_property
    def _readings(self) -> list[Harm]:
        effect = self._impact.links.followed(self._moment.call, self._effect)
        found = self._impact.targets.of(self._impact.calls[self._moment.call], effect)
        return [Harm(self._impact, self._moment, effect, target) for target in found]

    def __contains__(self, fact: str) -> bool:
        if fact not in self._known:
            holds_for = all if fact in _REASSURING else any
            self._known[fact] = holds_for(map(_TESTS[fact], self._readings))
        return self._known[fact]

    @property
    def stake(self) -> str:
        return next(filter(None, (reading.stake() for reading in self._readings)), "")
