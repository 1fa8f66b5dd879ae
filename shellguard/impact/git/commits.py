"""Commands that drop a stash, or delete or move a branch, a tag or a detached HEAD."""

from collections.abc import Iterable, Sequence

from shellguard import marks
from shellguard.impact.git.command import GitCommand
from shellguard.impact.git.discards import NOTHING, UNKNOWN, Discards
from shellguard.impact.git.ref_steps import BRANCHES, NEW, REMOTES, TAGS
from shellguard.impact.git.work_steps import stash_position
from shellguard.workspace.git_history import Stash
from shellguard.workspace.git_status import has_blob

USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk")  # for a remote whose HEAD has never been fetched
_MOST_STASHES_COMPARED = 4  # with the work tree; older ones count as lost


def branch(command: GitCommand) -> Discards:
    names, is_forced = command.operands, command.has("--force")
    if command.has("--remotes") or not names:
        return NOTHING
    if command.has("-D") or (is_forced and command.has("--delete")):
        return _dropped(command, [BRANCHES + name for name in names], may_be_squashed=True)
    if command.has("-M", "-C") or (is_forced and command.has("--move", "--copy")):
        return _dropped(command, [BRANCHES + names[-1]], names[0] if names[1:] else "HEAD")
    return _dropped(command, [BRANCHES + names[0]], _first(names[1:])) if is_forced else NOTHING


def tag(command: GitCommand) -> Discards:
    """A tag has no reflog, so it is a loss even where its commit stays."""
    replaced = command.operands[:1] if command.has("--force") else ()
    names = command.operands if command.has("--delete") else replaced
    held = command.repository.history.refs if names else {}
    return Discards(refs=tuple((TAGS + name, held[TAGS + name]) for name in names if TAGS + name in held))


def pruned_tags(command: GitCommand) -> Discards:
    """Which tags the remote lacks is not known, so all count that alone keep a commit."""
    if not command.has("--prune-tags", "-P"):
        return NOTHING
    return _dropped(command, [ref for ref in command.repository.history.refs if ref.startswith(TAGS)])


def recreated_branch(command: GitCommand) -> Discards:
    """`checkout -B`, `switch -C` and `worktree add -B`."""
    names = command.options.get("-B") or command.options.get("-C")
    starts = command.operands[1:] if command.invocation.path[1] == "worktree" else command.operands
    return _dropped(command, [BRANCHES + names[-1]], _first(starts)) if names else NOTHING


def reset(command: GitCommand) -> Discards:
    words, at = command.operands, command.invocation.dashes_at
    if len(words) != 1 or at == 0 or words[0] in ("HEAD", "@"):
        return NOTHING
    if not command.has("--hard", "--soft", "--mixed", "--merge", "--keep") and command.exists(words[0]):
        return NOTHING
    return _dropped(command, [command.refs.head], words[0])


def update_ref(command: GitCommand) -> Discards:
    if not command.operands:
        return NOTHING
    name, *values = command.operands
    ref = command.refs.head if name == "HEAD" else name
    return _dropped(command, [ref], None if command.has("-d") else _first(values))


def abort_rebase(command: GitCommand) -> Discards:
    """The commits that the rebase has made so far, with the conflicts that were resolved in them."""
    if not command.has("--abort") or command.refs.current:
        return NOTHING
    return Discards(refs=_dropped(command, ["HEAD"]).refs)


def remove_worktree(command: GitCommand) -> Discards:
    found = NOTHING
    for tip in filter(None, command.named_worktrees().values()):
        if commits := command.repository.history.commits([tip], _existing(command.refs.kept())):
            found |= Discards(refs=(("HEAD", tip),), commits=tuple(commit.title for commit in commits))
    return found


def _first(revisions: Sequence[str]) -> str:
    return next(iter(revisions), "HEAD")


def _existing(tips: Iterable[str]) -> set[str]:
    return {tip for tip in tips if not tip.startswith(NEW)}


def _dropped(
    command: GitCommand, names: Sequence[str], moved_to: str | None = None, may_be_squashed: bool = False
) -> Discards:
    """The refs go, or all move to another revision."""
    if any(map(marks.has_mark, names)):
        return UNKNOWN
    refs, history = command.refs, command.repository.history
    if not any(map(refs.tips, names)):
        return NOTHING
    kept = refs.setting(names).kept()
    if moved_to and not marks.has_mark(moved_to):
        kept |= refs.named(moved_to) or set(history.existing([moved_to]))
    doomed = {name: refs.tips(name) - kept for name in names}
    tips = set().union(*doomed.values())
    drops_new = tips != _existing(tips)
    commits = history.commits(_existing(tips), _existing(kept)) if _existing(tips) else []
    if not commits:
        return Discards(drops_new_commits=drops_new)
    ids = {commit.id for commit in commits}
    lost = tuple((name, tip) for name in names for tip in sorted(doomed[name] & ids))
    if may_be_squashed and (unmerged := _unmerged(command, names, {tip for _, tip in lost})) != tips:
        commits = history.commits(unmerged, _existing(kept)) if unmerged else []
    return Discards(refs=lost, commits=tuple(commit.title for commit in commits), drops_new_commits=drops_new)


def _unmerged(command: GitCommand, deleted: Sequence[str], tips: set[str]) -> set[str]:
    """Leaves out the tips whose changes a squash or a rebase has put on the current or the default branch."""
    refs, history = command.refs.setting(deleted), command.repository.history
    default = history.default_branch("origin")
    names = [default] if default else USUAL_DEFAULT_BRANCHES
    mainlines = [refs.head, *(place + name for name in names for place in (BRANCHES, f"{REMOTES}origin/"))]
    targets = sorted(_existing(tip for ref in mainlines for tip in refs.tips(ref)))
    return {tip for tip in tips if not any(history.has_changes_of(target, tip) for target in targets)}


def drop_stash(command: GitCommand) -> Discards:
    entries = command.states.stashes(command.index)
    position = stash_position(command.invocation)
    if command.invocation.path[-1] == "drop" and position is not None:
        entries = entries[position : position + 1]
    found = NOTHING
    for number, entry in enumerate(entry for entry in entries if not entry.is_applied):
        stash = entry.existing
        if stash is None:
            found |= Discards(entry.files, entry.files)
        elif number >= _MOST_STASHES_COMPARED or not _is_in_work_tree(command, stash):
            found |= Discards(refs=(("refs/stash", stash.commit),), stashes=(stash.subject,))
    return found


def _is_in_work_tree(command: GitCommand, stash: Stash) -> bool:
    blobs = command.repository.stashed_blobs(stash)
    return not stash.has_untracked and all(has_blob(file, blob) for file, blob in blobs.items())
