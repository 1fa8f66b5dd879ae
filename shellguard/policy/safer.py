"""Fills a rule's safer command from the user's own arguments."""

import re
import shlex
from collections.abc import Sequence

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.policy.rules import Finding
from shellguard.programs.invocation import Invocation

_PLACEHOLDER = re.compile(r"\{(program|operands|arguments|target|command|command-without [^}]*)\}")
_WILDCARDS = re.compile(f"([{marks.WILDCARDS}{marks.FRESH}]+)")
_LONGEST = 500


def safer_command(finding: Finding, call: Call) -> str | None:
    """None where it would be wrong: on another machine, or with a value that is not known."""
    if not finding.rule.safer or call.host != "here":
        return None
    filled = _PLACEHOLDER.sub(
        lambda match: " ".join(map(_quoted, _words(match[1], finding, call))), finding.rule.safer
    )
    return None if marks.has_opaque(filled) or len(filled) > _LONGEST else filled.strip()


def _words(name: str, finding: Finding, call: Call) -> Sequence[str]:
    invocation = call.invocation
    if name.startswith("command"):
        return _without(invocation, name.split()[1:])
    return {
        "program": invocation.argv[:1],
        "operands": invocation.operands,
        "arguments": invocation.argv[1:],
        "target": (finding.effect.word,) if finding.effect else invocation.operands[:1],
    }[name]


def _without(invocation: Invocation, options: list[str]) -> list[str]:
    given = invocation.options
    dropped = {id(given[name]) for name in options if name in given}
    names = {name for name, values in given.items() if id(values) in dropped}
    kept, skips_value = [], False
    for word in invocation.argv:
        name = word.partition("=")[0]
        if skips_value:
            skips_value = False
        elif name in names or (
            word.startswith("--")
            and name not in given
            and any(full.startswith(name) for full in names if len(name) > 2)
        ):
            skips_value = word in names and any(given[word])
        elif re.fullmatch(r"-[a-zA-Z]{2,}", word) and word not in given:
            letters = "".join(letter for letter in word[1:] if f"-{letter}" not in names)
            kept += [f"-{letters}"] * bool(letters)
        else:
            kept.append(word)
    return kept


def _quoted(word: str) -> str:
    if not marks.has_wildcard(word):
        return shlex.quote(word)
    pieces = enumerate(_WILDCARDS.split(word))
    return "".join(marks.shown(piece) if at % 2 else shlex.quote(piece) for at, piece in pieces if piece)
