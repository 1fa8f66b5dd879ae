"""Reads the shell commands in the transcripts of Claude Code and Codex, and in `check --jsonl` files."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from shellguard.request import Caller
from shellguard.scan.entry import Entry
from shellguard.scan.histories import Rows

_CLAUDE_TOOLS = ("Bash", "Monitor")
_CODEX_TOOLS = ("exec_command", "shell_command", "shell", "container.exec")
_CODEX_CONTEXTS = ("session_meta", "turn_context")
# Most of a transcript's bytes are in other rows, which need not be decoded.
_is_worth_decoding = re.compile(rb'"(?:command|function_call|session_meta|turn_context)"').search
_is_shell = re.compile(r"(?:.*/)?(?:ba|z)?sh -l?c").fullmatch


def transcript_entries(rows: Rows) -> Iterator[Entry]:
    """A row of another shape is passed over: the formats change, and the last row may be half written."""
    cwd = ""
    for number, data in rows:
        with suppress(ValueError, RecursionError):
            row = _object(msgspec.json.decode(data)) if _is_worth_decoding(data) else {}
            if row.get("type") in _CODEX_CONTEXTS:
                cwd = _text(_object(row.get("payload")), "cwd") or cwd
            for call_id, arguments in _calls(row):
                folder = os.path.join(
                    _text(row, "cwd") or cwd, _text(arguments, "workdir", "working_directory")
                )
                yield Entry(number, _command(arguments), Caller.AGENT, folder, call_id=call_id)


def _calls(row: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The id and the arguments of each call of a shell tool."""
    blocks = _object(row.get("message")).get("content")
    for block in map(_object, blocks if isinstance(blocks, list) else ()):
        if block.get("type") == "tool_use" and block.get("name") in _CLAUDE_TOOLS:
            yield _text(block, "id"), _object(block.get("input"))
    item = _object(row.get("payload", row))  # early versions of Codex wrote items bare
    if item.get("type") == "function_call" and item.get("name") in _CODEX_TOOLS:
        yield _text(item, "call_id"), _object(msgspec.json.decode(_text(item, "arguments")))
    elif item.get("type") == "local_shell_call":
        yield _text(item, "call_id"), _object(item.get("action"))
    elif "command" in row:
        yield "", row


def _command(arguments: dict[str, Any]) -> str:
    if not isinstance(words := arguments.get("command"), list):
        return _text(arguments, "command", "cmd")
    words = list(map(str, words))
    return str(words[2]) if len(words) == 3 and _is_shell(" ".join(words[:2])) else shlex.join(words)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(fields: dict[str, Any], *keys: str) -> str:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")
