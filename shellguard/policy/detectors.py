"""The named checks that a rule's `detector` can use. Each gives None, or what is at stake."""

from collections.abc import Callable

from shellguard import marks
from shellguard.policy import losses
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Condition

Detector = Callable[[losses.Survey, int], str | None]

# What analysis notices as it follows data and control through a line.
SIGNS = (
    "fork-bomb",
    "runs-download",
    "runs-unknown-text",
    "loads-tool",
    "unknown-program",
    "sends-secret",
    "copies-secret",
    "prints-secret",
)
# These never hold for a line that a person typed at a prompt.
UNLESS_TYPED = ("prints-secret", "no-person")


def _has_sign(sign: str) -> Detector:
    return lambda survey, index: "" if sign in survey.calls[index].signs else None


def _is_outside_scripts(survey: losses.Survey, index: int) -> str | None:
    return "" if survey.calls[index].origin is None else None


def _has_unknown_operand(survey: losses.Survey, index: int) -> str | None:
    return "" if any(map(marks.has_opaque, survey.calls[index].invocation.operands)) else None


def _signals_everyone(survey: losses.Survey, index: int) -> str | None:
    """kill's first word may be a signal, so -1 is everyone only after it."""
    first, *rest = survey.calls[index].invocation.argv[1:] or ("",)
    targets = rest[1:] if first in ("-s", "-n") else rest if first.startswith("-") else [first, *rest]
    is_harmless = first in ("-0", "-l", "-1", "-HUP") and "-1" not in targets
    return "" if {"-1", "1"} & set(targets) and not is_harmless else None


def _follows(when: Condition, survey: losses.Survey, index: int) -> bool:
    return any(fits(call.invocation, when) for call in survey.calls[:index])


def _replaces_crontab_unread(survey: losses.Survey, index: int) -> str | None:
    """`(crontab -l; echo …) | crontab -` keeps what was there."""
    return None if _follows(Condition(command="crontab", options="-l"), survey, index) else ""


def _takes_every_container(survey: losses.Survey, index: int) -> str | None:
    lists_all = Condition(command=("docker ps", "docker container ls|list|ps"), without="-f --filter")
    return _has_unknown_operand(survey, index) if _follows(lists_all, survey, index) else None


DETECTORS: dict[str, Detector] = {
    **{sign: _has_sign(sign) for sign in SIGNS},
    "outside-scripts": _is_outside_scripts,
    "unknown-operand": _has_unknown_operand,
    "signals-everyone": _signals_everyone,
    "crontab-unread": _replaces_crontab_unread,
    "every-container": _takes_every_container,
    "fed-by-xargs": lambda survey, index: "" if survey.calls[index].via[-1:] == ("xargs",) else None,
    "no-person": lambda survey, index: "",
    **losses.DETECTORS,
}
