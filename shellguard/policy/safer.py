"""Fills a rule's safer command from the user's own line, so that it acts on the same target."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Effect
from shellguard.impact import Impact
from shellguard.impact.backups import free_backup_name
from shellguard.impact.git import advice
from shellguard.impact.git.command import GitCommand
from shellguard.policy.decision import Finding
from shellguard.policy.launching import Launch, launch_beside, same_launch
from shellguard.programs.conditions import fits
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Condition
from shellguard.workspace import paths

_PLACEHOLDER = re.compile(r"\{([a-z-]+?)(?:(?:-without)? ([^}]*))?\}")
_OWN_PROGRAM = ("{program", "{leading", "{command")
_WILDCARDS_OR_TEXT = re.compile(f"([{marks.WILDCARDS}]+)|([^{marks.WILDCARDS}]+)")
_is_cluster = re.compile(r"-[a-zA-Z]{2,}").fullmatch
_FORCING_SIGN = "+"  # of a git refspec
_LONGEST = 500

# No part of a refused line runs, so after one of these a safer command would meet another target.
_SWITCHES_TARGET = Condition(
    command=(
        "source|unset|kubectx|kubens|nvm",
        "git switch|checkout",
        "kubectl config use|use-context|set-context",
        "oc project|login",
        "docker|hcloud context use",
        "terraform workspace select|new",
        "pulumi stack select",
        "gcloud config set|configurations",
        "gcloud container clusters get-credentials",
        "aws eks update-kubeconfig",
        "az account set",
        "az aks get-credentials",
        "gh auth switch",
        "gh repo set-default",
        "conda activate",
    )
)


class _Refused(NamedTuple):
    impact: Impact
    position: int  # of the call in the plan
    effect: Effect | None

    @property
    def invocation(self) -> Invocation:
        return self.impact.calls[self.position].invocation


def safer_command(finding: Finding, impact: Impact, index: int) -> str | None:
    """None where it would be wrong: on another machine, or with a target or value that is not known."""
    rule, call, effect = finding.rule, finding.call, finding.effect
    if rule is None or not rule.safer or not fits(call.invocation, rule.safer_when):
        return None
    if (
        call.host != "here"
        or call.origin
        or call.is_plumbing
        or impact.order.follows(_SWITCHES_TARGET, index)
    ):
        return None
    steps = rule.safer.split(" && ")
    if ("{target}" in rule.safer or "{lost}" in rule.safer) and effect and marks.DESCEND in effect.word:
        steps = ["find {found}"]
    if steps[0].startswith(_OWN_PROGRAM):
        reads_pipe = call.stdin is not None and any(word.endswith("-") for word in call.invocation.argv)
        launch = None if reads_pipe else same_launch(impact.calls, index)
    else:
        # git under sudo would leave files in the repository that its owner cannot change.
        is_foreign_git = steps[0].startswith("git ") and call.invocation.program != "git"
        if is_foreign_git and impact.workspace.git_root(call.cwd) is None:
            return None
        launch = launch_beside(impact.calls, index, as_same_user=not is_foreign_git)
    if launch is None:
        return None
    refused = _Refused(impact, index, effect)
    commands = [_prefix(launch) + text for step in steps if (text := _filled(step, refused))]
    command = " && ".join([*_change_of_folder(launch.folder, impact.workspace.cwd), *commands])
    return None if marks.has_mark(command) or len(command) > _LONGEST else command


def in_general(template: str) -> str:
    """A rule's safer command for a reader, when there is no line to fill it from."""

    def describe(placeholder: re.Match[str]) -> str:
        name, options = placeholder.groups("")
        meaning = _PARTS[name].meaning if name in _PARTS else name.replace("-", " ")
        listed = ", ".join(options.split())
        return f"<{meaning}{' without' if '-without' in placeholder[0] else ''} {listed}".rstrip() + ">"

    return _PLACEHOLDER.sub(describe, template)


def _prefix(launch: Launch) -> str:
    variables = (f"{name}={_quoted(value)} " for name, value in launch.variables.items())
    return "".join([*variables, *(f"{_quoted(word)} " for word in launch.wrappers)])


def _change_of_folder(folder: str, line_folder: str) -> list[str]:
    folder = paths.normalise(folder)
    if folder == paths.normalise(line_folder):
        return []
    is_below = paths.is_within(folder, line_folder)
    return [f"cd {_quoted(os.path.relpath(folder, line_folder) if is_below else folder)}"]


