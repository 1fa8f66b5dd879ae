"""Fills a rule's safer command from the user's own arguments."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.policy.decision import Finding
from shellguard.programs.invocation import Invocation
from shellguard.programs.selectors import select
from shellguard.workspace import paths

_PLACEHOLDER = re.compile(r"\{(program|leading|operands|arguments|target|command)(?:-without ([^}]*))?\}")
_WILDCARDS_OR_TEXT = re.compile(f"([{marks.WILDCARDS}]+)|([^{marks.WILDCARDS}]+)")
_is_cluster = re.compile(r"-[a-zA-Z]{2,}").fullmatch
_FORCING_SIGN = "+"  # of a git refspec
_LONGEST = 500


def safer_command(finding: Finding, line_folder: str) -> str | None:
    """None where it would be wrong: on another machine, or with a value that is not known."""
    template, call, effect = finding.rule and finding.rule.safer, finding.call, finding.effect
    if not template or call.host != "here":
        return None
    if "{target}" in template and effect and marks.DESCEND in effect.word:
        command = _listing(effect.word)
    else:
        command = _filled(template, call.invocation, effect)
    command = _change_of_folder(call, line_folder) + command
    return None if marks.has_mark(command) or len(command) > _LONGEST else command.strip()


def _listing(found: str) -> str:
    """No word can stand for what a `find` selects, so the safer command only shows it."""
    folder, _, below = found.partition(marks.DESCEND)
    name = marks.shown(os.path.basename(below))
    test = ["-name", name] if name.strip("*") else []
    return shlex.join(["find", os.path.normpath(folder), *test])


def _change_of_folder(call: Call, line_folder: str) -> str:
    """The `cd` to where the command starts, before an option such as git's -C moves it."""
    folder, description = call.cwd, call.invocation.description
    for step in reversed(select(call.invocation, description.chdir) if description else []):
        folder = folder.removesuffix(f"/{step}")
    folder = paths.normalise(folder)
    if folder == paths.normalise(line_folder):
        return ""
    is_below = paths.is_within(folder, line_folder)
    return f"cd {_quoted(os.path.relpath(folder, line_folder) if is_below else folder)} && "


def _filled(template: str, invocation: Invocation, effect: Effect | None) -> str:
    def fill(placeholder: re.Match[str]) -> str:
        name, dropped = placeholder.groups("")
        words = (
            _command(invocation, dropped.split()) if name == "command" else _part(name, invocation, effect)
        )
        return " ".join(map(_quoted, words))

    return _PLACEHOLDER.sub(fill, template)


def _part(name: str, invocation: Invocation, effect: Effect | None) -> Sequence[str]:
    program, *arguments = invocation.argv
    subcommand = invocation.words[1:2]
    return {
        "program": [program],
        "leading": [program, *takewhile(lambda word: word not in subcommand, arguments)],
        "operands": invocation.operands,
        "arguments": arguments,
        "target": [effect.word] if effect else invocation.operands[:1],
    }[name]


def _command(invocation: Invocation, dropped: list[str]) -> list[str]:
    """The whole command without these options, in a form that more options can follow."""
    words = list(_without(invocation, dropped))
    if _FORCING_SIGN in dropped:
        words = [word.removeprefix(_FORCING_SIGN) for word in words]
    if "--" in words:  # after it, an added `--dry-run` would be one more operand
        if any(word.startswith("-") for word in words[words.index("--") + 1 :]):
            return [marks.UNKNOWN]
        words.remove("--")
    return words


def _without(invocation: Invocation, options: list[str]) -> Iterator[str]:
    """The command's words less the options and their values, however they are spelled."""
    given = invocation.options
    # All spellings of one option share one list of values.
    dropped = {name for name in given if any(given[name] is given.get(option) for option in options)}
    words = iter(invocation.argv)
    for word in words:
        name = word.partition("=")[0]
        if word in dropped and any(given[word]):
            next(words, None)  # its value
        elif name in dropped or (name not in given and _abbreviates(name, dropped)):
            continue
        elif word in given or not _is_cluster(word):
            yield word
        elif letters := "".join(letter for letter in word[1:] if f"-{letter}" not in dropped):
            yield f"-{letters}"


def _abbreviates(name: str, options: set[str]) -> bool:
    return name.startswith("--") and name != "--" and any(option.startswith(name) for option in options)


def _quoted(word: str) -> str:
    """Wildcards stay outside the quotes."""
    pieces = _WILDCARDS_OR_TEXT.findall(word)
    return "".join(marks.shown(wildcards) or shlex.quote(text) for wildcards, text in pieces) or "''"
