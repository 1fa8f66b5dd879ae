"""The files that an agent's patch touches: the `apply_patch` format, and omp's line-anchored one."""

import re
from itertools import pairwise

from shellguard.programs.schema import Action
from shellguard.request import FileEffect, Replacement

_FILE_HEADER = re.compile(r"^[ \t]*\*\*\* (Add|Delete|Update) File: (.+)\n?", re.MULTILINE)
_MOVE = re.compile(r"[ \t]*\*\*\* Move to: (.+)\n?")
_HUNK_START = re.compile(r"^@@.*\n?", re.MULTILINE)
_ANCHORED_HEADER = re.compile(r"^\[(.+)#\w{4}\][ \t\r]*$", re.MULTILINE)
_ANCHORED_STEP = re.compile(r"^(?:(REM)|MV (.+?))[ \t\r]*$", re.MULTILINE)


def patch_effects(patch: str) -> list[FileEffect]:
    """Empty if the text is in neither format. Paths are as the patch spells them."""
    effects = []
    for header, body in _sections(_FILE_HEADER, patch):
        effects += _file_effects(header[1], header[2].strip(), body)
    for header, body in _sections(_ANCHORED_HEADER, patch):
        effects += _anchored_effects(header[1], body)
    return effects


def _sections(header: re.Pattern[str], patch: str) -> list[tuple[re.Match[str], str]]:
    found = [*header.finditer(patch), None]
    return [(this, patch[this.end() : after and after.start()]) for this, after in pairwise(found) if this]


def _file_effects(operation: str, path: str, body: str) -> list[FileEffect]:
    if operation == "Delete":
        return [FileEffect(Action.DELETE, path)]
    if operation == "Add":  # it replaces a file that is there
        return [FileEffect(Action.WRITE, path, content=_side(body, "+"))]
    hunks = filter(None, _HUNK_START.split(body))
    replacements = tuple(Replacement(_side(hunk, "-"), _side(hunk, "+")) for hunk in hunks)
    edit = FileEffect(Action.EDIT, path, replacements=replacements)
    move = _MOVE.match(body)
    return [edit, FileEffect(Action.MOVE, move[1].strip(), source=path)] if move else [edit]


def _side(hunk: str, sign: str) -> str:
    """The hunk's text before (-) or after (+) the change."""
    rows = hunk.splitlines()
    return "".join(f"{row[1:]}\n" for row in rows if row[:1] in (sign, " ", ""))


def _anchored_effects(path: str, body: str) -> list[FileEffect]:
    effects = [FileEffect(Action.EDIT, path)]
    for removal, destination in _ANCHORED_STEP.findall(body):
        if removal:
            return [FileEffect(Action.DELETE, path)]
        effects.append(FileEffect(Action.MOVE, destination.strip("\"'"), source=path))
    return effects
