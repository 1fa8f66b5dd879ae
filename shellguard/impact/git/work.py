"""The uncommitted work that a git command would throw away. Each check gives its stake, or None."""

import os
from collections.abc import Iterable, Iterator

from shellguard import marks
from shellguard.impact import wording
from shellguard.impact.git.command import GitCommand
from shellguard.impact.git.steps import StashEntry, stash_position
from shellguard.impact.loss import Loss
from shellguard.impact.order import feeders
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Condition
from shellguard.workspace import paths
from shellguard.workspace.scope import Scope

_LISTS_FILES = (Condition(command="git ls-files"), Condition(command="git diff", options="--name-only"))
_PACKS_COMMIT = Condition(command="git archive", without="--prefix --remote --output")
_SHOWS_EDITS = Condition(command="git diff", without="--cached --staged --no-index")
_MOST_STASHES_COMPARED = 4  # with the work tree, at two processes each; older ones count as lost


def discards_named_edits(command: GitCommand) -> str | None:
    """`checkout`, `restore`, `rm` and `checkout-index`, given paths."""
    invocation = command.invocation
    options, words = invocation.options, invocation.operands
    is_checkout = invocation.path[1] == "checkout"
    is_ambiguous = is_checkout and invocation.dashes_at is None  # its first word may name a commit
    if is_ambiguous and len(words) == 1 and not _may_be_path(command, words[0]):
        return None
    revisions = (invocation.dashes_at or 0) if is_checkout else 0
    is_unlisted = "--pathspec-from-file" in options or "--all" in options
    if not (words[revisions:] or is_unlisted):
        return None
    if not command.impact.workspace.cwd_is_certain and not any(map(command.exists, words[revisions:])):
        return "the folder that the command starts in is not known"
    changes = command.changes(words[revisions:])
    if is_ambiguous and words and changes.files and command.names_commit(words[0]):
        if not (words[1:] or is_unlisted):
            return None
        revisions, changes = 1, command.changes(words[1:])
    from_commit = revisions or "--source" in options or "--staged" in options or invocation.path[1] == "rm"
    return _edits_stake(command, changes.unstaged | changes.staged if from_commit else changes.unstaged)


def _may_be_path(command: GitCommand, word: str) -> bool:
    """A lone unknown word after `checkout` is far more often a branch, unless git has just listed files."""
    if marks.has_opaque(word):
        earlier = (command.impact.calls[at].invocation for at in reversed(range(command.index)))
        latest = next((invocation for invocation in earlier if invocation.program == "git"), None)
        return latest is not None and any(fits(latest, when) for when in _LISTS_FILES)
    is_pattern = "*" in word or marks.has_wildcard(word)
    return is_pattern or word.startswith((".", ":")) or command.exists(word)


def reverses_own_diff(command: GitCommand) -> str | None:
    """`git diff | git apply -R` is `git checkout .` by another name."""
    for at in feeders(command.impact.calls, command.index):
        diff = GitCommand(command.impact, at)
        if fits(diff.invocation, _SHOWS_EDITS):
            words = [word for word in diff.invocation.operands if word != "HEAD"]
            return _edits_stake(diff, diff.changes(words).unstaged)
    return None


def unpacks_own_archive(command: GitCommand) -> str | None:
    """`git archive HEAD | tar x` is `git checkout HEAD .`, where it unpacks in the folder that it packs."""
    folders = command.invocation.options.get("--directory", [])
    landing = paths.normalise(os.path.join(command.call.cwd, *folders))
    for at in feeders(command.impact.calls, command.index):
        archive = GitCommand(command.impact, at)
        if fits(archive.invocation, _PACKS_COMMIT) and paths.normalise(archive.call.cwd) == landing:
            # A format that is a word of its own stands among the operands, before the commit.
            first = 1 + archive.invocation.options.get("--format", []).count("")
            pathspecs = command.invocation.operands or archive.invocation.operands[first:] or (".",)
            return _edits_stake(archive, archive.changes(pathspecs).unstaged)
    return None


def discards_all_edits(command: GitCommand) -> str | None:
    invocation = command.invocation
    if invocation.path[1] == "checkout" and invocation.dashes_at not in (None, len(invocation.operands)):
        return None  # with paths, `--force` reaches no further than they do
    return _edits_stake(command, command.changes().files)


