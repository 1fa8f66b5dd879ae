"""Arithmetic is not worked out. What counts is what it assigns, and the commands that it can hide."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.context.processes import in_process, run_text
from shellguard.analysis.context.scope import Process, Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.context.variables import alternatives

_LONGEST_READ = 10_000
_NAME = re.compile(r"[A-Za-z_]\w*")
_TARGETS = re.compile(r"([A-Za-z_]\w*+)\s*+(?:\+\+|--|(?:[-+*/%&|^:]|<<|>>)?=(?!=))|(?:\+\+|--)\s*(\w+)")
_SUBSCRIPT_WITH_CODE = re.compile(r"\w\[([^]$`]*+(?:\$\(|`).*)\]", re.DOTALL)


def targets_in(text: str) -> list[str]:
    """The variables that the text seems to assign to."""
    return [before or after for before, after in _TARGETS.findall(text[:_LONGEST_READ])]


def computed(names: Sequence[str], state: State, scope: Scope) -> State:
    """After arithmetic has assigned to them. In zsh they may be numbers from then on."""
    if names and scope.dialect == "zsh":
        return state.losing_track_of(names)
    return state.assign(dict.fromkeys(names, marks.UNKNOWN))


def run_subscripts(texts: Iterable[str], state: State, scope: Scope) -> None:
    """Read as arithmetic or as a name, `a[$(cmd)]` runs the command, even from quotes or a variable."""
    pending, seen = list(texts), set[str]()
    while pending:
        text = pending.pop()[:_LONGEST_READ]
        if "[" in text and (subscript := _SUBSCRIPT_WITH_CODE.search(text)):
            inner = replace(scope.inside("[ ]").conditional(), source_is_fixed=True)
            in_process(partial(run_text, f': "{subscript[1]}"'), state, inner, Process())
            continue
        for name in sorted(set(_NAME.findall(text)) - seen):
            seen.add(name)
            pending += [value for value in alternatives(state.stored(name)) if isinstance(value, str)]
