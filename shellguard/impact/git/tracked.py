"""Commands that write committed or staged content over the work tree or the index."""

import os
from collections.abc import Sequence
from contextlib import suppress

from shellguard import marks
from shellguard.impact.git.command import GitCommand
from shellguard.impact.git.discards import NOTHING, UNKNOWN, Discards
from shellguard.impact.git.untracked import in_the_way, removed_submodules
from shellguard.impact.order import feeders
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Condition
from shellguard.workspace import paths
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.git_status import Changes, blob_id
from shellguard.workspace.repository import Repository

_LISTS_FILES = (Condition(command="git ls-files"), Condition(command="git diff", options="--name-only"))
_PACKS_COMMIT = Condition(command="git archive", without="--prefix --remote --output")
_SHOWS_EDITS = Condition(command="git diff", without="--cached --staged --no-index")
_REVERSES = Condition(options="-R", without="--check --stat --cached")
_UNPACKS = Condition(
    options="-x", without="-O -k --skip-old-files --strip-components --transform --one-top-level"
)
_MERGE_RESULT = "AUTO_MERGE"  # the tree that the last merge wrote, conflict markers included
# What in the git folder shows that a command has stopped half-way.
_IN_PROGRESS = {
    "merge": ("MERGE_HEAD",),
    "cherry-pick": ("CHERRY_PICK_HEAD", "sequencer"),
    "revert": ("REVERT_HEAD", "sequencer"),
    "rebase": ("rebase-merge", "rebase-apply"),
    "am": ("rebase-apply",),
}


def checkout(command: GitCommand) -> Discards:
    if command.has("--patch"):
        return NOTHING
    revisions, words = _split_checkout(command)
    if not (words or command.has("--pathspec-from-file")):
        return switch(command)
    return _restored(command, words, next(iter(revisions), None), index_too=bool(revisions))


def _split_checkout(command: GitCommand) -> tuple[Sequence[str], Sequence[str]]:
    """Its revision, if it has one, and its paths."""
    words, count = command.operands, command.invocation.dashes_at
    if count is None and words:
        first = words[0]
        if command.has("-b", "-B", "--orphan") or (len(words) == 1 and not _may_be_path(command, first)):
            count = 1
        elif marks.has_mark(first):
            count = int(marks.has_opaque(first) and len(words) > 1)
        elif not first.startswith((".", ":")) and _may_lose_something(command, first):
            count = int(command.repository.history.resolve(f"{first}^{{tree}}") is not None)
    return words[: count or 0], words[count or 0 :]


def _may_lose_something(command: GitCommand, first: str) -> bool:
    """Whether it is worth asking git if the first word is a revision."""
    rest = command.operands[1:]
    return bool(command.changes(command.operands).files) or any(map(command.exists, rest or [first]))


def _may_be_path(command: GitCommand, word: str) -> bool:
    """A lone unknown word after `checkout` is far more often a branch, unless git has just listed files."""
    if marks.has_opaque(word):
        latest = command.previous
        return latest is not None and any(fits(latest, when) for when in _LISTS_FILES)
    is_pattern = "*" in word or marks.has_wildcard(word)
    return is_pattern or word.startswith((".", ":")) or command.exists(word)


def switch(command: GitCommand) -> Discards:
    revision = next(iter(command.operands), "HEAD")
    return _reset_all(command, revision) if command.has("--force") else merge(command)


def restore(command: GitCommand) -> Discards:
    if command.has("--patch") or not (command.operands or command.has("--pathspec-from-file")):
        return NOTHING
    if command.has("--staged") and not command.has("--worktree"):
        return _unstaged(command, command.operands)
    source = command.options.get("--source", ["HEAD" if command.has("--staged") else ""])[-1]
    return _restored(command, command.operands, source or None, index_too=command.has("--staged"))


def checkout_index(command: GitCommand) -> Discards:
    if not command.has("--force") or command.has("--prefix"):
        return NOTHING
    is_unlisted = command.has("--all", "--stdin")
    return _restored(command, command.operands, None) if command.operands or is_unlisted else NOTHING


def reset(command: GitCommand) -> Discards:
    if command.has("--hard"):
        return _reset_all(command, next(iter(command.operands), "HEAD"))
    if command.has("--merge"):
        return _aborted(command) | merge(command)
    if command.has("--keep"):
        return _unstaged(command, ()) | merge(command)
    if command.has("--soft", "--patch"):
        return NOTHING
    at = command.invocation.dashes_at
    return _unstaged(command, command.operands[at:] if at is not None else ())


def read_tree(command: GitCommand) -> Discards:
    is_forced = command.has("--reset") and command.has("-u")
    return _reset_all(command, (command.operands or ("HEAD",))[-1]) if is_forced else NOTHING


def remove(command: GitCommand) -> Discards:
    """Unforced, `git rm` refuses over the edits that it can see."""
    words = command.operands
    if not (words or command.has("--pathspec-from-file")):
        return NOTHING
    if command.has("--cached"):
        return _unstaged(command, words) if command.has("--force") else NOTHING
    if _starts_elsewhere(command, words):
        return UNKNOWN
    repository, found = command.repository, removed_submodules(command)
    if command.has("--force"):
        found |= _overwritten(repository, command.changes(words), index_too=True)
    if repository.may_hide_edits:
        found |= Discards(command.changes(words).assumed | command.changes(words).skipped)
    return found