def _filled(step: str, refused: _Refused) -> str | None:
    """None for a step that one of its placeholders finds needless."""
    named = (found.groups("") for found in _PLACEHOLDER.finditer(step) if found[1] in _PARTS)
    parts = {(name, options): _PARTS[name].words(refused, options.split()) for name, options in named}

    def fill(placeholder: re.Match[str]) -> str:
        space, name, options = placeholder.groups("")
        if name not in _PARTS:
            return placeholder[0]
        words = parts[name, options]
        return space + " ".join(map(_quoted, words)) if words else ""

    return None if None in parts.values() else re.sub(f"( ?){_PLACEHOLDER.pattern}", fill, step)


def _leading(refused: _Refused, _: list[str]) -> Sequence[str]:
    return refused.invocation.argv[: refused.invocation.leading]


def _trailing(refused: _Refused, dropped: list[str]) -> list[str]:
    invocation = refused.invocation
    return list(_without(replace(invocation, argv=invocation.argv[invocation.leading + 1 :]), dropped))


def _options(refused: _Refused, names: list[str]) -> list[str]:
    given = refused.invocation.options
    return [word for name in names for value in given.get(name, ()) for word in (name, value) if word]


def _target(refused: _Refused, _: list[str]) -> Sequence[str]:
    words = [refused.effect.word] if refused.effect else refused.invocation.operands[:1]
    return [f"./{word}" if word.startswith("-") else word for word in words]


def _lost(refused: _Refused, _: list[str], renamed: Callable[[str], str] = str) -> list[str]:
    """The one file or folder that the effect destroys, unless the line has moved it there."""
    impact, position, effect = refused
    harms = impact.facts(position, effect).harms if effect else []
    found = [harm.destruction for harm in harms if harm.location.target.is_on_disk]
    pieces = list({piece for one in found for piece in one.destroyed + one.updated})
    if len(pieces) != 1 or len(found) != len(harms) or pieces[0].place != pieces[0].origin:
        return [marks.UNKNOWN]
    path, folder = renamed(pieces[0].origin), impact.disk.resolved(impact.calls[position].cwd)
    word = os.path.relpath(path, folder) if paths.is_within(path, folder) else path
    return [f"./{word}" if word.startswith("-") else word]


def _found(refused: _Refused, _: list[str]) -> list[str]:
    """No word can stand for what a `find` selects, so the safer command only lists it."""
    folder, _descent, below = (refused.effect.word if refused.effect else "").partition(marks.DESCEND)
    name = marks.shown(os.path.basename(below))
    return [os.path.normpath(folder), *(["-name", name] if name.strip("*") else [])]


def _command(refused: _Refused, dropped: list[str]) -> list[str]:
    """The whole command without these options, in a form that more options can follow."""
    words = list(_without(refused.invocation, dropped))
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


class _Part(NamedTuple):
    meaning: str
    # It also gets the options that the placeholder names.
    words: Callable[[_Refused, list[str]], Sequence[str] | None]


def _from_git(meaning: str, find: Callable[[GitCommand], advice.Words]) -> _Part:
    return _Part(meaning, lambda refused, _: advice.words(find, refused.impact, refused.position))


_PARTS = {
    "program": _Part("the program", lambda refused, _: refused.invocation.argv[:1]),
    "leading": _Part("the program and its own options", _leading),
    "trailing": _Part("the words after the subcommand", _trailing),
    "options": _Part("your value for", _options),
    "operands": _Part("its operands", lambda refused, _: refused.invocation.operands),
    "arguments": _Part("its arguments", lambda refused, _: refused.invocation.argv[1:]),
    "target": _Part("the path", _target),
    "lost": _Part("what would be lost", _lost),
    "backup": _Part("a free name beside it", partial(_lost, renamed=free_backup_name)),
    "found": _Part("the folder and the name pattern", _found),
    "command": _Part("the same command", _command),
    "git-stash-named": _from_git("the files that would be lost", advice.stash_named),
    "git-stash-all": _from_git("if there are edits", advice.stash_all),
    "git-keeping-tag": _from_git("a tag for any commits that would be lost", advice.keeping_tag),
    "git-lease": _from_git("a lease, where only your own commits would go", advice.lease),
    "git-worktree": _from_git("the work tree", advice.worktree),
}
