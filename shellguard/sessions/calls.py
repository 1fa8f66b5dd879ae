"""What one of a session's calls has made, going by its known effects and by what changed meanwhile."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.impact import Impact
from shellguard.impact.own_work import NO_FILE, Origin, OwnFile, content_id, stamp_of
from shellguard.impact.products import Product
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Action, Condition
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.kinds import PathKinds
from shellguard.workspace.repository import Repository
from shellguard.workspace.stamps import TICK_NS, Stamp

MOST_FILES = 5_000  # that a session remembers
_MOST_SOURCES = 50
_MOST_COMMITS = 20  # of one call
# During a longer call, the person may well have saved a file.
_BRIEF_SECONDS = 10
_SLOWEST_BYTES_A_SECOND = 20_000_000
_COMMITTING = Condition(command="git commit|stash")
# Other subcommands, such as `stash pop`, `apply` or `mv`, can put the person's work into the work tree.
_GIT_ADDING_NO_CONTENT = (
    Condition(
        command="git add|branch|clone|commit|diff|grep|init|log|ls-files|rev-parse|show|status|worktree"
    ),
    Condition(command="git checkout|switch", options="-b|-c"),
)
_RESTORING = ("shellguard", "patch", "trash-restore")


class OpenCall:
    """Made before the call runs, since only then can it be seen what the files held."""

    def __init__(self, impact: Impact, own: Mapping[str, OwnFile]) -> None:
        self.started = time.time()
        self.project = impact.workspace.project
        # False once a change in the project may be someone else's.
        self.explains_changes = not any(map(_may_restore, impact.calls))
        self._workspace = impact.workspace.renewed()
        self._origins: dict[str, Origin] = {}  # by file, or by a folder that is not there yet
        self._moves: dict[str, str] = {}  # each source, by its destination
        self._unpacked_in: dict[str, set[str]] = {}  # the names that each folder held
        self._read = _files_read(impact)
        for product in islice(impact.products, MOST_FILES):
            if not impact.kinds.is_temp(product.path):
                self._expect(product, own)
        self._tips = _tips_before(impact)

    def _expect(self, product: Product, own: Mapping[str, OwnFile]) -> None:
        path, source = product.path, product.source
        if source and product.action is Action.MOVE:
            self._moves[path] = source
            return
        if product.action is Action.CREATE and os.path.isdir(path):
            self._unpacked_in[path] = _names_in(path)
        record, stamp = own.get(path), stamp_of(path)
        if record and record.is_intact(path):
            origin = record.origin
        elif path in self._origins:
            origin = self._origins[path]
        else:
            origin = Origin({} if os.path.lexists(path) else {NO_FILE: self.started})
        held = content_id(path, stamp) if stamp else None
        earlier = {**origin.earlier, held: self.started} if held else origin.earlier
        is_first = path not in self._origins and product.action is Action.COPY
        sources = {**origin.sources, **({} if source else self._read)}
        if earlier and len(sources) <= _MOST_SOURCES and not marks.has_mark(source or ""):
            sources.pop(path, None)
            self._origins[path] = Origin(earlier, sources, (source or "") if is_first else "")

    def files(self, own: Mapping[str, OwnFile], longest_pause: float = float("inf")) -> dict[str, OwnFile]:
        """What its known effects have left. A file that changed after a longer pause is someone else's."""
        found = dict(islice(self._expected(own), MOST_FILES))
        stamps = sorted((stamp, path) for path in found if (stamp := stamp_of(path)))
        made, last = {}, int(self.started * 1e9) - TICK_NS
        for stamp, path in stamps:
            if stamp.changed - last > (longest_pause + stamp.size / _SLOWEST_BYTES_A_SECOND) * 1e9:
                break
            if stamp.changed >= last or self._was_moved(path):
                last = max(last, stamp.changed)
                made[path] = OwnFile(stamp, content_id(path, stamp), found[path])
        return made

    def _expected(self, own: Mapping[str, OwnFile]) -> Iterator[tuple[str, Origin]]:
        for folder, names in self._unpacked_in.items():
            for path in (f"{folder}/{name}" for name in _names_in(folder) - names):
                stamp = stamp_of(path)
                if stamp is None or stamp.changed / 1e9 - self.started < _BRIEF_SECONDS:
                    self._origins.setdefault(path, Origin({NO_FILE: self.started}, self._read))
        kinds = PathKinds(self._workspace.renewed())  # asked only now, since it may start git
        for top, origin in self._origins.items():
            for path in _files_at(top, kinds):
                if not self._was_moved(path) and self._nearest_origin(path) == top:
                    yield path, _with_source(origin, paths.rebase(path, top, origin.copy_of))
        for destination, source in self._moves.items():
            for path in _files_at(destination, kinds):
                before = paths.rebase(path, destination, source)
                record, stamp = own.get(before), stamp_of(path)
                if before in self._origins:
                    yield path, replace(self._origins[before], copy_of="")
                elif record and stamp and record.content and record.content == content_id(path, stamp):
                    yield path, record.origin

    def _nearest_origin(self, path: str) -> str:
        return next(above for above in paths.lineage(path) if above in self._origins)

    def _was_moved(self, path: str) -> bool:
        return paths.is_within_any(path, self._moves)

    def other_files(
        self, own: Mapping[str, OwnFile], changed: Mapping[str, str | None]
    ) -> dict[str, OwnFile]:
        """`changed` has the project's files that changed while it ran, each with the id of what it held."""
        if not self.explains_changes:
            return {}
        is_brief, made = time.time() - self.started < _BRIEF_SECONDS, {}
        for path, held in islice(changed.items(), MOST_FILES):
            stamp, record = stamp_of(path), own.get(path)
            if stamp is None or self._was_moved(path) or not (is_brief or _is_in_new_folder(path, changed)):
                continue
            if record and held and record.content == held:
                origin = replace(record.origin, copy_of="")
            else:
                origin = Origin({held or NO_FILE: self.started}, self._read)
            made[path] = OwnFile(stamp, content_id(path, stamp), origin)
        return made

    def commits(self, own: Mapping[str, OwnFile]) -> Iterator[str]:
        """The ids of its new commits that change nothing but own files."""
        workspace = self._workspace.renewed()
        for folder, tips in self._tips.items():
            with suppress(GitUnreadable):
                if repository := workspace.repository(folder):
                    # The call may have made a repository there, which lacks those commits.
                    options = ("--ignore-missing", "--all", f"--max-age={int(self.started)}")
                    for commit in repository.history.commits((), tips, *options)[:_MOST_COMMITS]:
                        if _changes_only_own(repository, commit.id, own):
                            yield commit.id


