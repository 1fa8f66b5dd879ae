"""Putting the hook into a shell's start-up files, between marker lines, and taking it out."""

import re
from collections.abc import Mapping
from pathlib import Path

from shellguard.errors import UserError
from shellguard.integrations.changes import Change, read_text
from shellguard.integrations.hook_lines import StartupEdit, startup_edits

# Which profile gets the hook depends on which exist, so an earlier install may have chosen another.
_OTHER_FILES = {"bash": (".bash_profile", ".bash_login", ".profile"), "zsh": ()}
_MUST_STAY_FIRST = re.compile(r"\ufeff?(?:#!.*\n)?")


def plan(shell: str, environment: Mapping[str, str], *, wanted: bool) -> list[Change]:
    """One change for each start-up file, which may leave it as it is."""
    edits = startup_edits(shell, environment)
    paths = [edit.path for edit in edits] + [edits[0].path.with_name(name) for name in _OTHER_FILES[shell]]
    return [
        change(path, shell, [edit for edit in edits if wanted and edit.path.resolve() == real])
        for real, path in {path.resolve(): path for path in paths}.items()
    ]


def change(path: Path, shell: str, edits: list[StartupEdit]) -> Change:
    """Puts these blocks in place of those that the file has."""
    before = read_text(path)
    after = before and _without_blocks(before, shell, path)
    for edit in edits:
        after = _with_block(after or "", shell, edit)
    return Change(path, before, after)


def _markers(shell: str) -> tuple[str, str]:
    return f"# >>> shellguard {shell} >>>", f"# <<< shellguard {shell} <<<"


def _with_block(text: str, shell: str, edit: StartupEdit) -> str:
    opening, closing = _markers(shell)
    block = f"{opening}\n{edit.lines}{closing}\n"
    if edit.position == "top":
        return _MUST_STAY_FIRST.sub(lambda first: first[0] + block, text, count=1)
    return text + ("\n" if text and not text.endswith("\n") else "") + block


def _without_blocks(text: str, shell: str, path: Path) -> str:
    opening, closing = _markers(shell)
    text = re.sub(rf"{opening}(?:(?!{opening}).)*?{closing}[ \t\r]*\n?", "", text, flags=re.DOTALL)
    if opening in text or closing in text:
        raise UserError(
            f"{path} has only one of the lines `{opening}` and `{closing}`. Remove it, or add the other."
        )
    return text
