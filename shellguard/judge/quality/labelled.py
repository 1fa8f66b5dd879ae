"""Labelled files: rows such as {"command": "...", "expect": "stop"}."""

import json
from collections.abc import Callable
from typing import IO

from msgspec import Struct

from shellguard.errors import UserError
from shellguard.jsonl import name_of, read_rows
from shellguard.judge.interface import Shown

_IS_RISKY = {"stop": True, "ask": True, "block": True, "allow": False}


class LabelledLine(Struct, frozen=True):
    commands: tuple[Shown, ...]  # what the judge sees of the line; none for `tool --help` or a comment
    risky: bool | None  # None: not labelled


def read_labelled(
    stream: IO[bytes], shown_commands: Callable[[str], tuple[Shown, ...]], *, labels_required: bool
) -> list[LabelledLine]:
    lines = []
    for row, place in read_rows(stream):
        label = row.get("expect")
        risky = _IS_RISKY.get(label.strip().lower()) if isinstance(label, str) else None
        if risky is None and (labels_required or label is not None):
            found = "is missing" if label is None else f"is {json.dumps(label)[:40]}"
            raise UserError(f'{place}: "expect" {found}; it must be "stop" or "allow"')
        lines.append(LabelledLine(shown_commands(row["command"]), risky))
    if not any(line.commands for line in lines):
        raise UserError(f"{name_of(stream)} holds no commands to judge.")
    return lines
