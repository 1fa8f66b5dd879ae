"""What people and agents read when a line is stopped."""

from collections.abc import Iterable

from shellguard.analysis.agent_wrappers import own_line
from shellguard.display import visible
from shellguard.policy.decision import Decision
from shellguard.policy.exceptions import RuleException
from shellguard.request import Caller
from shellguard.ui.undo import promise
from shellguard.verdict import Outcome

SAFER_KEY, DETAILS_KEY, EXCEPTION_KEY = "s", "d", "e"
REST_OF_LINE = "shellguard: skipped, as part of a line that was refused."

_MAX_ROWS = 12
_MAX_ROW_CHARACTERS = 400
_HEADINGS = {
    Outcome.ASK: "shellguard asks before this line runs",
    Outcome.BLOCK: "shellguard blocked this line",
}
_COLOURS = {Outcome.ASK: "\x1b[1;33m", Outcome.BLOCK: "\x1b[1;31m"}
_RESET = "\x1b[0m"
_NO_WAY_ROUND = (
    "Do not retry it, reword it, or get the same effect by other means. "
    "Go on without it{or_safer}, and tell the user what was stopped and why."
)

Row = tuple[str, str]


def notice(text: str) -> str:
    return f"shellguard: {visible(text)}"


def card(decision: Decision, context: Iterable[Row] = (), *, heading: str = "", colour: bool = False) -> str:
    """`context` says more about the line, such as its folder."""
    whole = (decision.request.typed or decision.request.line).strip()
    line = own_line(whole)
    wrapper = whole if whole != line else ""
    heading = heading or _HEADINGS[decision.outcome]
    if colour:
        heading = f"{_COLOURS[decision.outcome]}{heading}{_RESET}"
    rows = [("line", line), ("within", wrapper), *context, *_findings(line, decision), *_undo(decision)]
    return _table(heading, rows)


def choices(decision: Decision, *, is_own_terminal: bool) -> str:
    """A build's recipe, or an editor's command, can only be let run once."""
    keys = [f"{DETAILS_KEY} = show all that is at stake"]
    if decision.verdict.safer and is_own_terminal:
        keys.insert(0, f"{SAFER_KEY} = run the safer command")
    if decision.exceptions:
        keys.append(f"{EXCEPTION_KEY} = never ask this here")
    question = "Run it? y = once, a = always in this shell [y/a/N]" if is_own_terminal else "Run it? [y/N]"
    return f"{', '.join(keys)}\n{question}"


def exceptions(offered: Iterable[RuleException]) -> str:
    rows = (visible(f"  {exception}") for exception in sorted(offered))
    return "\n".join(["shellguard would no longer ask about:", *rows])


def refusal(decision: Decision, refusal_id: str, *, is_declined: bool, colour: bool) -> str:
    """With no `refusal_id`, there is no daemon to keep a pass."""
    is_block = decision.outcome is Outcome.BLOCK
    command = f"`shellguard pass {refusal_id}`"
    if decision.request.caller is Caller.TERMINAL:
        advice = f"\nTo run it once anyway: {command}" if refusal_id else ""
        return card(decision, colour=colour) + advice
    if is_block:
        heading = "shellguard blocked this command. It did not run."
    elif is_declined:
        heading = "shellguard: the user said no to this command. It did not run."
    else:
        heading = "shellguard refused this command, which needs a person's approval. It did not run."
    rows = [*_findings("", decision), ("id", refusal_id)]
    advice = _NO_WAY_ROUND.format(or_safer=" or use the safer command" if decision.verdict.safer else "")
    if refusal_id and not is_declined:
        advice += f"\nOnly the user can allow one run of it, with {command} in their own terminal."
        if decision.exceptions:
            advice += f" `shellguard allow {refusal_id}` ends such asks in this project."
    return f"{_table(heading, rows)}\n{advice}"


def agent_question(decision: Decision) -> str:
    """For the agent's own prompt, which shows the line itself."""
    return _table("shellguard asks before this command runs.", [*_findings("", decision), *_undo(decision)])


def unread_event(problem: str, consequence: str) -> str:
    return notice(f"cannot read the agent's event ({problem.rstrip('.')}), so the command {consequence}.")


def _findings(line: str, decision: Decision) -> list[Row]:
    verdict = decision.verdict
    return [
        ("part", decision.part if decision.part.strip() != line else ""),
        ("agent", decision.request.description and f'says: "{decision.request.description}"'),
        ("reason", verdict.reason),
        ("rule", verdict.rule or ""),
        ("safer", verdict.safer or ""),
    ]


def _undo(decision: Decision) -> list[Row]:
    return [("undo", promise(decision.selection))] if decision.outcome is Outcome.ASK else []


def _table(heading: str, rows: Iterable[Row]) -> str:
    shown = [heading]
    for label, text in rows:
        for number, row in enumerate(_shortened(text) if text else ()):
            shown.append(f"  {'' if number else label:<8}{row}")
    return "\n".join(shown)


def _shortened(text: str) -> list[str]:
    """Says how much is left out, so that nobody approves more than they know of."""
    rows = text.split("\n")
    shown = list(map(_shortened_row, rows[:_MAX_ROWS]))
    if len(rows) > _MAX_ROWS:
        shown.append(f"[{len(rows) - _MAX_ROWS} more lines]")
    return shown


def _shortened_row(row: str) -> str:
    left_out = len(row) - _MAX_ROW_CHARACTERS
    return visible(row[:_MAX_ROW_CHARACTERS]) + (f" [{left_out} more characters]" if left_out > 0 else "")
