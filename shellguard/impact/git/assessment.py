"""What a line's git commands discard, worked out once for each, for the rules and for saving."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from msgspec.structs import replace
from propcache import cached_property

from shellguard import marks
from shellguard.impact.git import commits, tracked, untracked
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.git.discards import NOTHING, UNKNOWN, Discards
from shellguard.impact.git.states import GitStates
from shellguard.impact.losses import Damage, FileLoss, GitLoss
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitProcess, GitUnreadable
from shellguard.workspace.repository import Repository

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_MOST_FOLDERS = 30
_Finder = Callable[[GitCommand], Discards]
_FINDERS: dict[str, tuple[_Finder, ...]] = {
    "git checkout": (tracked.checkout, commits.recreated_branch),
    "git switch": (tracked.switch, commits.recreated_branch),
    "git restore": (tracked.restore,),
    "git reset": (tracked.reset, commits.reset),
    "git checkout-index": (tracked.checkout_index,),
    "git read-tree": (tracked.read_tree,),
    "git rm": (tracked.remove,),
    "git clean": (untracked.clean,),
    "git merge": (tracked.abort, tracked.merge),
    "git rebase": (tracked.abort, commits.abort_rebase),
    **dict.fromkeys(("git cherry-pick", "git revert", "git am"), (tracked.abort,)),
    **dict.fromkeys(("git stash", "git stash push", "git stash save"), (tracked.stash,)),
    **dict.fromkeys(("git stash drop", "git stash clear"), (commits.drop_stash,)),
    "git branch": (commits.branch,),
    "git tag": (commits.tag,),
    "git fetch": (commits.pruned_tags,),
    "git update-ref": (commits.update_ref,),
    "git worktree add": (commits.recreated_branch,),
    "git worktree remove": (untracked.remove_worktree, commits.remove_worktree),
    "git submodule update": (tracked.update_submodules,),
    "git submodule deinit": (untracked.removed_submodules,),
    **dict.fromkeys(("git sparse-checkout set", "git sparse-checkout init"), (untracked.sparse_checkout,)),
    **dict.fromkeys(("git apply", "patch"), (tracked.reversed_diff,)),
    "tar": (tracked.unpacked_archive,),
}


class GitAssessment:
    def __init__(self, impact: "Impact") -> None:
        self._impact = impact
        self._states: dict[Repository, GitStates] = {}
        self._discards: dict[int, dict[GitCommand, Discards]] = {}
        self._located: dict[tuple[str, ...], Repository] = {}

    def located(self, folder: str, location: dict[str, str]) -> Repository:
        """The repository that git uses in the folder, given GIT_DIR or GIT_WORK_TREE."""
        key, workspace = (folder, *map("=".join, location.items())), self._impact.workspace
        if key not in self._located:
            git = GitProcess(folder, workspace.environment, location)
            root, git_folder, *_ = git.read("rev-parse", "--show-toplevel", "--absolute-git-dir").split("\n")
            usual = workspace.repository(root)
            if not (usual and usual.root == root and usual.git_folder == git_folder):
                usual = Repository(root, workspace.environment, git_folder)
            self._located[key] = usual
        return self._located[key]

    def states(self, repository: Repository) -> GitStates:
        if repository not in self._states:
            impact, indexes = self._impact, self._calls_on[repository]
            self._states[repository] = GitStates(impact.disk, repository, impact.calls, indexes)
        return self._states[repository]

    @cached_property
    def _calls_on(self) -> dict[Repository, list[int]]:
        indexes = defaultdict(list)
        for index, call in enumerate(self._impact.calls):
            if call.invocation.program == "git":
                with suppress(GitUnreadable, NoRepository):
                    indexes[GitCommand(self._impact, index).repository].append(index)
        return indexes

    def discards(self, index: int) -> Discards:
        each = self._by_folder(index).values()
        return reduce(or_, each) if each else NOTHING

    def _by_folder(self, index: int) -> dict[GitCommand, Discards]:
        if index not in self._discards:
            call = self._impact.calls[index]
            finders = () if call.inert else _FINDERS.get(" ".join(call.invocation.path), ())
            commands = self._in_each_folder(index) if finders else []
            self._discards[index] = {command: self._find(command, finders) for command in commands}
        return self._discards[index]

    def _in_each_folder(self, index: int) -> list[GitCommand]:
        """`for d in */; do git -C "$d" …` is one call. Folders that cannot be listed stay unknown."""
        impact, pattern = self._impact, self._impact.calls[index].cwd
        if marks.has_wildcard(pattern) and not (marks.has_opaque(pattern) or marks.DESCEND in pattern):
            walk = impact.walk()
            folders = list(filter(impact.disk.is_folder, walk.select(paths.normalise(pattern))))
            if walk.complete and 0 < len(folders) <= _MOST_FOLDERS:
                return [GitCommand(impact, index, folder) for folder in folders]
        return [GitCommand(impact, index)]

    def _find(self, command: GitCommand, finders: Iterable[_Finder]) -> Discards:
        found = NOTHING
        for find in finders:
            try:
                found |= find(command)
            except NoRepository:
                break
            except GitUnreadable:
                found |= UNKNOWN
        return self._not_kept_elsewhere(command.index, found) if found.edited or found.removed else found

    def _not_kept_elsewhere(self, index: int, found: Discards) -> Discards:
        """Leaves out what the line has moved away or copied, and what is not worth keeping."""
        files, kinds = self._impact.files.before(index), self._impact.kinds
        copied = {
            file for file in found.edited if files.has_left(file) or files.is_kept_elsewhere(file, {file})
        }
        removed = (
            path for path in found.removed if not files.has_left(path) and not kinds.is_disposable(path)
        )
        return replace(
            found, edited=found.edited - copied, staged=found.staged - copied, removed=frozenset(removed)
        )

    def losses(self, index: int) -> Iterator[FileLoss | GitLoss]:
        for command, found in self._by_folder(index).items():
            # Git deletes a file before it writes its new content.
            for path in filter(self._impact.disk.has_entry, sorted(found.edited | found.removed)):
                yield FileLoss(index, path, Damage.UNLINKED)
            if found.staged or found.refs:
                yield from self._git_losses(index, command.repository, found)

    def _git_losses(self, index: int, own: Repository, found: Discards) -> Iterator[GitLoss]:
        staged: dict[Repository, list[str]] = {own: []}
        for file in sorted(found.staged):
            # What the line itself stages is in the work tree now.
            repository = self._impact.workspace.repository(os.path.dirname(file)) or own
            with suppress(GitUnreadable):
                if file in repository.changes(repository.around(file)).staged:
                    staged.setdefault(repository, []).append(file)
        for repository, files in staged.items():
            refs = found.refs if repository is own else ()
            if (files or refs) and repository.is_found_from_root:
                yield GitLoss(index, repository.root, tuple(files), refs)
