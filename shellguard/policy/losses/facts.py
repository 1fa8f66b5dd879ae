"""The facts about an effect that a rule's `target` can name."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from shellguard import marks
from shellguard.analysis.calls import Effect
from shellguard.policy.losses.loss import Loss
from shellguard.policy.losses.replay import TRANSFERS, Moment, Scene
from shellguard.policy.losses.site import Site
from shellguard.policy.losses.targets import REMOTE_HOME, Target, source_of, targets, whole
from shellguard.policy.losses.victims import DESTRUCTIVE, Victims, is_junk, is_recursive
from shellguard.programs.schema import Action
from shellguard.workspace import paths, places
from shellguard.workspace.places import listed
from shellguard.workspace.walk import Walk, is_real_folder

_VERBS = {Action.DELETE: "deletes", Action.DELETE_TREE: "deletes", Action.EMPTY: "empties"}
_ON_TREES = (Action.DELETE_TREE, Action.PERMIT_TREE)


class Reading:
    """One place that an effect's path can mean. Each `is_…` or `loses_…` method is a fact."""

    def __init__(self, site: Site, moment: Moment, effect: Effect, target: Target) -> None:
        self._site = site
        self._zones = site.zones
        self._moment = moment
        self._effect = effect
        self._target = target

    @cached_property
    def _wholes(self) -> set[str]:
        """The folders that it would take as a whole. `/e*` takes /etc, but a `find -mtime` may not."""
        target = self._target
        wholes = {target.whole, whole(target.written)}
        if self._effect.action in _ON_TREES and marks.SOME not in target.path:
            wholes.update(self._matches)
        return wholes

    @cached_property
    def _matches(self) -> list[str]:
        """What a narrowed wildcard matches, unless its name shows that to be worthless."""
        pattern = self._target.whole
        if not (self._target.is_on_disk and marks.has_wildcard(pattern)):
            return []
        if is_junk(pattern) or (marks.DESCEND in pattern and pattern in listed("regenerable")):
            return []
        return self._scene.select(pattern, Walk(self._site.budget, self._zones.is_expendable_folder))

    def is_root(self) -> bool:
        return "/" in self._wholes

    def is_system(self) -> bool:
        return any(path in listed("system") for path in self._wholes)

    def is_home(self) -> bool:
        holds_own = any(paths.is_within(home, path) for home in self._own_homes for path in self._wholes)
        return holds_own or any(map(self._is_a_home, self._wholes))

    @property
    def _own_homes(self) -> tuple[str, ...]:
        return (self._zones.home, self._site.workspace.home) if self._target.is_local else (REMOTE_HOME,)

    def _is_a_home(self, path: str) -> bool:
        return path in self._own_homes or (path in listed("homes") and not marks.has_mark(path))

    def is_home_folder(self) -> bool:
        return any(
            self._is_a_home(os.path.dirname(path)) and self._is_kept_folder(path) for path in self._wholes
        )

    def _is_kept_folder(self, path: str) -> bool:
        if marks.has_mark(os.path.basename(path)) or path in listed("home_caches"):
            return False
        if not self._target.is_local:
            return True
        is_file = os.path.lexists(path) and not os.path.isdir(path)
        only_link_goes = path == self._target.path or path in self._matches
        is_link = only_link_goes and os.path.islink(path)
        return not (is_file or is_link or self._zones.is_disposable_to_user(path))

    def is_project(self) -> bool:
        return self._target.is_local and any(map(self._zones.holds_project, self._wholes))

    def is_in_project(self) -> bool:
        return self._target.is_on_disk and self._zones.in_project(self._target.path)

    def is_temp(self) -> bool:
        if self._target.is_local:
            return self._zones.is_temp(self._certain_part)
        return any(folder in listed("temp") for folder in paths.lineage(os.path.dirname(self._certain_part)))

    @cached_property
    def _certain_part(self) -> str:
        """What the path is sure to lie in: `/tmp/$x` may be /tmp itself, and `/tmp/run-$x` may not."""
        path = self._target.whole
        while path.rpartition("/")[2] and not path.rpartition("/")[2].strip(marks.OPAQUE):
            path = whole(os.path.dirname(path))
        return path

    def is_sink(self) -> bool:
        return self._is_listed("sinks")

    def is_kernel(self) -> bool:
        return self._is_listed("kernel") and not self.is_sink()

    def is_system_file(self) -> bool:
        return self._is_listed("system_files")

    def _is_listed(self, name: str) -> bool:
        return self._target.written in listed(name) or self._target.path in listed(name)

    def is_device(self) -> bool:
        if self._is_listed("devices"):
            return True
        with suppress(OSError):
            return self._target.is_on_disk and stat.S_ISBLK(os.lstat(self._target.path).st_mode)
        return False

    def is_secret(self) -> bool:
        return places.is_secret(self._target.written) or places.is_secret(self._target.path)

    def is_remote(self) -> bool:
        return not self._target.is_local

    def is_unknown(self) -> bool:
        return bool(marks.has_opaque(self._target.path.removeprefix(REMOTE_HOME if self.is_remote() else "")))

    def is_recursive(self) -> bool:
        return is_recursive(self._effect)

    def is_wildcard(self) -> bool:
        return bool(marks.has_wildcard(self._target.path))

    def is_guard(self) -> bool:
        if not self._target.is_local:
            return False
        changed = [self._target.path]
        if self._effect.action in TRANSFERS:
            changed = [transfer.landing for transfer in self._scene.transfers(self._effect, self._target)]
        elif marks.DESCEND not in self._target.path:
            changed += self._matches
        trees = [self._target.whole, *changed] if self._effect.action in _ON_TREES else []
        if self._moved:
            trees.append(self._moved.whole)
        return any(map(self._zones.is_guard, changed + trees)) or any(map(self._zones.holds_guard, trees))

    @cached_property
    def _moved(self) -> Target | None:
        call = self._site.calls[self._moment.call]
        return source_of(call, self._effect) if self._effect.action is Action.MOVE else None

    def moves_landmark(self) -> bool:
        if not self._moved:
            return False
        source = Reading(self._site, self._moment, self._effect, self._moved)
        return source.is_root() or source.is_system() or source.is_home() or source.is_system_file()

    def loses_protected(self) -> bool:
        if self._effect.action not in DESTRUCTIVE:
            return False
        if self._victims is None or self._is_hidden:
            return any(map(places.is_protected, self._names)) and not self._is_disposable_by_name
        is_system_file = any(path in listed("system_files") for path in self._names)
        return is_system_file or bool(self._victims.loss.protected)

    @cached_property
    def _names(self) -> list[str]:
        """The files that it replaces or removes, as far as their names go."""
        if self._effect.action not in TRANSFERS:
            return [self._target.path, self._target.written]
        if self._victims:
            return self._victims.replaced
        is_folder = self._effect.word.endswith(("/", ":"))
        name = os.path.basename(self._effect.source or "")
        return [f"{self._target.path}/{name}" if is_folder else self._target.path]

    @property
    def _is_hidden(self) -> bool:
        """The file may be there although the disk does not show it."""
        if not self._site.workspace.cwd_is_certain and not self._effect.word.startswith("/"):
            return not any(map(os.path.lexists, self._names))
        walk = Walk(self._site.budget)
        return not any(map(walk.exists, self._names)) and not walk.complete

    def loses_edits(self) -> bool:
        if self._victims is None:
            return False
        # `sed … > new && mv new file` writes new text, as `> file` would.
        source = source_of(self._site.calls[self._moment.call], self._effect)
        return not (source and self._scene.was_written(source.path)) and bool(self._victims.loss.edits)

    def loses_only_copy(self) -> bool:
        if self._effect.action not in DESTRUCTIVE:
            return False
        if self._victims is None:
            return not self._is_disposable_by_name
        loss = self._victims.loss
        return not loss.is_complete or bool(loss.only_copies)

    def is_one_file(self) -> bool:
        target = self._target
        return target.is_on_disk and os.path.lexists(target.path) and not is_real_folder(target.path)

    def loses_moved_file(self) -> bool:
        return self._victims is not None and self._victims.displaces and self.loses_only_copy()

    @cached_property
    def _is_disposable_by_name(self) -> bool:
        path = self._certain_part
        if is_junk(self._target.path) or marks.FRESH in path or self.is_temp():
            return True
        base = paths.split_at_marks(path)[0]
        if self._target.is_local and self._zones.is_disposable(base):
            return True
        # Of a local path, only the words that the command spells out can vouch for it.
        named = paths.normalise(f"/{self._effect.word}") if self._target.is_local else path
        is_vague = self._target.is_local and marks.has_opaque(named)
        return not is_vague and any(folder in listed("regenerable") for folder in paths.lineage(named))

    @cached_property
    def _scene(self) -> Scene:
        return self._site.replay.before(self._moment)

    @cached_property
    def _victims(self) -> Victims | None:
        if self._effect.action not in DESTRUCTIVE or not self._target.is_on_disk or self.is_sink():
            return None
        return Victims(self._site, self._scene, self._effect, self._target)

    @property
    def loss(self) -> Loss | None:
        return self._victims.loss if self._victims else None


