"""Merging our entry into an agent's JSON settings, keeping all else and the file's layout."""

import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

from shellguard.errors import UserError
from shellguard.integrations.agents import COMMAND, JsonHook
from shellguard.integrations.events import value_at

_BOM = "\ufeff"
# The same in every installation, so that an entry is still ours after shellguard has moved.
_CLIENT = re.compile(r"shellguard/(shipped/)?shell/agent\.bash")


def parse(text: str | None) -> dict[str, Any]:
    try:
        source = (text or "").encode().decode("utf-8-sig")
        document = json.loads(source) if source.strip() else {}
    except UnicodeError as error:
        raise UserError("is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"is not plain JSON ({error})") from error
    if not isinstance(document, dict):
        raise UserError("does not hold a JSON object")
    return document


def with_hook(text: str | None, hook: JsonHook, command: Sequence[str]) -> str | None:
    document = parse(text)
    entry = {key: shlex.join(command) if value == COMMAND else value for key, value in hook.entry.items()}
    item = {"matcher": hook.matcher, "hooks": [entry]} if hook.matcher else entry
    items = _items(document, hook)
    others = _without_ours(items)
    if item in items and others == [other for other in items if other != item]:
        return text
    for key, value in hook.header.items():
        document.setdefault(key, value)
    document.setdefault("hooks", {})[hook.event] = [*others, item]
    return _written_like(text or "", document)


def without_hook(text: str | None, hook: JsonHook) -> str | None:
    document = parse(text)
    items = _items(document, hook)
    others = _without_ours(items)
    if others == items:
        return text
    document["hooks"][hook.event] = others
    if not others:
        del document["hooks"][hook.event]
    if not document["hooks"] and not hook.header:  # a file with a header is there for hooks alone
        del document["hooks"]
    return _written_like(text or "", document)


def installed_command(text: str | None, hook: JsonHook) -> str | None:
    """Raises UserError if the same file keeps the agent from running it."""
    document = parse(text)
    if hook.off_switch and value_at(document, hook.off_switch[0]) is hook.off_switch[1]:
        raise UserError(f"switches all hooks off with `{hook.off_switch[0]}`")
    key = next(key for key, value in hook.entry.items() if value == COMMAND)
    items = [item for item in _items(document, hook) if isinstance(item, dict)]
    entries = [entry for item in items for entry in _group(item) or [item] if isinstance(entry, dict)]
    return next((str(entry[key]) for entry in entries if _CLIENT.search(str(entry.get(key)))), None)


def _group(item: Any) -> list[Any]:
    """The entries of an item that is a group."""
    entries = item.get("hooks") if isinstance(item, dict) else None
    return entries if isinstance(entries, list) else []


def _items(document: dict[str, Any], hook: JsonHook) -> list[Any]:
    hooks = document.get("hooks", {})
    if not isinstance(hooks, dict):
        raise UserError("has a `hooks` that is not an object")
    items = hooks.get(hook.event, [])
    if not isinstance(items, list):
        raise UserError(f"has a `hooks.{hook.event}` that is not a list")
    return items


def _without_ours(items: list[Any]) -> list[Any]:
    """An item is an entry or a group of them, to which the user may have added their own."""
    kept = []
    for item in items:
        if group := _group(item):
            if entries := _without_ours(group):
                kept.append(item | {"hooks": entries})
        elif not _CLIENT.search(json.dumps(item)):
            kept.append(item)
    return kept


def _written_like(original: str, document: dict[str, Any]) -> str:
    indent = re.search(r'^([ \t]+)"', original, re.MULTILINE)
    text = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    text = text.encode(errors="backslashreplace").decode()  # half a surrogate pair stays an escape
    text = text.replace("\n", "\r\n") if "\r\n" in original else text
    return _BOM + text if original.startswith(_BOM) else text
