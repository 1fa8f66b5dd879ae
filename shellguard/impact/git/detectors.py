"""The checks on git commands that a rule's `detector` can name. Each gives None, or what is at stake."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from shellguard.impact import wording
from shellguard.impact.git import pushes
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.impact import Impact
from shellguard.impact.stake import Stake
from shellguard.workspace.git_history import MOST_COMMITS
from shellguard.workspace.git_process import GitUnreadable

Detector = Callable[[Impact, int], str | None]


def _files_stake(impact: Impact, index: int) -> str | None:
    found, clauses = impact.git_assessment.discards(index), []
    if edited := sorted(found.edited):
        names = wording.file_names(impact.workspace, edited)
        clauses.append(f"discards the edits in {wording.counted(len(edited), 'file')}: {names}")
    if found.removed:
        loss = Stake(impact, index, impact.files.before(index))
        for path in sorted(found.removed):
            loss.add(path, path)
        if loss.may_take_only_copy:
            clauses.append(loss.describe("deletes"))
    return "; ".join(clauses) or None


def _whole_stake(impact: Impact, index: int) -> str | None:
    found, clauses = impact.git_assessment.discards(index), [_files_stake(impact, index)]
    if staged := sorted(found.staged - found.edited):
        clauses.append(f"discards what is staged for {wording.file_names(impact.workspace, staged)}")
    if found.stashes:
        number = wording.counted(len(found.stashes), "stash", "stashes")
        clauses.append(f"drops {number}: {wording.first_few(found.stashes)}")
    if found.commits:
        clauses.append(_dropping(found.commits))
    if found.drops_new_commits:
        clauses.append("drops the commits that this line makes")
    return "; ".join(filter(None, clauses)) or None


def _dropping(titles: Sequence[str], place: str = "") -> str:
    at_least = "at least " if len(titles) >= MOST_COMMITS else ""
    return f"drops {at_least}{wording.counted(len(titles), 'commit')}{place}: {wording.first_few(titles)}"


def _or_unknown(stake: Detector) -> Detector:
    """What git cannot be asked about is not taken as safe."""

    def detect(impact: Impact, index: int) -> str | None:
        return stake(impact, index) or ("" if impact.git_assessment.discards(index).is_partial else None)

    return detect


def _unless_shown_lossless(impact: Impact, index: int) -> str | None:
    try:
        _ = GitCommand(impact, index).repository
    except (GitUnreadable, NoRepository):
        return ""
    return _or_unknown(_whole_stake)(impact, index)


def _push_stake(impact: Impact, index: int, only_others: bool = False) -> str:
    dropped = {}
    with suppress(GitUnreadable, NoRepository):
        dropped = pushes.dropped(GitCommand(impact, index), only_others)
    return "; ".join(
        _dropping([commit.title for commit in commits], f" from {branch}")
        for branch, commits in dropped.items()
    )


def _pushes_default_branch(impact: Impact, index: int) -> str | None:
    try:
        return (
            _push_stake(impact, index) if pushes.goes_to_default_branch(GitCommand(impact, index)) else None
        )
    except NoRepository:
        return None
    except GitUnreadable:
        return ""


def _pushes_over_others(impact: Impact, index: int) -> str | None:
    if stake := _push_stake(impact, index, only_others=True):
        return stake
    return "the line fetches just before" if pushes.follows_fetch(GitCommand(impact, index)) else None


DETECTORS: dict[str, Detector] = {
    "git-is-shown-to-discard-files": _files_stake,
    "git-may-discard-files": _or_unknown(_files_stake),
    "git-may-discard-anything": _or_unknown(_whole_stake),
    "git-hard-reset-stake": _unless_shown_lossless,
    "git-force-push-stake": _push_stake,
    "git-pushes-default-branch": _pushes_default_branch,
    "git-pushes-over-others": _pushes_over_others,
}