def _may_restore(call: Call) -> bool:
    if call.invocation.program == "git":
        return not any(fits(call.invocation, when) for when in _GIT_ADDING_NO_CONTENT)
    return call.invocation.program in _RESTORING


def _files_read(impact: Impact) -> dict[str, Stamp]:
    effects = (effect for call in impact.calls for effect in call.effects if effect.action is Action.READ)
    read = (impact.disk.resolved(effect.path) for effect in effects if effect.host == "here")
    return {path: stamp for path in read if (stamp := stamp_of(path))}


def _tips_before(impact: Impact) -> dict[str, list[str]]:
    """For each folder in which it may commit."""
    tips = {}
    for call in impact.calls:
        if fits(call.invocation, _COMMITTING) and call.host == "here":
            repository = impact.workspace.repository(call.cwd)
            with suppress(GitUnreadable):
                tips[call.cwd] = list(repository.history.refs.values()) if repository else []
    return tips


def _names_in(folder: str) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(folder))
    return set()


def _files_at(top: str, kinds: PathKinds) -> Iterator[str]:
    if not os.path.lexists(top) or kinds.is_disposable(top):
        return
    if not os.path.isdir(top) or os.path.islink(top):
        yield top
        return
    for folder, inner, names in os.walk(top):
        inner[:] = (name for name in inner if name not in (".git", "node_modules", ".venv"))
        yield from (f"{folder}/{name}" for name in names)


def _with_source(origin: Origin, source: str) -> Origin:
    stamp = stamp_of(source) if origin.copy_of else None
    if stamp is None:
        return replace(origin, copy_of="")
    return Origin(origin.earlier, {**origin.sources, source: stamp}, source)


def _is_in_new_folder(path: str, changed: Mapping[str, str | None]) -> bool:
    folder = os.path.dirname(path)
    with suppress(OSError), os.scandir(folder) as entries:
        return all(entry.is_dir() or changed.get(entry.path, "") is None for entry in entries)
    return False


def _changes_only_own(repository: Repository, commit: str, own: Mapping[str, OwnFile]) -> bool:
    for path, replaced in repository.replaced_blobs(commit).items():
        if path not in own or own[path].origin.recent.isdisjoint((NO_FILE, replaced)):
            return False
    return True
