"""The named checks that a rule's `detector` can use. Each gives None, or what is at stake."""

import re

from shellguard import marks
from shellguard.impact import DETECTORS as GIT_DETECTORS
from shellguard.impact import Detector, Impact
from shellguard.impact.git import leaks
from shellguard.programs.schema import Action, Condition
from shellguard.programs.selectors import select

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

_LISTS_CRONTAB = Condition(command="crontab", options="-l")
_LISTS_ALL_CONTAINERS = Condition(command=("docker ps", "docker container ls|list|ps"), without="-f --filter")
_LISTS_UNTRACKED = Condition(command="git ls-files", options="-o|--others")
_OUTPUT_OPTION = "(?:-[oO]|--(?:out|output|overwrite|target|dest|destination))"
_IMAGE = r"\.(?:img|iso|raw|wic|qcow2)(?:\.[gx]z)?"
_OUTPUT_TO_DISK = re.compile(rf"(?: {_OUTPUT_OPTION}|{_IMAGE})[ =]/dev/(?:[shv]d[a-z]|nvme|mmcblk|r?disk)")
_CLEARS_CONFIG = Condition(command="artisan config:clear|optimize:clear")
_SAVES_DESTROYING_PLAN = Condition(command="terraform plan", options="-destroy -out")
_RESOURCE = "(?:volume|database|project|service|environment|app|cluster)"
_DELETING_FIELD = re.compile(rf"(?i)\b(?:{_RESOURCE}delete|delete{_RESOURCE})\(")


def _has_sign(sign: str) -> Detector:
    return lambda impact, index: "" if sign in impact.calls[index].signs else None


def _is_outside_scripts(impact: Impact, index: int) -> str | None:
    return None if impact.calls[index].is_in_local_script else ""


def _is_undescribed(impact: Impact, index: int) -> str | None:
    return "" if impact.calls[index].invocation.description is None else None


def _outputs_to_disk(impact: Impact, index: int) -> str | None:
    """For a program with no description, a disk after an output option or after an image is its output."""
    invocation = impact.calls[index].invocation
    is_found = invocation.description is None and _OUTPUT_TO_DISK.search(" ".join(invocation.argv))
    return "" if is_found else None


def _follows(earlier: Condition, wanted: bool = True) -> Detector:
    return lambda impact, index: "" if impact.order.follows(earlier, index) is wanted else None


def _is_fed_yes(impact: Impact, index: int) -> str | None:
    """A piped answer takes the place of the person whom the program would ask."""
    call = impact.calls[index]
    follows_yes = index and impact.calls[index - 1].invocation.program == "yes"
    return "" if call.stdin is not None and (follows_yes or call.stdin.startswith("y")) else None


def _has_unknown_operand(impact: Impact, index: int) -> str | None:
    return "" if any(map(marks.has_opaque, impact.calls[index].invocation.operands)) else None


def _signals_everyone(impact: Impact, index: int) -> str | None:
    """kill's first word may be a signal, so -1 is everyone only after it."""
    first, *rest = impact.calls[index].invocation.argv[1:] or ("",)
    targets = rest if first.startswith("-") else [first, *rest]
    if first in ("-s", "-n"):
        del targets[:1]
    reaches_init = "1" in targets and first not in ("-0", "-l", "-1", "-HUP")
    return "" if "-1" in targets or reaches_init else None


def _takes_every_container(impact: Impact, index: int) -> str | None:
    return _has_unknown_operand(impact, index) if impact.order.follows(_LISTS_ALL_CONTAINERS, index) else None


def _takes_a_list(impact: Impact, index: int) -> str | None:
    is_batch = impact.calls[index].via[-1:] == ("xargs",)
    return "" if is_batch or impact.order.follows(_LISTS_UNTRACKED, index) else None


def _empties_own_input(impact: Impact, index: int) -> str | None:
    """The shell empties the file before `sort f > f`, or `cat f | sort > f`, can read it."""
    for effect in impact.calls[index].effects:
        if effect.action is not Action.APPEND and impact.order.feeds_itself(index, effect.path):
            facts = impact.facts(index, effect)
            if "one-file" in facts and "loses-only-copy" in facts:
                return facts.stake
    return None


def _deletes_by_graphql(impact: Impact, index: int) -> str | None:
    bodies = select(impact.calls[index].invocation, "-d --data-raw")
    return "" if any("mutation" in body and _DELETING_FIELD.search(body) for body in bodies) else None


DETECTORS: dict[str, Detector] = {
    **{sign: _has_sign(sign) for sign in SIGNS},
    "outside-scripts": _is_outside_scripts,
    "unknown-operand": _has_unknown_operand,
    "signals-everyone": _signals_everyone,
    # `(crontab -l; echo …) | crontab -` keeps what was there.
    "crontab-unread": _follows(_LISTS_CRONTAB, wanted=False),
    "config-not-cleared": _follows(_CLEARS_CONFIG, wanted=False),
    "applies-destroying-plan": _follows(_SAVES_DESTROYING_PLAN),
    "every-container": _takes_every_container,
    "deletes-by-graphql": _deletes_by_graphql,
    "takes-a-list": _takes_a_list,
    "empties-own-input": _empties_own_input,
    "no-person": lambda impact, index: "",
    "undescribed": _is_undescribed,
    "outputs-to-disk": _outputs_to_disk,
    "wraps-command": lambda impact, index: "" if impact.calls[index].wrapped else None,
    "fed-yes": _is_fed_yes,
    **GIT_DETECTORS,
    **leaks.DETECTORS,
}
