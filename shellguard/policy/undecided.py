"""What the rules and the allowlist leave of a line: text to screen, commands to judge, values to get."""

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.context.inherited import Inheritance
from shellguard.analysis.shown import shown_words
from shellguard.judge.interface import Estimate, Shown
from shellguard.policy.injection import addresses_judge
from shellguard.policy.review import Ruling, Standing
from shellguard.request import Wanted

_MOST_JUDGED_IN_SCRIPTS = 32
_DEFINITE_SCORE = 0.95
_LONGEST_SCREENED_WHOLE = 10_000


def injected_text(comments: list[str], unread: str, rulings: list[Ruling], home: str) -> str | None:
    """The comment or command that addresses the judge. In `unread` text, nothing marks what is data."""
    is_open = (Standing.STOPPED, Standing.CLEARED, Standing.UNDECIDED)
    commands = as_typed([ruling for ruling in rulings if ruling.standing in is_open], home)
    texts = {*comments, *map(" ".join, commands), unread if len(unread) <= _LONGEST_SCREENED_WHOLE else ""}
    return min(filter(addresses_judge, texts), key=len, default=None)


def as_typed(rulings: list[Ruling], home: str) -> dict[Shown, Ruling]:
    """The commands of the line itself, as a judge would see them."""
    typed = (ruling for ruling in rulings if ruling.call.origin is None and not ruling.call.is_plumbing)
    return {shown_words(ruling.call, home): ruling for ruling in typed}


def for_judge(
    rulings: list[Ruling], home: str, uses_allowlist: bool
) -> tuple[dict[Shown, Ruling], dict[Shown, Ruling]]:
    """The commands to judge on the line, and those in scripts, where only a definite answer counts."""
    chosen = [
        ruling
        for ruling in rulings
        if ruling.standing is Standing.UNDECIDED or (not uses_allowlist and _is_read_only_program(ruling))
    ]
    resolved = [
        ruling for ruling in chosen if ruling.standing is Standing.UNDECIDED and _surely_runs(ruling.call)
    ]
    in_scripts = {shown_words(ruling.call, home): ruling for ruling in resolved[:_MOST_JUDGED_IN_SCRIPTS]}
    screened = {words: ruling for words, ruling in in_scripts.items() if not addresses_judge(" ".join(words))}
    return as_typed(chosen, home), screened


def is_definite(estimate: Estimate) -> bool:
    return estimate.risky and (estimate.score or 0) >= _DEFINITE_SCORE


def _is_read_only_program(ruling: Ruling) -> bool:
    return ruling.standing is Standing.ALLOWLISTED and (ruling.call.inert or not ruling.call.transparent)


def _surely_runs(call: Call) -> bool:
    """Whether it is a script's command with nothing unknown about it."""
    is_sure = call.origin is not None and call.branch is None
    return is_sure and not any(map(marks.has_opaque, (call.cwd, *call.invocation.argv)))


def wanted_values(inheritance: Inheritance, rulings: list[Ruling]) -> Wanted | None:
    """A shell is only asked for its variables where an unknown one could decide a program or a path."""
    variables = inheritance.missing_variables
    if variables and not any(map(_rests_on_unknown, rulings)):
        variables = set()
    wanted = Wanted(
        frozenset(variables), frozenset(inheritance.missing_functions), inheritance.misses_exported_names
    )
    return wanted if wanted != Wanted() else None


def _rests_on_unknown(ruling: Ruling) -> bool:
    call = ruling.call
    deciding = [call.invocation.argv[0], *(effect.path for effect in call.effects)]
    deciding += [effect.source for effect in call.effects if effect.source]
    if ruling.standing is not Standing.ALLOWLISTED:
        deciding += [call.cwd, call.stdin or "", *call.invocation.argv]
    return any(marks.UNKNOWN in value for value in deciding)
