"""What a forced push would drop from the remote, as of the last fetch."""

from contextlib import suppress

from shellguard import marks
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.git.commits import USUAL_DEFAULT_BRANCHES
from shellguard.impact.git.ref_steps import BRANCHES, NEW, REMOTES
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Condition
from shellguard.workspace.git_history import Commit
from shellguard.workspace.git_process import GitUnreadable

_PULLS = Condition(command="git pull", max_operands=0)
_FETCHES_ALL = Condition(command="git fetch", max_operands=1)


def dropped(command: GitCommand, only_others: bool = False) -> dict[str, list[Commit]]:
    """The commits that each remote branch would lose, or only those that are someone else's."""
    remote, history = _remote(command), command.repository.history
    found = {}
    for source, branch in _pushed(command):
        theirs = history.refs.get(f"{REMOTES}{remote}/{branch}")
        if not (source and theirs) or marks.has_mark(source):
            continue
        named = [tip for tip in command.refs.named(source) if not tip.startswith(NEW)]
        ours = named or history.existing([source])
        commits = history.commits([theirs], ours)
        if commits and only_others:
            commits = _of_others(command, commits, theirs, ours, BRANCHES + branch)
        if commits:
            found[f"{remote}/{branch}"] = commits
    return found


def _of_others(
    command: GitCommand, commits: list[Commit], theirs: str, ours: list[str], branch: str
) -> list[Commit]:
    """Those that another person made, or that were never checked out here. A rebased commit is not lost."""
    history = command.repository.history
    if command.impact.order.follows(_PULLS, command.index):
        return []
    seen = {commit for commit, _ in history.reflog("HEAD", branch)}
    unseen = {commit.id for commit in history.commits([theirs], seen.union(ours))}
    rebased = (
        history.commits([f"{theirs}...{ours[0]}"], (), "--cherry-pick", "--left-only") if ours else commits
    )
    user = history.user
    return [
        commit
        for commit in commits
        if commit in rebased
        and (commit.id in unseen or (user and user not in (commit.author, commit.committer)))
    ]


def follows_fetch(command: GitCommand) -> bool:
    """A fetch renews the lease, over commits that nobody has looked at."""
    return command.previous is not None and fits(command.previous, _FETCHES_ALL)


def goes_to_default_branch(command: GitCommand) -> bool:
    defaults: tuple[str, ...] = USUAL_DEFAULT_BRANCHES
    with suppress(GitUnreadable, NoRepository):
        if recorded := command.repository.history.default_branch(_remote(command)):
            defaults = (recorded,)
    if command.has("--all"):
        return True
    return any(branch in defaults or "*" in marks.shown(branch) for _, branch in _pushed(command))


def _remote(command: GitCommand) -> str:
    if command.operands:
        return command.operands[0]
    return command.repository.git.config.get(f"branch.{command.refs.current}.remote", "origin")


def _pushed(command: GitCommand) -> list[tuple[str, str]]:
    """Each local revision, with the remote branch that it goes to."""
    pairs = []
    for refspec in command.operands[1:] or ("HEAD",):
        source, colon, branch = refspec.removeprefix("+").partition(":")
        branch = branch if colon else source
        if branch in ("HEAD", "@") or not branch.strip(marks.OPAQUE):
            source, branch = "HEAD", _destination(command)
        pairs.append((source, branch.removeprefix(BRANCHES)))
    return pairs


def _destination(command: GitCommand) -> str:
    branch, config = command.refs.current, command.repository.git.config
    if config.get("push.default") in ("upstream", "tracking") and len(command.operands) < 2:
        return config.get(f"branch.{branch}.merge", branch)
    return branch
