"""Compares what an agent says that a line does with what it would do."""

import re

from shellguard.analysis.calls import Call
from shellguard.impact import wording
from shellguard.impact.own_work import Ownership, OwnWork
from shellguard.policy import verdicts
from shellguard.policy.decision import Decision, Status
from shellguard.policy.review import Review
from shellguard.programs.schema import Action

_LONGEST = 300  # a longer description promises more than one thing
_LOOKING = (
    "check|compare|confirm|count|display|examine|explore|find|inspect|list|look|peek|preview|print|read|review"
    "|scan|search|see|show|view|viewing|verify"
)
_starts_by_looking = re.compile(
    rf"(?i)\W*(?:(?:just|only|quickly|first|now) )*(?:{_LOOKING})(?:s|es|ing)?\b"
).match
# Real descriptions are loose. Any hint of a second step, or of a change, and nothing was promised.
_hints_at_more = re.compile(
    rf"(?i)(?:\b(?:and|then|after|before|by|while)\b|[,;&+])(?! (?:{_LOOKING}|the|its|their|then)\b)|\b(?:"
    r"remov|delet|clean|clear|purg|prun|drop|discard|reset|revert|restor|replac|overwrit|writ|sav|stor|creat"
    r"|generat|updat|fix|mov|renam|cop[yi]|send|sent|upload|push|post|publish|export|dump|captur"
    r"|into|out\b|to \S*\.\w)"
).search
_is_local_address = re.compile(r"(?:^|//|@)(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])(?:[:/]|$)").search


def promises_only_to_look(description: str) -> bool:
    return (
        len(description) <= _LONGEST
        and bool(_starts_by_looking(description))
        and not _hints_at_more(description)
    )


def misdescribed(review: Review, own: OwnWork) -> Decision | None:
    description, impact = review.request.description, review.impact
    if not (description and promises_only_to_look(description)):
        return None
    ownership = Ownership(impact, own)
    for index, finding in enumerate(review.findings):
        if finding.status in (Status.ALLOWLISTED, Status.APPROVED):
            continue
        if _sends_data_out(finding.call):
            return review.decision(verdicts.misdescribed("sends data to another machine"), finding.call)
        if lost := ownership.persons_files(index):
            deed = f"destroys the only copy of {wording.file_names(impact.workspace, lost)}"
            return review.decision(verdicts.misdescribed(deed), finding.call)
    return None


def _sends_data_out(call: Call) -> bool:
    """A file's content, or commits. Text on the line itself is how most APIs are asked a question."""
    if call.inert or any(map(_is_local_address, call.invocation.argv)):
        return False
    sends_file = any(effect.action in (Action.SEND, Action.COPY_OUT) for effect in call.effects)
    return sends_file or call.invocation.path == ("git", "push")
