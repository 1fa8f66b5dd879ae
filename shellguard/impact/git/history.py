"""The commits that a git command would leave on no branch. Each check gives its stake, or None."""

from contextlib import suppress

from shellguard import marks
from shellguard.impact import wording
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.git.work import discards_all_edits
from shellguard.workspace.git_process import GitUnreadable

MOST_COMMITS_COUNTED = 1000
_USUAL_DEFAULTS = ("main", "master", "trunk")  # for a remote whose HEAD has never been fetched


def deletes_unmerged_branch(command: GitCommand) -> str | None:
    names = command.invocation.operands
    if any(map(marks.has_mark, names)):
        return ""
    branches = command.branches
    if branches.ahead.intersection(names):
        return "drops the commits that this line makes"
    refs = command.repository.refs
    doomed = [
        ref for name in names if name not in branches.passed_on and (ref := f"refs/heads/{name}") in refs
    ]
    if not doomed:
        return None
    # What the line has merged or pushed is held, whatever then becomes of its branch.
    gone = sorted(branches.deleted.union(names) - branches.passed_on)
    others = [*(f"--exclude={name}" for name in gone), "--branches", "--tags", "--remotes"]
    return _commits_stake(command, *doomed, "--not", *others)


def hard_reset_stake(command: GitCommand) -> str:
    clauses = [discards_all_edits(command)]
    for revision in command.invocation.operands[:1]:
        with suppress(GitUnreadable):
            clauses.append(_commits_stake(command, "HEAD", f"^{marks.shown(revision)}"))
    return "; ".join(filter(None, clauses))


def force_push_stake(command: GitCommand) -> str:
    """As of the last fetch."""
    remote, refs = _remote(command), command.repository.refs
    clauses = (
        _commits_stake(command, tracking, f"^{marks.shown(source)}", place=f" from {remote}/{branch}")
        for source, branch in _pushed(command)
        if source and (tracking := f"refs/remotes/{remote}/{branch}") in refs
    )
    return "; ".join(filter(None, clauses))


def pushes_default_branch(command: GitCommand) -> str | None:
    try:
        head = f"refs/remotes/{_remote(command)}/HEAD"
        recorded = command.repository.refs.get(head, "").removeprefix(head.removesuffix("HEAD"))
    except (GitUnreadable, NoRepository):
        recorded = ""
    defaults = (recorded,) if recorded else _USUAL_DEFAULTS
    is_all = "--all" in command.invocation.options
    if not (
        is_all or any(branch in defaults or "*" in marks.shown(branch) for _, branch in _pushed(command))
    ):
        return None
    with suppress(GitUnreadable, NoRepository):
        return force_push_stake(command)
    return ""


def _remote(command: GitCommand) -> str:
    if command.invocation.operands:
        return command.invocation.operands[0]
    return command.repository.git.config.get(f"branch.{command.branches.current}.remote", "origin")


def _pushed(command: GitCommand) -> list[tuple[str, str]]:
    """Each local revision, with the remote branch that it goes to."""
    pairs = []
    for refspec in command.invocation.operands[1:] or ("HEAD",):
        source, colon, branch = refspec.removeprefix("+").partition(":")
        branch = branch if colon else source
        if branch in ("HEAD", "@") or not branch.strip(marks.OPAQUE):
            source, branch = "HEAD", _push_destination(command)
        pairs.append((source, branch.removeprefix("refs/heads/")))
    return pairs


def _push_destination(command: GitCommand) -> str:
    branch, config = command.branches.current, command.repository.git.config
    if config.get("push.default") in ("upstream", "tracking") and len(command.invocation.operands) < 2:
        return config.get(f"branch.{branch}.merge", branch)
    return branch


def _commits_stake(command: GitCommand, *revisions: str, place: str = "") -> str | None:
    commits = command.repository.commits(f"--max-count={MOST_COMMITS_COUNTED}", *revisions)
    if not commits:
        return None
    at_least = "at least " if len(commits) == MOST_COMMITS_COUNTED else ""
    return f"drops {at_least}{wording.counted(len(commits), 'commit')}{place}: {wording.first_few(commits)}"
