"""Works out what would be saved for a line, and what cannot be. It writes nothing."""

import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import humanize
from propcache import cached_property

from shellguard.impact.losses import Damage, FileLoss, Losses
from shellguard.undo import items, limits, location
from shellguard.undo.capture import Committed, Found
from shellguard.undo.config import UndoConfig
from shellguard.undo.exclusions import Exclusions
from shellguard.undo.git import Git
from shellguard.undo.items import Item
from shellguard.workspace import Workspace, paths
from shellguard.workspace.volumes import Volume

WRITE_AHEAD_LOG = "-wal"  # SQLite keeps a database's latest changes in a file with this suffix
_NO_STORE = "there is no folder in which to keep a copy"
UNREADABLE = "you may not read it"
_SHREDDED = "what is shredded is never saved"
_ON_VOLUME = {
    Volume.MEMORY: "nothing is copied off a volume in memory",
    Volume.FUSE: "nothing is copied off a FUSE volume",
}
# Where a path is listed twice, the later of these counts.
_BY_SEVERITY = (Damage.MOVED, Damage.UNLINKED, Damage.EDITED, Damage.OVERWRITTEN, Damage.SHREDDED)
_SURVIVES_AS_LINK = (Damage.UNLINKED, Damage.MOVED)
_INEXACT_FILES, _INEXACT_BYTES = 5_000, 64 << 20


class Problem(NamedTuple):
    """An only copy that cannot be saved."""

    path: str
    why: str


@dataclass
class Inventory:
    copies: list[Found] = field(default_factory=list)
    links: list[Found] = field(default_factory=list)  # too large to copy
    references: list[Item] = field(default_factory=list)  # too large to copy, but committed
    problems: list[Problem] = field(default_factory=list)
    is_partial: bool = False  # something is left out that is not worth an ask
    spare_bytes: int = 0  # what the line may still copy

    @property
    def copied_bytes(self) -> int:
        return sum(found.status.st_size for found in self.copies)