def stash(command: GitCommand) -> Discards:
    """It also resets the files whose edits it does not see."""
    words = command.operands if command.invocation.path[-1] != "save" else ()
    if command.has("--patch", "--staged") or not command.repository.may_hide_edits:
        return NOTHING
    return Discards(command.changes(words).assumed)


def merge(command: GitCommand) -> Discards:
    """Git refuses to write over an untracked file, but not over an ignored one."""
    if command.operands and not command.has("--no-overwrite-ignore"):
        with suppress(GitUnreadable):
            return in_the_way(command, command.operands[0], (), only_ignored=True)
    return NOTHING


def abort(command: GitCommand) -> Discards:
    name = command.invocation.path[1]
    if not command.has("--abort", "--skip"):
        return NOTHING
    git_folder = command.repository.git_folder
    if not any(command.impact.disk.has_entry(f"{git_folder}/{marker}") for marker in _IN_PROGRESS[name]):
        return NOTHING
    return _aborted(command, unstaged_too=name == "rebase")


def _aborted(command: GitCommand, unstaged_too: bool = False) -> Discards:
    """What was staged or resolved since a merge stopped. The merge's own result can be had again."""
    repository, changes = command.repository, command.changes()
    staged = changes.staged
    if staged and repository.history.resolve(_MERGE_RESULT):
        ours = repository.changes(repository.everything).staged
        staged -= ours.difference(repository.differences(_MERGE_RESULT, repository.everything))
    unstaged = changes.unstaged | changes.assumed if unstaged_too else frozenset()
    return Discards(staged | unstaged | _resolved_by_hand(repository, changes), staged)


def update_submodules(command: GitCommand) -> Discards:
    return _in_submodules(command, command.operands) if command.has("--force") else NOTHING


def reversed_diff(command: GitCommand) -> Discards:
    """`git diff | git apply -R` is `git checkout .` by another name."""
    diff = _feeder(command, _SHOWS_EDITS) if fits(command.invocation, _REVERSES) else None
    if diff is None:
        return NOTHING
    return Discards(diff.changes([word for word in diff.operands if word != "HEAD"]).unstaged)


def unpacked_archive(command: GitCommand) -> Discards:
    """`git archive HEAD | tar x` is `git checkout HEAD .`, where it unpacks in the folder that it packs."""
    archive = _feeder(command, _PACKS_COMMIT) if fits(command.invocation, _UNPACKS) else None
    landing = os.path.join(command.call.cwd, *command.options.get("--directory", []))
    if archive is None or paths.normalise(archive.call.cwd) != paths.normalise(landing):
        return NOTHING
    # A format that is a word of its own stands among the operands, before the commit.
    first = 1 + archive.options.get("--format", []).count("")
    changes = archive.changes(command.operands or archive.operands[first:] or (os.curdir,))
    return Discards(changes.unstaged | changes.assumed | changes.skipped)


def _feeder(command: GitCommand, when: Condition) -> GitCommand | None:
    calls = command.impact.calls
    fitting = (at for at in feeders(calls, command.index) if fits(calls[at].invocation, when))
    return next((GitCommand(command.impact, at) for at in fitting), None)


def _starts_elsewhere(command: GitCommand, words: Sequence[str]) -> bool:
    return not command.impact.workspace.cwd_is_certain and not any(map(command.exists, words))


def _restored(
    command: GitCommand, words: Sequence[str], revision: str | None, index_too: bool = False
) -> Discards:
    """The named paths get the content of a revision, or else of the index."""
    if _starts_elsewhere(command, words):
        return UNKNOWN
    return _written(command, words, revision, index_too)


def _reset_all(command: GitCommand, revision: str) -> Discards:
    return _written(command, (), revision, index_too=True)


def _written(command: GitCommand, words: Sequence[str], revision: str | None, index_too: bool) -> Discards:
    found = _overwritten(command.repository, command.changes(words), index_too)
    if revision:
        found |= in_the_way(command, revision, words)
    recurses = command.has("--recurse-submodules") or command.setting("submodule.recurse")
    if recurses and not command.has("--no-recurse-submodules"):
        found |= _in_submodules(command, words)
    return found


def _overwritten(repository: Repository, changes: Changes, index_too: bool) -> Discards:
    staged = changes.staged if index_too else frozenset()
    edited = changes.unstaged | changes.assumed | staged | _resolved_by_hand(repository, changes)
    return Discards(edited, staged)


def _resolved_by_hand(repository: Repository, changes: Changes) -> frozenset[str]:
    """Git holds both sides of a conflict, and the file with its markers, but nothing else."""
    result = repository.history.resolve(_MERGE_RESULT) if changes.conflicted else None
    if result is None:
        return frozenset()
    blobs = {file: blob_id(file, len(result)) for file in changes.conflicted if os.path.isfile(file)}
    held = set(repository.history.existing(filter(None, blobs.values())))
    return frozenset(file for file, blob in blobs.items() if blob not in held)


def _unstaged(command: GitCommand, words: Sequence[str]) -> Discards:
    """Staged content that the work tree no longer has."""
    changes = command.changes(words)
    gone = (file for file in changes.staged if file in changes.unstaged or not os.path.lexists(file))
    return Discards(staged=frozenset(gone))


def _in_submodules(command: GitCommand, words: Sequence[str]) -> Discards:
    found, waiting = NOTHING, command.submodules(command.repository, words)
    for inner in waiting:
        changes = command.impact.git(inner).changes(command.index, inner.everything)
        found |= _overwritten(inner, changes, index_too=True)
        waiting += command.submodules(inner)
    return found
