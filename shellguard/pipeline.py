"""The stages in order: parse and unwrap, rules, allowlist, injection text, judge, mode."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from shellguard import marks
from shellguard.analysis import Analysis, analyse
from shellguard.config import ConfigStore, Settings
from shellguard.config.modes import effective_mode
from shellguard.judge import Judge, key_variables
from shellguard.judge.interface import Estimate, Question, Shown, Waiting
from shellguard.policy import undecided, verdicts
from shellguard.policy.catalogue import Catalogue
from shellguard.policy.grants import fingerprint
from shellguard.policy.review import Ruling, Standing, review
from shellguard.request import Decision, Mode, Request, Wanted
from shellguard.verdict import Outcome, Verdict
from shellguard.workspace import Workspace

_DEFAULTS = Settings()
# Each needs a reader that is loaded on first use. They are only read.
_REHEARSED = (
    "(a)",
    "make --eval 'a: ; b' a; npm test",
    "python -c 'os.system(1)'; node -e 'execSync(1)'; psql -c 'select 1'; awk 1; sed p",
)


class Explanation(Struct):
    """A decision, with each stage's answer."""

    decision: Decision
    rulings: list[Ruling] = []
    problem: str | None = None
    judged: tuple[Shown, ...] = ()
    estimate: Estimate | None = None


class _Answer(NamedTuple):
    verdict: Verdict
    part: str = ""  # the source text at fault


class _Case(Struct):
    """One request on its way through the stages."""

    request: Request
    settings: Settings
    workspace: Workspace
    mode: Mode
    notices: tuple[str, ...]
    comments: list[str] = []
    problem: str | None = None
    rulings: list[Ruling] = []
    uses_live_values: bool = False
    wanted: Wanted | None = None
    on_line: dict[Shown, Ruling] = {}  # the commands for the judge
    in_scripts: dict[Shown, Ruling] = {}
    judged: tuple[Shown, ...] = ()
    estimate: Estimate | None = None

    @property
    def uses_allowlist(self) -> bool:
        return self.request.environment.get("SHELLGUARD_ALLOWLIST", "").strip() != "0"


@lru_cache(maxsize=16)
def catalogue_for(settings: Settings) -> Catalogue:
    return Catalogue(settings.rules, settings.verdicts, settings.floors)


def _review(case: _Case, blind: bool = False) -> tuple[Analysis, list[Ruling]]:
    catalogue, installers = catalogue_for(case.settings), case.settings.trusted_installers
    analysis = analyse(case.request, catalogue.programs, case.workspace, installers, blind)
    reviews = (review(calls, catalogue, case.workspace, case.request) for calls in analysis.readings)
    return analysis, [ruling for rulings in reviews for ruling in rulings]


def _read(case: _Case) -> _Answer | None:
    if case.mode is Mode.OFF:
        return _Answer(verdicts.SWITCHED_OFF)
    analysis, case.rulings = _review(case)
    case.comments, case.uses_live_values = analysis.comments, analysis.inheritance.was_used
    is_cut_short = any(ruling.standing is Standing.UNREVIEWED for ruling in case.rulings)
    case.problem = analysis.problem or (verdicts.TOO_MUCH_TO_REVIEW if is_cut_short else None)
    if case.request.live.can_supply_more:
        case.wanted = undecided.wanted_values(analysis.inheritance, case.rulings)
    return None


def _stopped_by_rule(case: _Case, outcome: Outcome) -> _Answer | None:
    ruling = next((one for one in case.rulings if one.finding and one.finding.verdict is outcome), None)
    return _Answer(verdicts.stopped(ruling), ruling.call.source) if ruling else None


def _allowlisted(case: _Case) -> _Answer | None:
    is_whole = all(ruling.standing is Standing.ALLOWLISTED for ruling in case.rulings)
    return _Answer(verdicts.ALLOWLISTED) if is_whole and not case.problem and case.uses_allowlist else None


def _injection(case: _Case) -> _Answer | None:
    unread = case.request.line if case.problem else ""
    text = undecided.injected_text(case.comments, unread, case.rulings, case.workspace.home)
    return _Answer(verdicts.INJECTION, text) if text else None


def _unread(case: _Case) -> _Answer | None:
    return _Answer(verdicts.unread(case.problem)) if case.problem else None