@dataclass(eq=False, repr=False)
class Selection:
    """For one line. Nothing is looked at until it is asked for."""

    losses: Losses
    workspace: Workspace
    config: UndoConfig
    has_background_job: bool = False

    def again(self) -> "Selection":
        """For a line that has waited for a person, while the files may have changed."""
        return replace(self, workspace=self.workspace.renewed())

    @cached_property
    def store_folder(self) -> str | None:
        return location.store_folder(self.workspace.environment)

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.workspace, self.config, self.store_folder or "/")

    @cached_property
    def shredded(self) -> list[str]:
        return [loss.path for loss in self.losses.files if loss.damage is Damage.SHREDDED]

    @cached_property
    def targets(self) -> list[FileLoss]:
        """Each path once."""
        by_severity = sorted(self.losses.files, key=lambda loss: (loss.is_exact, _severity(loss)))
        return list({loss.path: loss for loss in by_severity}.values())

    @cached_property
    def projects(self) -> list[str]:
        """The roots of those whose only copies are to be kept current."""
        roots = dict.fromkeys(filter(None, map(self._project_around, self.losses.at_risk)))
        return [root for root in roots if next(self.exclusions.walk(root), None)]

    def _project_around(self, folder: str) -> str | None:
        own = self.workspace.project
        if own and paths.is_within(self.workspace.disk.resolved(folder), own):
            return own
        root = Workspace(folder, self.workspace.environment).project
        return None if root is None or self.exclusions.kinds.is_disposable(root) else root

    @cached_property
    def saves(self) -> tuple[str, ...]:
        """The verdict's field of that name."""
        if self.store_folder is None:
            return ()
        unsaved = {above for problem in self.inventory.problems for above in paths.lineage(problem.path)}
        unsaved.update(self.shredded)
        files = (loss.path for loss in self.targets if loss.path not in unsaved)
        allowed = [path for path in files if next(self.exclusions.walk(path), None)]
        staged = (path for loss in self.losses.git for path in loss.staged)
        histories = (f"{loss.repository}/.git" for loss in self.losses.git if loss.commits)
        return tuple(dict.fromkeys((*allowed, *staged, *histories, *self.projects)))

    @property
    def is_complete(self) -> bool:
        """Whether every known loss will be kept for the full time."""
        if self.store_folder is None:
            return False
        return not (self.inventory.problems or self.inventory.links or self.inventory.is_partial)

    def all_unsaved(self, why: str) -> list[Problem]:
        """The problems of a line for which nothing could be saved."""
        files, _ = self._split_committed([*self.inventory.copies, *self.inventory.links])
        in_git = (loss.staged[0] if loss.staged else f"{loss.repository}/.git" for loss in self.losses.git)
        return [Problem(path, why) for path in (*(found.path for found in files if _bytes(found)), *in_git)]

    @cached_property
    def inventory(self) -> Inventory:
        inventory = Inventory()
        if not (self.targets or self.losses.git):
            return inventory
        spare = limits.spare_bytes(self.config, self.store_folder or "/")
        inventory.spare_bytes = limits.line_bytes(self.config, spare) if self.store_folder else 0
        exact = self._exact_files(inventory)
        if self.shredded or sum(map(_bytes, exact)) > inventory.spare_bytes:
            exact, inventory.references = self._split_committed(exact)
        for found in sorted(exact, key=_bytes):
            self._place(found, inventory, may_link=spare >= 0)
        self._add_inexact(inventory, {found.path for found in exact})
        return inventory

    def _exact_files(self, inventory: Inventory) -> list[Found]:
        by_path: dict[str, Found] = {}
        exact = (loss for loss in self.targets if loss.is_exact)
        for loss in sorted(exact, key=_severity):
            exclusions = self.exclusions
            exclusions.left_out.clear()
            exclusions.unreadable.clear()
            for found in islice(self._with_write_ahead_log(loss), limits.MOST_FILES + 1):
                by_path[found.path] = found
            if len(by_path) > limits.MOST_FILES:
                why = f"there are more than {limits.MOST_FILES:,} files"
                inventory.problems.append(Problem(loss.path, why))
                break
            inventory.problems += (Problem(path, UNREADABLE) for path in exclusions.unreadable)
            for path, volume in exclusions.left_out:
                inventory.is_partial = True
                if volume and self._is_worth_asking(loss, volume):
                    inventory.problems.append(Problem(path, _ON_VOLUME[volume]))
        return list(by_path.values())

    def _with_write_ahead_log(self, loss: FileLoss) -> Iterator[Found]:
        yield from self.exclusions.walk(loss.path, str(loss.damage))
        if loss.damage is Damage.EDITED:
            yield from self.exclusions.walk(loss.path + WRITE_AHEAD_LOG, str(loss.damage))

    def _is_worth_asking(self, loss: FileLoss, volume: Volume) -> bool:
        """An ask for every edit would make such a volume useless, and /dev/shm holds nothing lasting."""
        if loss.damage in (Damage.EDITED, Damage.MOVED):
            return False
        if volume is Volume.MEMORY and not self.exclusions.kinds.in_project(loss.path):
            return False
        status = items.status_of(loss.path)
        return bool(status and self._split_committed([Found(loss.path, status)])[0])

    def _place(self, found: Found, inventory: Inventory, may_link: bool) -> None:
        size = _bytes(found)
        if found.damage == Damage.SHREDDED or self.store_folder is None:
            if size:
                why = _SHREDDED if found.damage == Damage.SHREDDED else _NO_STORE
                inventory.problems.append(Problem(found.path, why))
        elif size <= inventory.spare_bytes:
            inventory.spare_bytes -= size
            inventory.copies.append(found)
        elif not may_link:
            inventory.problems.append(Problem(found.path, "the disk is almost full"))
        elif found.damage in _SURVIVES_AS_LINK and found.status.st_dev == self.exclusions.store_device:
            inventory.links.append(found)
        else:
            why = f"at {humanize.naturalsize(size, binary=True)} it does not fit"
            inventory.problems.append(Problem(found.path, why))

    def _add_inexact(self, inventory: Inventory, taken: set[str]) -> None:
        """Folders of which some unknown part may be hit get what fits."""
        room = min(inventory.spare_bytes, _INEXACT_BYTES)
        for loss in self.targets:
            if loss.is_exact or loss.damage is Damage.SHREDDED:
                continue
            inventory.is_partial = True
            walk = self.exclusions.walk(loss.path, str(loss.damage), skips=is_git_folder)
            for found in sorted(islice(walk, _INEXACT_FILES), key=_bytes):
                if found.path not in taken and _bytes(found) <= room:
                    room -= _bytes(found)
                    inventory.spare_bytes -= _bytes(found)
                    inventory.copies.append(found)

    def _split_committed(self, files: list[Found]) -> tuple[list[Found], list[Item]]:
        """Those that git does not have, and references to git's copies of the others."""
        committed, rest, references = self.committed(), [], []
        for found in files:
            in_git = committed.get(found.path)
            if in_git and stat.S_ISREG(found.status.st_mode):
                item = items.from_status(*found, in_git.digest, repository=in_git.repository)
                if item.size == in_git.size and items.starts_with(item):
                    if found.damage != Damage.SHREDDED:
                        references.append(item)
                    continue
            rest.append(found)
        return rest, references

    def committed(self) -> dict[str, Committed]:
        """The targets' files in HEAD, from the repositories that the line leaves in place."""
        named = (loss.path for loss in self.targets)
        return committed_files(self.workspace, named, skips=self.damages_repository)

    def damages_repository(self, root: str) -> bool:
        history = f"{root}/.git"
        exact = (loss.path for loss in self.targets if loss.is_exact)
        return any(paths.is_within(history, path) or paths.is_within(path, history) for path in exact)


def committed_files(
    workspace: Workspace, at_or_below: Iterable[str], skips: Callable[[str], bool] | None = None
) -> dict[str, Committed]:
    """The files in HEAD of each path's repository, unless it `skips` that one's root."""
    by_root: dict[str, list[str]] = {}
    for path in at_or_below:
        if root := workspace.git_root(path.rpartition("/")[0] or "/"):
            by_root.setdefault(root, []).append(path)
    found: dict[str, Committed] = {}
    for root, named in by_root.items():
        if not (skips and skips(root)):
            found |= Git(root, workspace.environment).committed(named)
    return found


def _severity(loss: FileLoss) -> int:
    return _BY_SEVERITY.index(loss.damage)


def is_git_folder(folder: str) -> bool:
    return folder.endswith("/.git")


def _bytes(found: Found) -> int:
    return found.status.st_size if stat.S_ISREG(found.status.st_mode) else 0
