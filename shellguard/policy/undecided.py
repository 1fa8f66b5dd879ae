"""What the rules and the allowlist leave of a line: text to screen, commands to judge, values to get."""

from shellguard import marks
from shellguard.analysis import Analysis
from shellguard.analysis.calls import Call
from shellguard.analysis.inherited import Inheritance
from shellguard.analysis.shown import shown_words
from shellguard.judge.seam import Shown
from shellguard.policy.injection import addresses_judge
from shellguard.policy.review import Ruling, Standing
from shellguard.request import Wanted

_MOST_JUDGED_IN_SCRIPTS = 32
_LONGEST_SCREENED_WHOLE = 10_000


def injected_text(line: str, analysis: Analysis, rulings: list[Ruling], home: str) -> str | None:
    """The comment or command that addresses the judge, if there is one."""
    texts = dict.fromkeys(analysis.comments)
    if analysis.problem and len(line) <= _LONGEST_SCREENED_WHOLE:  # nothing says which parts are data
        texts[line] = None
    for ruling in rulings:
        call = ruling.call
        if call.origin is None and ruling.standing not in (Standing.ALLOWLISTED, Standing.APPROVED):
            texts[" ".join(shown_words(call, home))] = None
    return next(filter(addresses_judge, texts), None)


def for_judge(rulings: list[Ruling], home: str, uses_allowlist: bool) -> dict[Shown, str]:
    """Each command that the judge is to see, with the text that it came from."""
    on_line: dict[Shown, str] = {}
    in_scripts: dict[Shown, str] = {}
    for ruling in rulings:
        call = ruling.call
        is_read_only = ruling.standing is Standing.ALLOWLISTED and (
            call.inert or not (call.transparent or call.is_plumbing)
        )
        if call.origin is None and (
            ruling.standing is Standing.UNDECIDED or (is_read_only and not uses_allowlist)
        ):
            on_line.setdefault(shown_words(call, home), call.source)
        elif (
            ruling.standing is Standing.UNDECIDED
            and _is_definite(call)
            and len(in_scripts) < _MOST_JUDGED_IN_SCRIPTS
        ):
            in_scripts.setdefault(shown_words(call, home), call.source)
    return on_line | {
        words: source for words, source in in_scripts.items() if not addresses_judge(" ".join(words))
    }


def _is_definite(call: Call) -> bool:
    return (
        call.certain
        and not call.transparent
        and not any(map(marks.has_opaque, (call.cwd, *call.invocation.argv)))
    )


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