def _prepare_for_judge(case: _Case) -> _Answer | None:
    request, home = case.request, case.workspace.home
    case.on_line, case.in_scripts = undecided.for_judge(case.rulings, home, case.uses_allowlist)
    if not (case.on_line or case.in_scripts):
        return _Answer(*verdicts.settled(case.rulings, case.mode))
    if case.uses_live_values:  # no judge may see those, so the line is read again without them
        blind = _review(case, blind=True)[1]
        on_line, case.in_scripts = undecided.for_judge(blind, home, case.uses_allowlist)
        if case.on_line:
            case.on_line = on_line or undecided.as_typed(blind, home)
    keys = key_variables(case.settings.judge, request.environment)
    if request.live.can_supply_more and (missing := keys - {*request.environment, *request.live.variables}):
        case.wanted = case.wanted or Wanted(variables=missing)
    return _Answer(verdicts.PROVISIONAL) if case.wanted else None


# The first that answers decides. A rule's ask waits for the injection check, which can only be stricter.
_BEFORE_THE_JUDGE = (
    _read,
    lambda case: _stopped_by_rule(case, Outcome.BLOCK),
    _allowlisted,
    _injection,
    lambda case: _stopped_by_rule(case, Outcome.ASK),
    _unread,
    _prepare_for_judge,
)


class Guard:
    """Holds the config, the rules and the judge. Thread-safe."""

    def __init__(self) -> None:
        self.config = ConfigStore()
        self.judge = Judge()

    def warm(self, environment: Mapping[str, str]) -> None:
        settings = self.config.load(None, environment)
        catalogue_for(settings)
        self.judge.warm(settings.judge, environment)

    def decide(self, request: Request, waiting: Waiting | None = None) -> Decision:
        return self.explain(request, waiting).decision

    def explain(self, request: Request, waiting: Waiting | None = None) -> Explanation:
        """Raises nothing but what `waiting` raises."""
        case = None
        try:
            case = self._open(request)
            answer = next(filter(None, (stage(case) for stage in _BEFORE_THE_JUDGE)), None)
        except Exception as error:
            return Explanation(Decision(verdicts.fault(error), case.mode if case else Mode.STRICT))
        return _concluded(case, answer or self._judged(case, waiting))

    def _open(self, request: Request) -> _Case:
        workspace = Workspace(request.cwd, request.environment, cwd_is_certain=request.cwd_is_certain)
        settings = self.config.load(workspace.project, request.environment)
        workspace.protected, workspace.disposable = settings.protected_paths, settings.disposable_paths
        mode, notice = effective_mode(settings.mode, request.environment)
        return _Case(request, settings, workspace, mode, settings.notices + ((notice,) if notice else ()))

    def _judged(self, case: _Case, waiting: Waiting | None) -> _Answer:
        live = {name: value for name, value in case.request.live.variables.items() if isinstance(value, str)}

        def ask(commands: dict[Shown, Ruling]) -> tuple[Estimate, Ruling]:
            question = Question(tuple(commands), case.settings.judge, {**live, **case.request.environment})
            estimate = self.judge.estimate(question, waiting)
            case.judged, case.estimate = question.commands, estimate
            case.notices += estimate.notices
            return estimate, commands[question.commands[estimate.index]]

        if case.in_scripts:
            estimate, ruling = ask(case.in_scripts)
            if undecided.is_definite(estimate):
                return _Answer(verdicts.judged(estimate, ruling, case.mode), ruling.call.source)
        if not case.on_line:
            return _Answer(*verdicts.settled(case.rulings, case.mode))
        estimate, ruling = ask(case.on_line)
        return _Answer(verdicts.judged(estimate, ruling, case.mode), ruling.call.source)


def _concluded(case: _Case, answer: _Answer) -> Explanation:
    is_stopped = answer.verdict.verdict is not Outcome.ALLOW
    # A secret that a person may print is theirs to print in a nested shell too.
    covered = (ruling.call for ruling in case.rulings if is_stopped or "prints-secret" in ruling.call.signs)
    decision = Decision(
        answer.verdict,
        case.mode,
        marks.shown(answer.part),
        frozenset(map(fingerprint, covered)),
        tuple(dict.fromkeys(case.notices)),
        case.wanted,
        case.settings.error,
    )
    return Explanation(decision, case.rulings, case.problem, case.judged, case.estimate)


def shown_commands(line: str) -> tuple[Shown, ...]:
    """What a judge would be shown of the line if no rule or allowlist entry spoke for any of it."""
    request = Request(line, "/nonexistent", {})
    workspace = Workspace(request.cwd, request.environment)
    analysis = analyse(request, catalogue_for(_DEFAULTS).programs, workspace, blind=True)
    calls = (call for calls in analysis.readings for call in calls if not call.transparent)
    return tuple(undecided.as_typed([Ruling(call, Standing.UNDECIDED) for call in calls], workspace.home))


def load_readers() -> None:
    """Spares the first line of each kind the wait for bashlex, or for another language's reader."""
    for line in _REHEARSED:
        shown_commands(line)
