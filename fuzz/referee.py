"""Runs lines in a real shell over recording stubs, and holds what ran against what the checker found."""

import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from fuzz import sandbox
from fuzz.grammar import FILES, FOLDERS, REAL_PROGRAMS, STUBS
from shellguard import marks
from shellguard.analysis import analyse
from shellguard.analysis.calls import Call
from shellguard.config import Settings
from shellguard.request import LiveValues, Request
from shellguard.workspace import Workspace

_WORD_END, _CALL_END, _LINE_END = "\x1f", "\x1e", "\x1d"
# Descriptor 9 is the record, and 8 holds the turns that are left to `again`.
_STUB = '#!/bin/sh\nIFS="\x1f"\nset -- "$PWD" {name} "$@"\nprintf "%s\x1f\x1e" "$*" >&9\n{action}\n'
_STUB_ACTIONS = {"q": "echo 'b a:'", "no": "exit 1", "again": "read turn <&8"}
_SETUP = {"bash": "", "zsh": "setopt no_nomatch\n"}  # or a wildcard with no match ends the line
# $z is left out, so that it stands for a variable that the checker cannot see.
_UNSET = LiveValues(variables=dict.fromkeys("xyvcdrwmn"))

_MARKED = re.compile(f"(?:{marks.BRACKET}.[^]]*]|/{marks.DESCEND}(?=/)|[\ufdd0-\ufdef])+")


class Match(StrEnum):
    """How a command that ran was foreseen, from best to worst."""

    EXACT = "exactly"
    WILDCARD = "by a wildcard"
    UNKNOWN_WORD = "by an unknown word or folder"
    UNKNOWN_CODE = "by an unknown command"
    UNREAD = "by an unread line"
    MISSED = "not at all"


class Ran(NamedTuple):
    cwd: str
    argv: tuple[str, ...]


class Referee:
    def __init__(self, root: Path) -> None:
        self._root, self.folder = root, root / "work"
        self._environment = {"PATH": f"{root}/bin", "HOME": f"{root}/home", "LC_ALL": "C.UTF-8"}
        self._programs = Settings().catalogue.programs

    def compare(self, lines: list[str], shell: str) -> list[list[tuple[Ran, Match]]]:
        """For each line, the stubs that it ran."""
        compared = []
        for line, commands in zip(lines, self.run(lines, shell), strict=True):
            calls = self.found(line, shell)
            compared.append([(ran, match(ran, calls)) for ran in commands])
        return compared

    def run(self, lines: list[str], shell: str) -> list[list[Ran]]:
        """One shell runs them all, each in a subshell. The substitution waits for what a line left behind."""
        root = shlex.quote(str(self._root))
        emptied = "; ".join(f": >{Path(folder, 'note')}" for folder in FOLDERS)
        streams = f"exec 9>&1 8<{root}/turns >{root}/output 2>&1"
        script = _SETUP[shell] + "".join(
            f'RAN=$({streams}; eval {shlex.quote(line)})\nprintf "%s{_LINE_END}" "$RAN"; {emptied}\n'
            for line in lines
        )
        (self._root / "script").write_text(script)
        finished = sandbox.run(f'eval "$(<{root}/script)"', shell, self.folder, self._environment)
        *records, rest = finished.output.split(_LINE_END)
        if len(records) != len(lines):
            raise RuntimeError(f"{shell} did not get past {lines[len(records)]!r}: {rest}")
        return [list(_commands(record)) for record in records]

    def found(self, line: str, shell: str) -> list[Call] | None:
        """None: the checker could not read the line in full, and so would ask."""
        request = Request(
            line, str(self.folder), self._environment, dialect=shell, live=_UNSET, arguments=(shell,)
        )
        workspace = Workspace(request.cwd, request.environment)
        plan = analyse(request, self._programs, workspace)
        return None if plan.problem else plan.calls


@contextmanager
def referee() -> Iterator[Referee]:
    with sandbox.scratch() as root:
        for folder in ("bin", "home", *(f"work/{folder}" for folder in FOLDERS)):
            (root / folder).mkdir()
        for folder in FOLDERS:
            for name in FILES:
                (root / "work" / folder / name).write_text("" if name == "note" else "a b\n")
        (root / "turns").write_text("\n\n")
        for name in STUBS:
            (root / "bin" / name).write_text(_STUB.format(name=name, action=_STUB_ACTIONS.get(name, "")))
            (root / "bin" / name).chmod(0o755)
        for name in REAL_PROGRAMS:
            (root / "bin" / name).symlink_to(shutil.which(name) or name)
        sandbox.hand_over(root)
        yield Referee(root)


def _commands(record: str) -> Iterator[Ran]:
    for command in record.split(_CALL_END)[:-1]:
        cwd, *argv, _ = command.split(_WORD_END)
        yield Ran(cwd, tuple(argv))


def match(ran: Ran, calls: list[Call] | None) -> Match:
    if calls is None:
        return Match.UNREAD
    if any(call.cwd == ran.cwd and call.invocation.argv == ran.argv for call in calls):
        return Match.EXACT
    return min((_covering(call, ran) for call in calls), key=list(Match).index, default=Match.MISSED)


def _covering(call: Call, ran: Ran) -> Match:
    argv = call.invocation.argv
    if "unknown-program" in call.signs:
        return Match.UNKNOWN_CODE
    covers = argv[0] == ran.argv[0] and _covers([call.cwd], [ran.cwd]) and _covers(argv[1:], ran.argv[1:])
    if not covers:
        return Match.MISSED
    return Match.UNKNOWN_WORD if marks.has_opaque(call.cwd + "".join(argv)) else Match.WILDCARD


def _covers(found: Sequence[str], real: Sequence[str]) -> bool:
    """A word with something unknown in it stands for any words, and a wildcard for any text."""
    pattern = ""
    for word in found:
        if marks.has_opaque(word):  # if it turns out empty, what follows joins the word before it
            pattern = pattern.removesuffix(_WORD_END).removesuffix(".*") + ".*"
        else:
            spelled = ".*".join(map(re.escape, _MARKED.split(word))) + _WORD_END
            # A wildcard that finds nothing is dropped by `find`, and under nullglob.
            pattern += f"(?:{spelled})?" if marks.has_wildcard(word) else spelled
    return bool(re.fullmatch(pattern, "".join(word + _WORD_END for word in real), re.DOTALL))
