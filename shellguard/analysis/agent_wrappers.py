"""The wrapper that a coding agent puts around each command, such as `source SNAPSHOT && eval '…'`.

The snapshot restores the user's own shell, so it is read for its aliases and functions, and what it
sets up is not held against the command.
"""

import re

from msgspec.structs import replace

from shellguard import syntax
from shellguard.analysis.calls import ASSIGNMENT, Call
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State
from shellguard.syntax import tree
from shellguard.syntax.build import members, plain_text

_SOURCING = ("source", ".")
# Claude Code's snapshot makes these run its own builds of the programs, which take the same options.
_BUNDLED_PROGRAMS = ("find", "grep", "rg", "pkill")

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
    """What the agent asked for, without the wrapper, which changes each time."""
    return (_evaluated(line) or line).strip()


def _evaluated(line: str) -> str | None:
    parsed = syntax.parse(line) if "eval" in line else None
    if not parsed or parsed.problem or not (isinstance(parsed.tree, tree.AndOr) and is_wrapper(parsed.tree)):
        return None
    for command in reversed(list(members(parsed.tree))):
        match command:
            case tree.Simple(words=(tree.Word((tree.Literal("eval"),)), tree.Word(parts))):
                texts = [part.text for part in parts if isinstance(part, tree.Literal)]
                return "".join(texts) if len(texts) == len(parts) else None
    return None


def is_wrapper(line: tree.Node) -> bool:
    """One that reports its folder may have no snapshot."""
    commands = [node for node in members(line) if isinstance(node, tree.Simple) and node.words]
    names = [plain_text(command.words[0]) for command in commands]
    if "eval" not in names:
        return False
    reports_its_folder = commands[-1].source.startswith("pwd -P >|")
    return reports_its_folder or (names[0] in _SOURCING and "snapshot" in commands[0].source.lower())


def find_snapshot(wrapper: tree.Node) -> tree.Simple | None:
    first = next(node for node in members(wrapper) if isinstance(node, tree.Simple) and node.words)
    return first if plain_text(first.words[0]) in _SOURCING else None


def load_snapshot(argv: tuple[str, ...], state: State, scope: Scope) -> Result:
    calls = scope.trace.calls
    first = len(calls)
    loaded = scope.trace.launch(argv, state, scope).either or state
    for call in calls[first:]:
        call.is_plumbing = True
    scope.trace.inheritance.aliases |= loaded.aliases
    variables = loaded.variables.updated({}, removed=["PATH"])
    functions = {
        name: definitions
        for name, definitions in loaded.functions.items()
        if not (name in _BUNDLED_PROGRAMS and "/shell-snapshots/" in argv[-1])
    }
    loaded = replace(loaded, variables=variables, functions=functions, aliases={}, exported=state.exported)
    return Result(loaded, None)


def mark_wrapper_calls(calls: list[Call]) -> None:
    """The wrapper sets variables before the command, and ends with `pwd >| FILE` to say where it left off."""
    evals = [index for index, call in enumerate(calls) if call.invocation.program == "eval" and not call.via]
    for call in calls[: max(evals, default=0)]:
        call.is_plumbing |= call.invocation.program == ASSIGNMENT
    if len(calls) >= 2 and calls[-1].invocation.program == "pwd" and not calls[-1].via:
        for call in calls:
            call.is_plumbing |= call.source == calls[-1].source and not call.via
