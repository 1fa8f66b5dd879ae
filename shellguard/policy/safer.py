"""Fills a rule's safer command from the user's own arguments."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.policy.rules import Finding
from shellguard.programs.invocation import Invocation
from shellguard.programs.selectors import select
from shellguard.workspace import paths

_PLACEHOLDER = re.compile(r"\{(program|leading|operands|arguments|target|command|command-without [^}]*)\}")
_WILDCARDS = re.compile(f"([{marks.WILDCARDS}]+)")
_FOUND = re.compile(f"(.*?)/?{marks.DESCEND}.*?([^/]*)", re.DOTALL)
_FORCING_SIGN = "+"
_LONGEST = 500


def safer_command(finding: Finding, call: Call, line_folder: str) -> str | None:
    """None where it would be wrong: on another machine, or with a value that is not known."""
    template = finding.rule.safer
    if not template or call.host != "here":
        return None
    if "{target}" in template and finding.effect and (found := _FOUND.fullmatch(finding.effect.word)):
        command = _listing(*found.groups())
    else:
        command = _PLACEHOLDER.sub(
            lambda match: " ".join(map(_quoted, _words(match[1], finding, call))), template
        )
    if (folder := _shell_folder(call)) != paths.normalise(line_folder):
        is_below = paths.is_within(folder, line_folder)
        command = f"cd {_quoted(os.path.relpath(folder, line_folder) if is_below else folder)} && {command}"
    return None if marks.has_mark(command) or len(command) > _LONGEST else command.strip()


def _listing(folder: str, name: str) -> str:
    """No word can stand for what a `find` selects, so the safer command only shows it."""
    pattern = marks.shown(name.replace(marks.DESCEND, "")).strip("*") and marks.shown(name)
    return shlex.join(["find", folder or ".", *(["-name", pattern] if pattern else [])])


def _shell_folder(call: Call) -> str:
    """Where the command starts, before an option such as git's -C moves it."""
    folder, description = call.cwd, call.invocation.description
    for step in reversed(select(call.invocation, description.chdir) if description else []):
        folder = folder.removesuffix(f"/{step}")
    return paths.normalise(folder)


def _words(name: str, finding: Finding, call: Call) -> Sequence[str]:
    invocation = call.invocation
    if name.startswith("command"):
        dropped = name.split()[1:]
        words = _open_to_options(_without(invocation, dropped))
        return [word.removeprefix(_FORCING_SIGN) for word in words] if _FORCING_SIGN in dropped else words
    return {
        "program": invocation.argv[:1],
        "leading": [
            invocation.argv[0],
            *takewhile(lambda word: word not in invocation.words[1:2], invocation.argv[1:]),
        ],
        "operands": invocation.operands,
        "arguments": invocation.argv[1:],
        "target": (finding.effect.word,) if finding.effect else invocation.operands[:1],
    }[name]


def _open_to_options(words: list[str]) -> list[str]:
    """After `--`, an added `--dry-run` would be one more operand."""
    if "--" not in words:
        return words
    at = words.index("--")
    needs_dashes = any(word.startswith("-") for word in words[at + 1 :])
    return [marks.UNKNOWN] if needs_dashes else words[:at] + words[at + 1 :]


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
