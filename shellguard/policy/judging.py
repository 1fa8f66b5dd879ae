"""The last stage: the judge gets the commands that no rule or allowlist entry spoke for."""

from collections.abc import Callable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.shown import shown_words
from shellguard.judge import Judge, key_variables
from shellguard.judge.interface import JudgeConfig, Question, Shown, Waiting
from shellguard.policy import verdicts
from shellguard.policy.decision import Decision, Finding, Status
from shellguard.policy.injection import addresses_judge
from shellguard.policy.review import Review
from shellguard.policy.wanted import wanted_values
from shellguard.request import Mode

_MOST_JUDGED_IN_SCRIPTS = 32
_DEFINITE_SCORE = 0.95  # inside a script, no lower one counts

Commands = dict[Shown, Finding]


def judged(
    review: Review,
    read_blind: Callable[[], Review],
    judge: Judge,
    config: JudgeConfig,
    waiting: Waiting | None,
) -> Decision:
    """`read_blind` reads the line again without the values of the shell and of files: no judge sees those."""
    request = review.request
    on_line, in_scripts = _undecided(review)
    if not (on_line or in_scripts):
        return _settled(review)
    if wanted := wanted_values(review, key_variables(config, request.environment)):
        return replace(review.decision(verdicts.PROVISIONAL), wanted=wanted)
    if review.impact.plan.inheritance.was_used:
        blind = read_blind()
        blind_on_line, in_scripts = _undecided(blind)
        if on_line:
            on_line = blind_on_line or as_typed(blind.findings, review.impact.workspace.home)
    live = {name: value for name, value in request.live.variables.items() if isinstance(value, str)}

    def ask(commands: Commands) -> Decision:
        question = Question(tuple(commands), config, {**live, **request.environment})
        estimate = judge.estimate(question, waiting)
        call = commands[question.commands[estimate.index]].call
        decision = review.decision(verdicts.judged(estimate, call, review.mode), call)
        return replace(decision, judged=question.commands, estimate=estimate, notices=estimate.notices)

    first = ask(in_scripts) if in_scripts else None
    if first is None:
        return ask(on_line) if on_line else _settled(review)
    if first.estimate and first.estimate.risky and (first.estimate.score or 0) >= _DEFINITE_SCORE:
        return first
    last = (
        ask(on_line) if on_line else replace(_settled(review), judged=first.judged, estimate=first.estimate)
    )
    return replace(last, notices=first.notices + last.notices)


def _settled(review: Review) -> Decision:
    mode = Mode.ON if review.request.effects else review.mode  # guarded mode asks about commands only
    return review.decision(*verdicts.settled(review.findings, mode))


def as_typed(findings: list[Finding], home: str) -> Commands:
    """The commands of the line itself, as a judge would see them."""
    typed = (found for found in findings if not (found.call.is_in_local_script or found.call.is_plumbing))
    return {shown_words(found.call, home): found for found in typed}


def _undecided(review: Review) -> tuple[Commands, Commands]:
    """The commands to judge on the line, and those in scripts."""
    home = review.impact.workspace.home
    undecided = [finding for finding in review.findings if finding.status is Status.UNDECIDED]
    resolved = [finding for finding in undecided if _surely_runs_in_script(finding.call)]
    in_scripts = {shown_words(finding.call, home): finding for finding in resolved[:_MOST_JUDGED_IN_SCRIPTS]}
    screened = {words: found for words, found in in_scripts.items() if not addresses_judge(" ".join(words))}
    if not review.uses_allowlist:
        undecided += filter(_is_read_only_program, review.findings)
    return as_typed(undecided, home), screened


def _is_read_only_program(finding: Finding) -> bool:
    return finding.status is Status.ALLOWLISTED and (finding.call.inert or not finding.call.transparent)


def _surely_runs_in_script(call: Call) -> bool:
    is_sure = call.is_in_local_script and call.branch is None
    return is_sure and not any(map(marks.has_opaque, (call.cwd, *call.invocation.argv)))
