"""The facts about an effect that a rule's `target` can name."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from propcache import cached_property

from shellguard.analysis.calls import Effect
from shellguard.analysis.files.targets import targets_of
from shellguard.impact.harm import Harm
from shellguard.impact.location import Location

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_OF_LOCATION: dict[str, Callable[[Location], bool]] = {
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
    "installed": Location.is_installed,
    "system-setting": Location.is_system_setting,
    "secret": Location.is_secret,
    "guard": Location.is_guard,
    "remote": Location.is_remote,
    "unknown": Location.is_unknown,
    "recursive": Location.is_recursive,
    "wildcard": Location.is_wildcard,
    "one-file": Location.is_one_file,
    "moves-landmark": Location.moves_landmark,
}
_OF_HARM: dict[str, Callable[[Harm], bool]] = {
    "loses-protected": Harm.loses_protected,
    "loses-edits": Harm.loses_edits,
    "loses-moved-file": Harm.loses_moved_file,
    "loses-only-copy": Harm.loses_only_copy,
}
FACTS = frozenset({*_OF_LOCATION, *_OF_HARM})
# These excuse an effect, so they must hold whatever its path means. Any other holds if it may.
_REASSURING = frozenset({"in-project", "temp", "sink", "one-file"})


class Facts:
    """`fact in facts` works the answer out on first use."""

    def __init__(self, impact: "Impact", index: int, effect: Effect) -> None:
        files = impact.files.before(index, effect)
        targets = targets_of(files, impact.calls[index], effect)
        self.locations = [Location(impact, index, effect, target, files) for target in targets]
        self._known: dict[str, bool] = {}

    @cached_property
    def harms(self) -> list[Harm]:
        return list(map(Harm, self.locations))

    def __contains__(self, fact: str) -> bool:
        if fact not in self._known:
            if fact in _OF_HARM:
                self._known[fact] = any(map(_OF_HARM[fact], self.harms))
            else:
                holds_for = all if fact in _REASSURING else any
                self._known[fact] = holds_for(map(_OF_LOCATION[fact], self.locations))
        return self._known[fact]

    @property
    def stake(self) -> str:
        return next(filter(None, map(Harm.describe, self.harms)), "")