def discards_staged_edits(command: GitCommand) -> str | None:
    changes = command.changes()
    return None if changes.conflicted else _edits_stake(command, changes.staged)


def discards_submodule_edits(command: GitCommand) -> str | None:
    impact, outer = command.impact, command.repository
    edited: set[str] = set()
    for folder in outer.select(command.scope(command.invocation.operands), outer.submodules):
        inner = impact.workspace.repository(folder)
        if inner and inner is not outer:  # it is checked out
            edited |= impact.git(inner).changes(command.index, inner.everything).files
    return _edits_stake(command, edited)


def _edits_stake(command: GitCommand, edited: Iterable[str]) -> str | None:
    scene = command.files
    lost = sorted(
        file for file in edited if not scene.has_left(file) and not scene.is_kept_elsewhere(file, {file})
    )
    if not lost:
        return None
    names = wording.file_names(command.impact.workspace, lost)
    return f"discards the edits in {wording.counted(len(lost), 'file')}: {names}"


def cleans_only_copies(command: GitCommand) -> str | None:
    loss = Loss(command.impact, command.files)
    files = [file for path in _cleaned(command) for file in loss.walk.files(path)]
    for file in command.git.not_taken_in(command.index, files):
        if not command.files.has_left(file):
            loss.add_file(file, file)
    return loss.describe("deletes") if loss.may_take_only_copy else None


def _cleaned(command: GitCommand) -> Iterator[str]:
    """The files and folders that `git clean` takes, apart from those that are not worth keeping."""
    options, words = command.invocation.options, command.invocation.operands
    listing = [f"--exclude={marks.shown(pattern)}" for pattern in options.get("--exclude", ())]
    if "-x" not in options:
        listing += ["--exclude-standard", *(["--ignored"] if "-X" in options else [])]
    scope = command.scope(words)
    if not scope.pathspecs:
        scope = Scope(scope.folder, (os.curdir,))
    for path in sorted(command.repository.untracked_tops(scope, *listing)):
        if command.impact.disk.exists(f"{path}/.git"):
            is_taken = len(options.get("--force", ())) > 1
        else:
            is_taken = "-d" in options or bool(words) or not command.impact.disk.is_real_folder(path)
        if is_taken and not command.impact.zones.is_disposable(path):
            yield path


def removes_worktree_with_work(command: GitCommand) -> str | None:
    name = next(iter(command.invocation.operands), "")
    is_forced = "--force" in command.invocation.options
    if marks.has_mark(name):
        return "" if is_forced else None
    path = command.impact.targets.local(os.path.join(command.call.cwd, name)).path
    # Git also takes the last components of a work tree's path.
    ending = paths.normalise(f"/{name}")
    roots = [root for root in command.repository.worktrees()[1:] if root == path or root.endswith(ending)]
    loss = Loss(command.impact, command.files)
    for root in roots:
        loss.add(root, root)
    # Unforced, git refuses over edits and untracked files, but still deletes ignored ones.
    is_lost = loss.may_take_only_copy if is_forced else loss.protected
    return loss.describe("deletes") if is_lost else None


def drops_stashed_work(command: GitCommand) -> str | None:
    entries = command.git.stashes(command.index)
    position = stash_position(command.invocation)
    if command.invocation.path[-1] == "drop" and position is not None:
        entries = entries[position : position + 1]
    lost = [entry for entry in entries[:_MOST_STASHES_COMPARED] if not _is_in_work_tree(command, entry)]
    lost += entries[_MOST_STASHES_COMPARED:]
    if not lost:
        return None
    names = [_stash_name(command, entry) for entry in lost[: wording.NAMES_SHOWN + 1]]
    return f"drops {wording.counted(len(lost), 'stash', 'stashes')}: {wording.first_few(names)}"


def _is_in_work_tree(command: GitCommand, entry: StashEntry) -> bool:
    if entry.is_applied or entry.existing is None:
        return entry.is_applied
    return not entry.existing.has_untracked and command.repository.holds_stashed(entry.existing)


def _stash_name(command: GitCommand, entry: StashEntry) -> str:
    if entry.existing:
        return entry.existing.subject
    return f"the edits in {wording.file_names(command.impact.workspace, sorted(entry.files))}"
