"""Lists a line's losses, whether or not a rule has asked about them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.context.values import joined
from shellguard.analysis.files.targets import locate
from shellguard.impact import candidates
from shellguard.impact.destruction import Piece
from shellguard.impact.harm import Harm
from shellguard.impact.location import Location
from shellguard.impact.losses import Damage, FileLoss, Losses
from shellguard.programs.schema import Action
from shellguard.workspace import paths

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_DAMAGE = {
    Action.DELETE: Damage.UNLINKED,
    Action.DELETE_TREE: Damage.UNLINKED,
    Action.MOVE: Damage.UNLINKED,
    Action.EMPTY: Damage.OVERWRITTEN,
    Action.WRITE: Damage.OVERWRITTEN,
    Action.COPY: Damage.OVERWRITTEN,
    Action.MIRROR: Damage.OVERWRITTEN,
    Action.EDIT: Damage.EDITED,
}
_DELETING = (Action.DELETE, Action.DELETE_TREE)
_SHREDDERS = ("shred", "srm")
_UNPACKERS = ("tar", "unzip", "7z")
_EDITING_LOSSLESSLY = ("gzip", "trash")
_COMPRESSED = (".gz", ".bz2", ".xz", ".lzma", ".lz", ".zst", ".br", ".Z")
_DATABASES_IN_A_FILE = ("sqlite3",)
# These do nothing to files but what their effects say.
_FULLY_DESCRIBED = frozenset({
    *_SHREDDERS, *_EDITING_LOSSLESSLY, ">", "rm", "rmdir", "unlink", "rimraf", "truncate", "cp", "mv",
    "ln", "install", "tee", "touch", "mkdir", "mkfifo", "dd", "chmod", "chown", "tar", "zip", "unzip",
    "rsync", "scp", "find", "sed",
})  # fmt: skip


def list_losses(impact: "Impact") -> Losses:
    listing, git = _Listing(impact), []
    for index, call in enumerate(impact.calls):
        if call.effects or call.invocation.program == "rmdir":
            listing.add_call(index, call)
        for loss in impact.git_assessment.losses(index):
            if isinstance(loss, FileLoss):
                listing.files[loss] = None
            else:
                git.append(loss)
        discards = impact.git_assessment.discards(index)
        if discards.is_partial or discards.drops_new_commits:
            listing.incomplete.add(index)
    return Losses(tuple(listing.files), tuple(git), tuple(listing.at_risk), frozenset(listing.incomplete))


def with_unknown_effects(impact: "Impact", acting: Iterable[int]) -> Losses:
    """`acting` are the calls that are not known to be read-only."""
    losses = impact.losses
    unknown = [index for index in acting if _may_do_more(impact.calls[index])]
    if not (unknown or losses.incomplete):
        return losses
    folders = (*losses.at_risk, *(_working_folder(impact, impact.calls[index]) for index in unknown))
    # git may run a hook, but its own losses are listed in full unless `losses` says otherwise.
    incomplete = losses.incomplete.union(at for at in unknown if impact.calls[at].invocation.program != "git")
    vague = sorted(losses.incomplete.union(unknown))
    named = (FileLoss(vague[0], path, Damage.EDITED, False) for path in candidates.named_by(impact, vague))
    return Losses((*losses.files, *named), losses.git, tuple(dict.fromkeys(folders)), incomplete)


def _may_do_more(call: Call) -> bool:
    if call.host == "remote" or call.inert or call.transparent or call.contains is not None:
        return False
    is_described = call.invocation.program in _FULLY_DESCRIBED
    return not is_described or call.has_changing_statement or _may_get_split_names(call)


def _may_get_split_names(call: Call) -> bool:
    """`xargs` and `$(find …)` split `thesis copy.tmp` into two other names."""
    words = call.invocation.argv
    if "xargs" in call.via:
        return any(map(marks.has_wildcard, words))
    is_run_by_finder = any(step.startswith(("find ", "fd ")) for step in call.via)
    return not is_run_by_finder and any(marks.DESCEND in word for word in words)


def _working_folder(impact: "Impact", call: Call) -> str:
    is_known = call.host == "here" and impact.disk.is_folder(call.cwd)
    return impact.disk.resolved(call.cwd if is_known else impact.workspace.cwd)


class _Listing:
    def __init__(self, impact: "Impact") -> None:
        self._impact = impact
        self.files: dict[FileLoss, None] = {}
        self.at_risk: dict[str, None] = {}
        self.incomplete: set[int] = set()
        self._has_read_lists = False

    def add_call(self, index: int, call: Call) -> None:
        program = call.invocation.program
        if program == "rmdir" and call.host == "here":
            self._add(index, Damage.UNLINKED, self._empty_folders(index, call))
        for effect in call.effects:
            action = effect.action
            if action in _DAMAGE and not (action is Action.EDIT and program in _EDITING_LOSSLESSLY):
                for harm in self._impact.facts(index, effect).harms:
                    self._add_destroyed(harm, Damage.SHREDDED if program in _SHREDDERS else _DAMAGE[action])
            elif action is Action.EDIT and program == "gzip" and "--force" in call.invocation.options:
                for location in self._impact.facts(index, effect).locations:
                    files = [location.target.path + ending for ending in _COMPRESSED]
                    self._add(index, Damage.UNLINKED, self._files_at(location, files))
            elif action is Action.CREATE and program in _UNPACKERS:
                for location in self._impact.facts(index, effect).locations:
                    self._add_unpacked(location)
            elif action is Action.READ and program in _DATABASES_IN_A_FILE and _may_change_database(call):
                for location in self._impact.facts(index, effect).locations:
                    files = [location.target.path + ending for ending in ("", "-wal", ".wal")]
                    self._add(index, Damage.EDITED, self._files_at(location, files))

    def _add(self, index: int, damage: Damage, files: Iterable[str], is_exact: bool = True) -> None:
        self.files.update((FileLoss(index, path, damage, is_exact), None) for path in files)

    def _add_destroyed(self, harm: Harm, damage: Damage) -> None:
        location = harm.location
        if not location.target.is_local or location.is_sink():
            return
        if not location.target.is_on_disk:
            if location.effect.action in _DELETING and not self._has_read_lists:
                self._has_read_lists = True
                self._add(location.index, damage, candidates.in_lists(self._impact, location.call), False)
            self._add_unknown(location)
            if location.effect.action is not Action.MOVE:
                return
        found = harm.destruction
        self._add(location.index, damage, _origins(found.destroyed + found.updated))
        self._add(location.index, Damage.MOVED, _origins(found.moved))
        for folder in found.partly_hit:
            self._add_partly_hit(location, folder, damage)
        if location.effect.action is Action.EDIT and location.files.is_link(location.target.written):
            self._add(location.index, Damage.UNLINKED, self._files_at(location, [location.target.written]))

    def _add_unknown(self, location: Location) -> None:
        self.incomplete.add(location.index)
        self.at_risk[_working_folder(self._impact, location.call)] = None
        if (folder := paths.split_at_marks(location.target.path)[0]) != "/":
            self.at_risk[folder] = None

    def _add_partly_hit(self, location: Location, folder: str, damage: Damage) -> None:
        if self._impact.kinds.is_temp(f"{folder}/{marks.UNKNOWN}") and not location.is_wildcard():
            return  # /tmp is not temp itself, but all that an archive could replace there is
        origins = (origin for _, origin in location.files.contents(folder))
        if kept := [path for origin in origins for path in self._impact.kinds.worth_keeping(origin)]:
            self.incomplete.add(location.index)
            self._add(location.index, damage, kept, is_exact=False)

    def _add_unpacked(self, location: Location) -> None:
        from shellguard.impact import archives

        folder, call, files = location.target.path, location.call, location.files
        if not location.target.is_on_disk:
            if location.target.is_local:
                self._add_unknown(location)
            return
        if not any(files.contents(folder)):
            return
        word = archives.archive_word(call.invocation) or marks.UNKNOWN
        archive = locate(files, joined(call.cwd, word))[0].path
        is_readable = self._impact.disk.is_file(archive) and not files.is_changed(archive)
        members = archives.members(call.invocation, archive) if is_readable else None
        if members is None or len(call.invocation.options.get("--directory", ())) > 1:
            self._add_partly_hit(location, folder, Damage.OVERWRITTEN)
            return
        landings = (target.path for name in members for target in locate(files, f"{folder}/{name}", False))
        self._add(location.index, Damage.OVERWRITTEN, self._files_at(location, landings))

    def _files_at(self, location: Location, places: Iterable[str]) -> Iterator[str]:
        for place in places if location.target.is_on_disk else ():
            for origin in location.files.files_at(place):
                yield from self._impact.kinds.worth_keeping(origin)

    def _empty_folders(self, index: int, call: Call) -> Iterator[str]:
        files = self._impact.files.before(index)
        for word in call.invocation.operands:
            for target in locate(files, joined(call.cwd, word), follows=False):
                matches = files.select(target.path, self._impact.walk())
                for folder in filter(self._impact.disk.is_empty_folder, matches):
                    yield from self._impact.kinds.worth_keeping(folder)


def _origins(pieces: Iterable[Piece]) -> Iterator[str]:
    return (piece.origin for piece in pieces)


def _may_change_database(call: Call) -> bool:
    return "-readonly" not in call.invocation.options and call.has_changing_statement
