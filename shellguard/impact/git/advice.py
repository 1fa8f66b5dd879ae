"""The words that a safer git command takes from the repository.

Each function gives them, or None to leave their step out, or NO_ADVICE where no command would do.
"""

import os
import re
from collections.abc import Callable, Sequence

from shellguard import marks
from shellguard.impact.git import pushes
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.git.ref_steps import BRANCHES, TAGS
from shellguard.impact.impact import Impact
from shellguard.workspace.git_process import GitUnreadable

Words = Sequence[str] | None
NO_ADVICE = (marks.UNKNOWN,)
_is_special_pathspec = re.compile(r"^:|[*?\[\\]").search


def words(find: Callable[[GitCommand], Words], impact: Impact, index: int) -> Words:
    try:
        return find(GitCommand(impact, index))
    except (GitUnreadable, NoRepository):
        return NO_ADVICE


def stash_named(command: GitCommand) -> Words:
    """For `git stash push`, so that it takes just the files that would be lost."""
    found, root = command.discards, command.repository.root
    files = sorted(found.edited | found.removed)
    if not (files and _can_stash(command)):
        return NO_ADVICE
    staged = command.repository.changes(command.repository.everything).staged
    is_staged = staged.intersection(files) - found.staged
    options = [*(["--all"] if found.removed else []), *(["--keep-index"] if is_staged else [])]
    folder = command.impact.disk.resolved(command.call.cwd)
    if command.invocation.program != "git":  # an option such as tar's -C does not move the safer command
        return [*options, "--", *(f":(top,literal){os.path.relpath(file, root)}" for file in files)]
    names = (os.path.relpath(file, folder) for file in files)
    return [*options, "--", *(f":(literal){name}" if _is_special_pathspec(name) else name for name in names)]


def stash_all(command: GitCommand) -> Words:
    """For `git stash` before a reset."""
    if command.discards.removed or not _can_stash(command):
        return NO_ADVICE
    return () if command.discards.edited | command.discards.staged else None


def _can_stash(command: GitCommand) -> bool:
    """The line does not run, so a stash has to reach all that would be lost as things are now."""
    found, repository = command.discards, command.repository
    changes = repository.changes(repository.everything)
    if found.is_partial or changes.conflicted or changes.assumed or not repository.history.resolve("HEAD"):
        return False
    roots = {command.impact.workspace.git_root(os.path.dirname(path)) for path in found.removed}
    return found.edited <= changes.shown and roots <= {repository.root}


def keeping_tag(command: GitCommand) -> Words:
    """For `git tag`, so that the commits of the one branch that goes or moves stay reachable."""
    found, refs = command.discards, command.repository.history.refs
    if found.is_partial or found.drops_new_commits or len(found.refs) > 1:
        return NO_ADVICE
    if not found.commits:
        return None
    ((ref, commit),) = found.refs
    name = f"archive/{ref.removeprefix(BRANCHES).replace('/', '-')}-{commit[:7]}"
    return NO_ADVICE if TAGS + name in refs else [name, ref.removeprefix(BRANCHES)]


def lease(command: GitCommand) -> Words:
    """For a push in place of a forced one: a lease, where that drops only the user's own commits."""
    is_lease_safe = not (
        pushes.goes_to_default_branch(command)
        or pushes.follows_fetch(command)
        or pushes.dropped(command, only_others=True)
    )
    if is_lease_safe:
        return ["--force-with-lease"]
    return NO_ADVICE if pushes.dropped(command) else ()


def worktree(command: GitCommand) -> Words:
    roots = list(command.named_worktrees())
    return roots if len(roots) == 1 else NO_ADVICE
