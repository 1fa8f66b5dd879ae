"""Finds what an agent asked for in the wrapper that it puts around a command, which changes each time."""

import re

from shellguard import syntax
from shellguard.analysis.snapshots import is_wrapper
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
# Claude Code tidies LD_LIBRARY_PATH in a long `eval`. With no words but these, it can run no program.
_TIDYING_WORDS = (
    "case|in|esac|while|do|done|break|unset|v|cntrl|dev|null|none|LD_LIBRARY_PATH|ORIGIN|__cc_lib_[a-z]+"
)
TIDY_LIBRARY_PATH = (
    r"\{ 'eval' 'case (?:(?!\$\((?!\())[^\w`'>]|>/dev/null|'\"'\"'|\d"
    rf"|(?:{_TIDYING_WORDS})\b)*+' 2>/dev/null \|\| :; \}}"
)
_RM_GUARD = r"(?:[\w/.@+-]*/rm-guard/\w+(?:/rm)?|'[^']*/rm-guard/\w+(?:/rm)?')"
_CLAUDE_STEP = "|".join(
    [
        r"\\builtin (?:shopt -u|setopt)(?: [A-Za-z_]+)++ 2>/dev/null \|\| true",
        r"\{ \\builtin unalias -- '\w+'; \\builtin unset -f -- '\w+'; \} >/dev/null 2>&1 \|\| true",
        TIDY_LIBRARY_PATH,
        rf"\{{ \{{ \\builtin test -x {_RM_GUARD} && "
        rf"""PATH="/bin:\$\{{PATH-\}}" {_RM_GUARD} -f >/dev/null && """
        rf"""\\builtin test -x /bin/sh && \\builtin export PATH={_RM_GUARD}"\$\{{PATH:\+:\$PATH\}}" && """
        r"\\builtin shopt -s checkhash; \} 2>/dev/null \|\| :; \}",
    ]
)
# Each wrapper, and a plain line that runs the same. Text that differs from these is checked as it stands.
_BOILERPLATE = {
    # Claude Code, whose snapshot may have failed
    re.compile(
        rf"(?P<source>source (?:[^\s']|'[^']*+')++ 2>/dev/null \|\| true && )?"
        rf"(?:(?:{_CLAUDE_STEP}) && )++(?P<rest>.*)",
        re.DOTALL,
    ): r"\g<source>\g<rest>",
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
    if not parsed or parsed.problem or not (isinstance(parsed.tree, AndOr) and is_wrapper(parsed.tree)):
        return None
    for command in reversed(list(members(parsed.tree))):
        match command:
            case Simple(words=(Word((Literal("eval"),)), Word(parts))):
                texts = [part.text for part in parts if isinstance(part, Literal)]
                return "".join(texts) if len(texts) == len(parts) else None
    return None
