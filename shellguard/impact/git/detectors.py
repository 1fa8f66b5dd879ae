"""The checks on git commands that a rule's `detector` can name."""

from collections.abc import Callable

from shellguard.impact.git import history, work
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.impact import Impact
from shellguard.workspace.git_process import GitUnreadable

Detector = Callable[[Impact, int], str | None]


def _detector(check: Callable[[GitCommand], str | None], always_holds: bool = False) -> Detector:
    """What git cannot be asked about is not taken as safe."""

    def detect(impact: Impact, index: int) -> str | None:
        try:
            return check(GitCommand(impact, index))
        except NoRepository:
            return "" if always_holds else None
        except GitUnreadable:
            return ""

    return detect


DETECTORS: dict[str, Detector] = {
    "git-discards-named-edits": _detector(work.discards_named_edits),
    "git-discards-all-edits": _detector(work.discards_all_edits),
    "git-reverses-own-diff": _detector(work.reverses_own_diff),
    "git-unpacks-own-archive": _detector(work.unpacks_own_archive),
    "git-discards-staged-edits": _detector(work.discards_staged_edits),
    "git-discards-submodule-edits": _detector(work.discards_submodule_edits),
    "git-cleans-only-copies": _detector(work.cleans_only_copies),
    "git-removes-worktree-with-work": _detector(work.removes_worktree_with_work),
    "git-drops-stashed-work": _detector(work.drops_stashed_work),
    "git-deletes-unmerged-branch": _detector(history.deletes_unmerged_branch),
    "git-pushes-default-branch": _detector(history.pushes_default_branch),
    "git-hard-reset-stake": _detector(history.hard_reset_stake, always_holds=True),
    "git-force-push-stake": _detector(history.force_push_stake, always_holds=True),
}
