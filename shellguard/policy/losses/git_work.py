"""The uncommitted work that a git command would throw away. Each check gives its stake, or None."""

import os
from collections.abc import Iterable

from shellguard import marks
from shellguard.policy.losses import wording
from shellguard.policy.losses.git_command import GitCommand
from shellguard.policy.losses.git_replay import StashEntry, scope_of, stash_position
from shellguard.policy.losses.loss import Loss
from shellguard.policy.losses.order import feeders
from shellguard.policy.losses.targets import local_target
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Condition
from shellguard.workspace import paths
from shellguard.workspace.repository import Scope

_LISTS_FILES = (Condition(command="git ls-files"), Condition(command="git diff", options="--name-only"))
_SHOWS_EDITS = Condition(command="git diff", without="--cached --staged --no-index")


def discards_named_edits(command: GitCommand) -> str | None:
    """`checkout`, `restore`, `rm` and `checkout-index`, given paths."""
    invocation = command.invocation
    options, pathspecs = invocation.options, invocation.operands
    from_commit = "--source" in options or "--staged" in options or invocation.path[1] == "rm"
    if invocation.path[1] == "checkout":
        revisions = invocation.dashes_at
        if revisions is None:
            if len(pathspecs) == 1 and not _may_be_path(command, pathspecs[0]):
                return None
            revisions = int(bool(pathspecs) and command.names_commit(pathspecs[0]))
        pathspecs, from_commit = pathspecs[revisions:], revisions > 0
    if not pathspecs and "--pathspec-from-file" not in options and "--all" not in options:
        return None
    if not command.site.workspace.cwd_is_certain and not any(map(command.exists, pathspecs)):
        return "the folder that the command starts in is not known"
    work = command.git.work(scope_of(command.call, pathspecs))
    return _edits_stake(command, work.unstaged | work.staged if from_commit else work.unstaged)


def _may_be_path(command: GitCommand, word: str) -> bool:
    """A lone unknown word after `checkout` is far more often a branch, unless git has just listed files."""
    if marks.has_opaque(word):
        earlier = [call.invocation for call in command.earlier if call.invocation.program == "git"]
        return any(fits(latest, when) for latest in earlier[-1:] for when in _LISTS_FILES)
    return (
        word.startswith((".", ":")) or "*" in word or bool(marks.has_wildcard(word)) or command.exists(word)
    )


def reverses_own_diff(command: GitCommand) -> str | None:
    """`git diff | git apply -R` is `git checkout .` by another name."""
    for at in feeders(command.site.calls, command.index):
        diff = GitCommand(command.site, at)
        if fits(diff.invocation, _SHOWS_EDITS):
            words = [word for word in diff.invocation.operands if word != "HEAD"]
            return _edits_stake(diff, diff.git.work(scope_of(diff.call, words)).unstaged)
    return None


def discards_all_edits(command: GitCommand) -> str | None:
    invocation = command.invocation
    if invocation.path[1] == "checkout" and invocation.dashes_at not in (None, len(invocation.operands)):
        return None  # with paths, `--force` reaches no further than they do
    return _edits_stake(command, command.git.work(command.repository.everything).uncommitted)


def discards_staged_edits(command: GitCommand) -> str | None:
    work = command.git.work(command.repository.everything)
    return None if work.conflicted else _edits_stake(command, work.staged)


def discards_submodule_edits(command: GitCommand) -> str | None:
    folders = command.repository.submodules(scope_of(command.call, command.invocation.operands))
    checked_out = (command.site.workspace.repository(folder) for folder in folders)
    inner = [each for each in checked_out if each and each is not command.repository]
    works = (command.site.git_before(command.index, each).work(each.everything) for each in inner)
    return _edits_stake(command, (file for work in works for file in work.uncommitted))


def _edits_stake(command: GitCommand, edited: Iterable[str]) -> str | None:
    scene = command.files
    lost = sorted(
        file for file in edited if not scene.has_left(file) and not scene.is_kept_elsewhere(file, {file})
    )
    if not lost:
        return None
    names = wording.file_names(command.site.workspace, lost)
    return f"discards the edits in {wording.counted(len(lost), 'file')}: {names}"


def cleans_only_copies(command: GitCommand) -> str | None:
    invocation = command.invocation
    options = invocation.options
    listing = ["--others", "--directory", "--no-empty-directory"]
    listing += [f"--exclude={marks.shown(pattern)}" for pattern in options.get("--exclude", ())]
    if "-x" not in options:
        listing += ["--exclude-standard", *(["--ignored"] if "-X" in options else [])]
    takes_folders = "-d" in options or bool(invocation.operands)
    takes_repositories = len(options.get("--force", ())) > 1
    scope = scope_of(command.call, invocation.operands)
    taken_in = command.git.taken_in
    loss = Loss(command.site, command.files)
    for path in sorted(command.repository.files(Scope(scope.folder, scope.pathspecs or (".",)), *listing)):
        if os.path.isdir(path) and not (
            takes_repositories if os.path.exists(f"{path}/.git") else takes_folders
        ):
            continue
        for file in loss.walk.files(path):
            if file not in taken_in and not command.files.has_left(file):
                loss.add_file(file, file)
    return loss.describe("deletes") if loss.may_take_only_copy else None


def removes_worktree_with_work(command: GitCommand) -> str | None:
    name = next(iter(command.invocation.operands), "")
    is_forced = "--force" in command.invocation.options
    if marks.has_mark(name):
        return "" if is_forced else None
    path = local_target(os.path.join(command.call.cwd, name)).path
    # Git also takes the last components of a work tree's path.
    ending = paths.normalise(f"/{name}")
    roots = [root for root in command.repository.worktrees()[1:] if root == path or root.endswith(ending)]
    loss = Loss(command.site, command.files)
    for root in roots:
        loss.add(root, root)
    # Unforced, git refuses over edits and untracked files, but still deletes ignored ones.
    is_lost = loss.may_take_only_copy if is_forced else loss.protected
    return loss.describe("deletes") if is_lost else None


def drops_stashed_work(command: GitCommand) -> str | None:
    entries = command.git.stashes
    position = stash_position(command.invocation)
    if command.invocation.path[-1] == "drop" and position is not None:
        entries = entries[position : position + 1]
    lost = [_stash_name(command, entry) for entry in entries if not _is_in_work_tree(command, entry)]
    return (
        f"drops {wording.counted(len(lost), 'stash', 'stashes')}: {wording.first_few(lost)}" if lost else None
    )


def _is_in_work_tree(command: GitCommand, entry: StashEntry) -> bool:
    if entry.is_applied or entry.existing is None:
        return entry.is_applied
    repository = command.repository
    return not entry.existing.has_untracked and repository.holds_blobs(
        repository.stashed_blobs(entry.existing)
    )


def _stash_name(command: GitCommand, entry: StashEntry) -> str:
    if entry.existing:
        return entry.existing.subject
    return f"the edits in {wording.file_names(command.site.workspace, sorted(entry.files))}"