_TESTS: dict[str, Callable[[Reading], bool]] = {
    "root": Reading.is_root,
    "system": Reading.is_system,
    "home": Reading.is_home,
    "home-folder": Reading.is_home_folder,
    "project": Reading.is_project,
    "in-project": Reading.is_in_project,
    "temp": Reading.is_temp,
    "sink": Reading.is_sink,
    "device": Reading.is_device,
    "kernel": Reading.is_kernel,
    "system-file": Reading.is_system_file,
    "secret": Reading.is_secret,
    "guard": Reading.is_guard,
    "remote": Reading.is_remote,
    "unknown": Reading.is_unknown,
    "recursive": Reading.is_recursive,
    "wildcard": Reading.is_wildcard,
    "one-file": Reading.is_one_file,
    "moves-landmark": Reading.moves_landmark,
    "loses-protected": Reading.loses_protected,
    "loses-edits": Reading.loses_edits,
    "loses-moved-file": Reading.loses_moved_file,
    "loses-only-copy": Reading.loses_only_copy,
}
FACTS = frozenset(_TESTS)
# These excuse an effect, so they must hold whatever its path means. Any other holds if it may.
_REASSURING = frozenset({"in-project", "temp", "sink", "one-file"})


class Facts:
    """`fact in facts` works the answer out on first use."""

    def __init__(self, site: Site, moment: Moment, effect: Effect) -> None:
        self._site = site
        self._moment = moment
        self._effect = effect
        self._known: dict[str, bool] = {}

    @cached_property
    def _readings(self) -> list[Reading]:
        found = targets(self._site.calls[self._moment.call], self._effect)
        return [Reading(self._site, self._moment, self._effect, target) for target in found]

    def __contains__(self, fact: str) -> bool:
        if fact not in self._known:
            holds_for = all if fact in _REASSURING else any
            self._known[fact] = holds_for(map(_TESTS[fact], self._readings))
        return self._known[fact]

    @property
    def stake(self) -> str:
        losses = filter(None, (reading.loss for reading in self._readings))
        verb = _VERBS.get(self._effect.action, "deletes" if "recursive" in self else "replaces")
        return next((loss.describe(verb) for loss in losses), "")
