"""Commands that delete, or write over, files that git does not track."""

import os
from collections.abc import Iterable, Sequence

from shellguard import marks
from shellguard.impact.git.command import GitCommand
from shellguard.impact.git.discards import NOTHING, UNKNOWN, Discards
from shellguard.impact.git.ref_steps import REMOTES
from shellguard.workspace import paths
from shellguard.workspace.git_status import has_blob
from shellguard.workspace.repository import Repository
from shellguard.workspace.scope import Scope

_IGNORED = ("--exclude-standard", "--ignored")


def clean(command: GitCommand) -> Discards:
    if command.has("--interactive"):
        return NOTHING
    if not command.has("--force") and command.setting("clean.requireforce") is not False:
        return NOTHING
    disk, words = command.impact.disk, command.operands
    listing = [f"--exclude={marks.shown(pattern)}" for pattern in command.options.get("--exclude", ())]
    if not command.has("-x"):
        listing += _IGNORED if command.has("-X") else ["--exclude-standard"]

    def is_taken(path: str) -> bool:
        if disk.exists(f"{path}/.git"):
            return len(command.options.get("--force", ())) > 1
        return command.has("-d") or bool(words) or not disk.is_real_folder(path)

    repository, named = command.repository, command.scope(words)
    scope = Scope(named.folder, named.pathspecs or (os.curdir,))
    if command.has("-d") and not command.has("--exclude") and repository.is_watched(scope):
        ignored = repository.status.ignored if command.has("-x", "-X") else frozenset()
        tops = ignored if command.has("-X") else ignored | repository.status.untracked
    else:
        tops = repository.untracked_tops(scope, *listing)
    return _untracked_by_then(command, filter(is_taken, tops))


def _untracked_by_then(command: GitCommand, tops: Iterable[str]) -> Discards:
    """Leaves out what the line has added, committed or stashed."""
    removed = set(tops)
    added = command.states.added(command.index) if removed else frozenset()
    for top in removed.intersection(folder for file in added for folder in paths.lineage(file)):
        walk = command.impact.walk()
        files = set(walk.files(top))
        if walk.complete:
            removed = (removed - {top}) | (files - added)
    return Discards(removed=frozenset(removed))


def in_the_way(
    command: GitCommand, revision: str, words: Sequence[str], only_ignored: bool = False
) -> Discards:
    """Untracked files where the revision has other content."""
    repository, disk = command.repository, command.impact.disk
    tree = _tree(command, revision)
    if tree is None:
        return NOTHING
    found = set()
    scope = command.scope(words) if words else repository.everything
    differences = repository.differences(tree, scope, from_head=only_ignored)
    for path, (status, blob) in differences.items():
        # A file may also stand where the revision has a folder.
        existing = next(filter(disk.has_entry, paths.lineage(path)), path) if status == "D" else None
        if existing == path and not has_blob(path, blob):
            found.add(path)
        elif existing and existing != path and not disk.is_folder(existing):
            found.add(existing)
    found = {path for path in found if not repository.tracks(path)}
    if found and only_ignored:
        found -= repository.untracked(repository.everything)
    return _untracked_by_then(command, found)


def _tree(command: GitCommand, revision: str) -> str | None:
    if marks.has_mark(revision):
        return None
    if revision == "-":
        revision = "@{-1}"
    # A branch that only a remote has is checked out from there.
    names = (f"{revision}^{{tree}}", f"{REMOTES}origin/{revision}^{{tree}}")
    return next(iter(command.repository.history.existing(names)), None)


def removed_submodules(command: GitCommand) -> Discards:
    """`git rm` and `git submodule deinit`. The history stays in the outer repository's git folder."""
    return _removed_work_trees(command, command.submodules(command.repository, command.operands))


def remove_worktree(command: GitCommand) -> Discards:
    if command.has("--force") and any(map(marks.has_mark, command.operands)):
        return UNKNOWN
    workspace, named = command.impact.workspace, command.named_worktrees()
    trees = (workspace.repository(root) for root in named if workspace.git_root(root) == root)
    return _removed_work_trees(command, filter(None, trees))


def _removed_work_trees(command: GitCommand, trees: Iterable[Repository]) -> Discards:
    """Unforced, git refuses over the edits and untracked files that it sees, but deletes ignored ones."""
    found = NOTHING
    for tree in trees:
        changes = command.impact.git(tree).changes(command.index, tree.everything)
        if command.has("--force"):
            found |= Discards(staged=changes.staged, removed=frozenset([tree.root]))
        else:
            ignored = tree.untracked_tops(tree.everything, *_IGNORED)
            found |= Discards(changes.assumed | changes.skipped, removed=ignored)
    return found


def sparse_checkout(command: GitCommand) -> Discards:
    """In cone mode, a tracked folder that leaves the cone goes with the ignored files in it."""
    is_cone = command.has("--cone") or command.setting("core.sparsecheckoutcone") is not False
    if command.has("--no-cone") or not is_cone:
        return NOTHING
    repository = command.repository
    cone = command.scope(command.operands).named
    above = {repository.root}.union(*map(paths.lineage, cone))
    removed = set()
    for path in repository.untracked_tops(repository.everything, *_IGNORED):
        folders = paths.lineage(os.path.dirname(path))
        outside = [
            folder for folder in folders if folder not in above and repository.root in paths.lineage(folder)
        ]
        if outside and cone.isdisjoint(folders) and repository.tracks(outside[-1]):
            removed.add(path)
    return Discards(removed=frozenset(removed))
