"""Finds what an agent asked for in the wrapper that it puts around a command, which changes each time."""

import re

from shellguard import syntax
from shellguard.analysis.snapshots import find_snapshot
from shellguard.syntax.build import members
from shellguard.syntax.tree import AndOr, Literal, Simple, Word

_QUOTED = r"""(?:'[^']*+'|"'"|\\')++"""
# One step of saving or restoring a variable. None of these can run a program.
_VALUE = r"""(?:"(?:\$\{\w+(?::?-|\+x)?\}|\$\w+)"|'[^']*+':?)++"""
_VARIABLE_STEP = "|".join(
    [
        r"(?:if|then|else|fi)\b|\|\|",
        rf"\[ (?:-[nz]|{_VALUE} !=) {_VALUE} \]",
        rf"(?:export )?\w+={_VALUE}(?=[;\n])",
        r"(?:export|(?:builtin|command) unset)(?: (?!\d)\w++)++(?: 2>/dev/null)?(?=[;\n]| \|\|)",
    ]
)
_VARIABLE_STEPS = rf"(?:(?:{_VARIABLE_STEP})[ ;\n]++)*"
# Each wrapper, and a plain line that runs the same. Text that differs from these is checked as it stands.
_BOILERPLATE = {
    # Codex
    re.compile(
        rf"{_VARIABLE_STEPS}if \. (?P<snapshot>{_QUOTED}) >/dev/null 2>&1; then :; fi\n+"
        rf"{_VARIABLE_STEPS}exec '[\w/.-]*/(?:ba|z)sh' -c (?P<line>{_QUOTED})"
    ): r". \g<snapshot> && eval \g<line>",
    # Gemini CLI
    re.compile(
        r"shopt -u [a-z ]+; _bgpids_file=/[\w/.-]*/gemini-shell-\w+/bgpids\.tmp\n"
        r"""\(\n  trap 'jobs -p > "\$_bgpids_file"' EXIT\n(?P<line>.*)\n\)\n__code=\$\?\nexit \$__code""",
        re.DOTALL,
    ): r"\g<line>",
}


def without_boilerplate(line: str) -> str:
    for wrapper, plain in _BOILERPLATE.items():
        if found := wrapper.fullmatch(line):
            return found.expand(plain)
    return line


def own_line(line: str) -> str:
    """A line with no wrapper is its own."""
    return (_evaluated(line) or line).strip()


def _evaluated(line: str) -> str | None:
    parsed = syntax.parse(line) if "eval" in line else None
    if not parsed or parsed.problem or not (isinstance(parsed.tree, AndOr) and find_snapshot(parsed.tree)):
        return None
    for command in members(parsed.tree):
        match command:
            case Simple(words=(Word((Literal("eval"),)), Word(parts))):
                texts = [part.text for part in parts if isinstance(part, Literal)]
                return "".join(texts) if len(texts) == len(parts) else None
    return None
