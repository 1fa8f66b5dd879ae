"""The named checks that a rule's `detector` can use. Each gives None, or what is at stake."""

from collections.abc import Callable

from shellguard.policy import losses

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


DETECTORS: dict[str, Detector] = {
    **{sign: _has_sign(sign) for sign in SIGNS},
    "outside-scripts": _is_outside_scripts,
    "no-person": lambda survey, index: "",
    **losses.DETECTORS,
}
