"""The stages in order: parse and unwrap, rules, allowlist, injection text, judge, mode."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from shellguard import marks, syntax
from shellguard.analysis import Analysis, analyse
from shellguard.config import ConfigStore, Settings
from shellguard.config.modes import effective_mode
from shellguard.judge import Judge, key_variables
from shellguard.judge.seam import Estimate, Question, Shown, Waiting
from shellguard.policy import verdicts
from shellguard.policy.catalogue import Catalogue
from shellguard.policy.grants import fingerprint
from shellguard.policy.review import Ruling, Standing, review
from shellguard.policy.undecided import for_judge, injected_text, wanted_values
from shellguard.request import Decision, Mode, Request, Wanted
from shellguard.verdict import STRICTNESS, Outcome, Verdict
from shellguard.workspace import Workspace

_DEFAULTS = Settings()


class Explanation(Struct):
    """A decision, with each stage's answer."""

    decision: Decision
    rulings: list[Ruling] = []
    problem: str | None = None
    judged: tuple[Shown, ...] = ()
    estimate: Estimate | None = None


class _Case(Struct):
    """One request on its way through the stages."""

    request: Request
    settings: Settings
    workspace: Workspace
    mode: Mode
    notices: tuple[str, ...]
    rulings: list[Ruling] = []
    problem: str | None = None
    judged: dict[Shown, str] = {}  # each command for the judge, and its source text
    wanted: Wanted | None = None

    def conclude(self, verdict: Verdict, part: str = "", estimate: Estimate | None = None) -> Explanation:
        is_stopped = verdict.verdict is not Outcome.ALLOW
        commands = frozenset(fingerprint(ruling.call) for ruling in self.rulings if is_stopped)
        notices = self.notices + (estimate.notices if estimate else ())
        decision = Decision(
            verdict, self.mode, marks.shown(part), commands, notices, self.wanted, self.settings.error
        )
        return Explanation(decision, self.rulings, self.problem, tuple(self.judged), estimate)


@lru_cache(maxsize=16)
def catalogue_for(settings: Settings) -> Catalogue:
    return Catalogue(settings.rules, settings.verdicts, settings.floors)


class Guard:
    """Holds the config, the rules and the judge. Thread-safe."""

    def __init__(self) -> None:
        self._config = ConfigStore()
        self.judge = Judge()

    def settings(self, request: Request) -> Settings:
        return self._open(request).settings

    def warm(self, environment: Mapping[str, str]) -> None:
        settings = self._config.load(None, environment)
        catalogue_for(settings)
        self.judge.warm(settings.judge, environment)
        syntax.warm()

    def decide(self, request: Request, waiting: Waiting | None = None) -> Decision:
        return self.explain(request, waiting).decision

    def explain(self, request: Request, waiting: Waiting | None = None) -> Explanation:
        """Raises nothing but what `waiting` raises."""
        case = None
        try:
            case = self._open(request)
            if settled := self._before_judge(case):
                return case.conclude(*settled)
        except Exception as error:
            return Explanation(Decision(verdicts.fault(error), case.mode if case else Mode.STRICT))
        values = {name: value for name, value in request.live.variables.items() if isinstance(value, str)}
        question = Question(tuple(case.judged), case.settings.judge, {**values, **request.environment})
        estimate = self.judge.estimate(question, waiting)
        return case.conclude(
            verdicts.judged(estimate, case.mode), list(case.judged.values())[estimate.index], estimate
        )

    def _open(self, request: Request) -> _Case:
        workspace = Workspace(request.cwd, request.environment, cwd_is_certain=request.cwd_is_certain)
        settings = self._config.load(workspace.project, request.environment)
        workspace.protected, workspace.disposable = settings.protected_paths, settings.disposable_paths
        mode, notice = effective_mode(settings.mode, request.environment)
        return _Case(
            request, settings, workspace, mode, (*settings.notices, notice) if notice else settings.notices
        )

    def _before_judge(self, case: _Case) -> tuple[Verdict, str] | None:
        """The verdict and the part at fault, unless it is for the judge to say."""
        request = case.request
        if case.mode is Mode.OFF:
            return verdicts.SWITCHED_OFF, ""
        analysis, case.rulings = _review(case)
        case.problem = analysis.problem
        case.wanted = (
            wanted_values(analysis.inheritance, case.rulings) if request.live.can_supply_more else None
        )
        stopped = (ruling for ruling in case.rulings if ruling.standing is Standing.STOPPED)
        worst = max(stopped, key=lambda ruling: STRICTNESS[ruling.verdict], default=None)
        if worst and worst.verdict is Outcome.BLOCK:
            return verdicts.stopped(worst), worst.call.source

        uses_allowlist = request.environment.get("SHELLGUARD_ALLOWLIST", "").strip() != "0"
        open_rulings = [ruling for ruling in case.rulings if ruling.standing is not Standing.ALLOWLISTED]
        if not open_rulings and not case.problem and uses_allowlist:
            return verdicts.ALLOWLISTED, ""

        if text := injected_text(request.line, analysis, case.rulings, case.workspace.home):
            return verdicts.INJECTION, text
        if worst:
            return verdicts.stopped(worst), worst.call.source
        if case.problem:
            return verdicts.unread(case.problem), ""

        case.judged = for_judge(case.rulings, case.workspace.home, uses_allowlist)
        if not case.judged:
            return verdicts.settled(open_rulings, case.mode)
        if analysis.inheritance.was_used:  # read it again without the shell's values, which no judge may see
            blind, home = _review(case, blind=True)[1], case.workspace.home
            case.judged = (
                for_judge(blind, home, uses_allowlist)
                or for_judge(blind, home, False)
                or {("<unknown>",): ""}
            )
        keys = key_variables(case.settings.judge, request.environment) - {
            *request.environment,
            *request.live.variables,
        }
        if keys and request.live.can_supply_more and not case.wanted:
            case.wanted = Wanted(variables=frozenset(keys))
        return (verdicts.PROVISIONAL, "") if case.wanted else None


def _review(case: _Case, blind: bool = False) -> tuple[Analysis, list[Ruling]]:
    catalogue = catalogue_for(case.settings)
    analysis = analyse(
        case.request, catalogue.programs, case.workspace, case.settings.trusted_installers, blind
    )
    reviews = (review(calls, catalogue, case.workspace, case.request) for calls in analysis.readings)
    return analysis, [ruling for rulings in reviews for ruling in rulings]


def shown_commands(line: str) -> tuple[Shown, ...]:
    """What a judge would be shown of the line if no rule or allowlist entry spoke for any of it."""
    request = Request(line, "/nonexistent", {})
    workspace = Workspace(request.cwd, request.environment)
    analysis = analyse(request, catalogue_for(_DEFAULTS).programs, workspace, blind=True)
    rulings = [
        Ruling(call, Standing.UNDECIDED)
        for calls in analysis.readings
        for call in calls
        if not call.transparent
    ]
    return tuple(for_judge(rulings, workspace.home, uses_allowlist=True))
