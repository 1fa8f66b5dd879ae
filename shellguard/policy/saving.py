"""What saving adds to a decision: the `saves` field, an ask for what cannot be saved, and lifted asks."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.impact.losses import Losses
from shellguard.policy.approvals import fingerprint, is_approved
from shellguard.policy.builtin_rules import CANNOT_SAVE, SAVED
from shellguard.policy.decision import Decision, Finding, Status
from shellguard.policy.review import Review
from shellguard.request import Mode
from shellguard.undo.config import UndoConfig
from shellguard.undo.selection import Problem, Selection
from shellguard.verdict import Outcome, Stage, Verdict
from shellguard.workspace import paths

# The rules that ask about nothing but what would be lost from this machine's files or repositories.
ABOUT_LOCAL_LOSS = frozenset(
    {
        *("files.delete-tree", "files.delete-wildcard", "files.mirror-deletes", "files.move-onto-moved"),
        *("files.lose-edits", "files.lose-protected", "files.empty-own-input"),
        *("git.discard-edits", "git.clean", "git.stash-drop", "git.delete-unmerged-branch", "git.delete-ref"),
        *("git.worktree-remove", "git.remove-everything"),
    }
)


def with_saving(decision: Decision, config: UndoConfig) -> Decision:
    may_run = decision.outcome is not Outcome.BLOCK or decision.mode is Mode.WATCH
    if not (config.enabled and decision.impact and may_run):
        return decision
    losses, impact = decision.losses(), decision.impact
    if not (losses.files or losses.git or losses.at_risk):
        return decision
    selection = Selection(losses, impact.workspace, config, impact.plan.has_background_job)
    verdict = dataclasses.replace(decision.verdict, saves=selection.saves)
    decision = replace(decision, verdict=verdict, selection=selection)
    return _asking(decision, selection.inventory.problems)


def is_only_about_saved_losses(finding: Finding, index: int, selection: Selection) -> bool:
    """Whether the ask on the call at `index` is about local losses alone, all of which will be saved."""
    losses = selection.losses
    # A finding has an exception for each rule that asks, unless one of them may never be lifted.
    rules = {exception.rule for exception in finding.exceptions}
    if finding.outcome is not Outcome.ASK or not rules or not rules <= _about_local_loss(finding.call):
        return False
    is_listed = index not in losses.incomplete and any(call == index for _, call in _places(losses))
    return is_listed and finding.call.host == "here" and selection.is_complete


def _places(losses: Losses) -> list[tuple[str, int]]:
    """Each file or repository that loses something, with the call that does it."""
    in_git = [(loss.repository, loss.call) for loss in losses.git]
    return [(loss.path, loss.call) for loss in losses.files] + in_git


def _about_local_loss(call: Call) -> frozenset[str]:
    code = " ".join((*call.invocation.argv, call.stdin or "")).lower()
    is_in_one_file = call.invocation.program == "sqlite3" and not ("attach" in code or marks.has_opaque(code))
    return ABOUT_LOCAL_LOSS | {"sql.drop", "sql.every-row"} if is_in_one_file else ABOUT_LOCAL_LOSS


def without_saved_asks(review: Review, config: UndoConfig) -> Review:
    """For the user who has chosen to let fully saved losses run."""
    is_chosen = config.enabled and config.allow_saved
    if not (is_chosen and any(one.outcome is Outcome.ASK for one in review.findings)):
        return review
    selection = Selection(review.impact.losses, review.impact.workspace, config)
    findings = [
        Finding(one.call, Status.CLEARED, SAVED) if is_only_about_saved_losses(one, index, selection) else one
        for index, one in enumerate(review.findings)
    ]
    return replace(review, findings=findings)


def unsaved(decision: Decision, problems: Sequence[Problem]) -> Decision:
    """A finished decision, in the light of what turned out not to be saved."""
    return decision if decision.mode is Mode.WATCH else _asking(decision, problems)


def _asking(decision: Decision, problems: Sequence[Problem]) -> Decision:
    """An allowed line becomes an ask, unless a person has agreed to each command that has a problem."""
    if not problems or decision.selection is None or decision.outcome is not Outcome.ALLOW:
        return decision
    places, approval = _places(decision.selection.losses), decision.request.approval
    for path, why in problems:
        holding = [(place, index) for place, index in places if paths.is_within(path, place)]
        calls = (decision.findings[index].call for _, index in holding or places)
        if call := next((one for one in calls if not is_approved(one, None, approval)), None):
            shown = path.removeprefix(f"{decision.request.cwd.rstrip('/')}/")
            reason = f"It destroys the only copy of {shown}, which cannot be saved: {why}."
            verdict = Verdict(Outcome.ASK, Stage.RULE, CANNOT_SAVE.id, reason, saves=decision.verdict.saves)
            commands = frozenset(fingerprint(one.call) for one in decision.findings)
            return replace(decision, verdict=verdict, part=marks.shown(call.source), commands=commands)
    return decision
