"""What the policy finds about each call, and decides about the whole request."""

from dataclasses import asdict
from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from shellguard.analysis.calls import Call, Effect
from shellguard.impact import Impact
from shellguard.impact.listing import with_unknown_effects
from shellguard.impact.losses import Losses
from shellguard.judge.interface import Estimate, Shown
from shellguard.policy.exceptions import RuleException
from shellguard.policy.schema import Rule
from shellguard.request import Approval, Fingerprint, Mode, Request, Wanted
from shellguard.undo.selection import Selection
from shellguard.verdict import Outcome, Stage, Verdict

_TEXT_STAGES = frozenset({Stage.SYNTAX, Stage.INJECTION})


class Status(StrEnum):
    STOPPED = "stopped"
    APPROVED = "approved"
    ALLOWLISTED = "allowlisted"
    CLEARED = "cleared"  # it is understood in full, so it skips the judge
    UNDECIDED = "undecided"
    UNREVIEWED = "unreviewed"  # the time ran out first


class Finding(Struct, frozen=True):
    """What the rules and the allowlist say about one call."""

    call: Call
    status: Status
    rule: Rule | None = None
    outcome: Outcome = Outcome.ALLOW  # the rule's, under the user's settings
    stake: str = ""  # what would be lost, in words
    effect: Effect | None = None  # the one that the rule is about
    exceptions: frozenset[RuleException] = frozenset()  # together they would lift its ask


class Decision(Struct, frozen=True):
    """A verdict, with its reasons and all that a hook needs to act on it."""

    request: Request
    verdict: Verdict
    mode: Mode
    impact: Impact | None = None  # None: the line was not analysed
    findings: list[Finding] = []  # one for each of the plan's calls
    part: str = ""  # the source text at fault
    commands: frozenset[Fingerprint] = frozenset()  # what an approval of this line covers
    exceptions: frozenset[RuleException] = frozenset()  # together they would lift this ask
    selection: Selection | None = None  # what is to be saved before the line runs
    watched: Outcome | None = None  # what watch mode has turned into an allow
    judged: tuple[Shown, ...] = ()  # what the judge was shown
    estimate: Estimate | None = None
    notices: tuple[str, ...] = ()  # standing problems, such as a broken config; say each once
    wanted: Wanted | None = None  # set: the verdict is provisional; ask again with these values
    config_error: str | None = None  # a config file is broken; this is among the notices too

    @property
    def outcome(self) -> Outcome:
        return self.verdict.verdict

    def losses(self) -> Losses:
        """What the line would destroy on this machine. It looks at the disk, so call it once."""
        acting = [at for at, found in enumerate(self.findings) if found.status is not Status.ALLOWLISTED]
        return with_unknown_effects(self.impact, acting) if self.impact and acting else Losses()

    def as_approval(self) -> Approval:
        """What letting the line run covers."""
        if self.outcome is Outcome.ALLOW:
            return self.request.approval | Approval(approved=self.commands)
        return Approval(approved=self.commands, waived=_TEXT_STAGES & {self.verdict.stage})

    def as_pass(self) -> Approval:
        return Approval(passed=self.commands, waived=_TEXT_STAGES & {self.verdict.stage})

    def summary(self) -> dict[str, Any]:
        """What `shellguard check` prints from, as plain data."""
        return {"verdict": asdict(self.verdict), "notices": self.notices, "config_error": self.config_error}

    def for_keeping(self) -> "Decision":
        """Without the analysis, which can be large and goes stale."""
        stops = [finding for finding in self.findings if finding.status is Status.STOPPED]
        return replace(self, impact=None, selection=None, findings=stops)
