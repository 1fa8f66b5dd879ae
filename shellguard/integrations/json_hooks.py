"""Merging our entries into an agent's JSON settings, keeping all else as it is written."""

import json
from collections.abc import Callable
from typing import Any

from shellguard.errors import UserError
from shellguard.integrations import json_text
from shellguard.integrations.agents import COMMAND, JsonHook, Phase, Subscription
from shellguard.languages.agent_settings import HOOK_MARK, without_comments


def parse(text: str | None, allows_comments: bool = False) -> dict[str, Any]:
    try:
        source = (text or "").encode().decode("utf-8-sig")
        source = without_comments(source) if allows_comments else source
        document = json.loads(source) if source.strip() else {}
    except UnicodeError as error:
        raise UserError("is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"is not valid JSON ({error})") from error
    if not isinstance(document, dict):
        raise UserError("does not hold a JSON object")
    return document


def with_hook(text: str | None, hook: JsonHook, command_for: Callable[[Phase], str]) -> str:
    text = text or ""
    document = parse(text, hook.allows_comments)
    if not without_comments(text).strip():
        text += "\n{}\n" if text.strip("\ufeff") and not text.endswith("\n") else "{}\n"
    for key, value in {**hook.header, "hooks": {}}.items():
        if key not in document:
            text = json_text.add(text, (), key, value)
    for event, subscription in hook.events.items():
        item, items = _item(hook, subscription, command_for(subscription.phase)), _items(document, event)
        if event not in document.get("hooks", {}):
            text = json_text.add(text, ("hooks",), event, [item])
        elif not (item in items and len(_ours(items)) == 1):
            text = json_text.add(_without_ours(text, event, items), ("hooks", event), None, item)
    return text


def without_hook(text: str | None, hook: JsonHook) -> str | None:
    document = parse(text, hook.allows_comments)
    if text is None or not any(_ours(_items(document, event)) for event in hook.events):
        return text
    for event in hook.events:
        if _ours(items := _items(document, event)):
            text = _without_ours(text, event, items)
            if not _items(parse(text, hook.allows_comments), event):
                text = json_text.remove(text, ("hooks", event))
    # A file with a header is for hooks alone, and needs the key.
    if not (hook.header or parse(text, hook.allows_comments)["hooks"]):
        text = json_text.remove(text, ("hooks",))
    return text


def installed_command(text: str | None, hook: JsonHook) -> str | None:
    """The one that checks shell commands."""
    document = parse(text, hook.allows_comments)
    key = next(key for key, value in hook.entry.items() if value == COMMAND)
    items = _items(document, next(iter(hook.events)))
    entries = [entry for item in items for entry in _entries(item) if isinstance(entry, dict)]
    return next((str(entry[key]) for entry in entries if HOOK_MARK.search(str(entry.get(key)))), None)


def positions(text: str | None, event: str) -> list[tuple[int, int]]:
    """The index of each entry of ours: of its group, and within that."""
    items = _items(parse(text), event)
    return [(group, index) for group, item in enumerate(items) for index in _our_indexes(item)]


def _item(hook: JsonHook, subscription: Subscription, command: str) -> dict[str, Any]:
    entry = {key: command if value == COMMAND else value for key, value in hook.entry.items()}
    entry |= subscription.options
    matcher = {"matcher": subscription.matcher} if subscription.matcher else {}
    return {**matcher, "hooks": [entry]} if hook.is_grouped else {**matcher, **entry}


def _entries(item: Any) -> list[Any]:
    """An item is an entry or a group of them, to which the user may have added their own."""
    group = item.get("hooks") if isinstance(item, dict) else None
    return group if group and isinstance(group, list) else [item]


def _our_indexes(item: Any) -> list[int]:
    return [index for index, entry in enumerate(_entries(item)) if HOOK_MARK.search(json.dumps(entry))]


def _items(document: dict[str, Any], event: str) -> list[Any]:
    hooks = document.get("hooks", {})
    if not isinstance(hooks, dict):
        raise UserError("has a `hooks` that is not an object")
    items = hooks.get(event, [])
    if not isinstance(items, list):
        raise UserError(f"has a `hooks.{event}` that is not a list")
    return items


def _ours(items: list[Any]) -> list[json_text.Path]:
    paths: list[json_text.Path] = []
    for group, item in enumerate(items):
        ours = _our_indexes(item)
        paths += [(group,)] if len(ours) == len(_entries(item)) else [(group, "hooks", one) for one in ours]
    return paths


def _without_ours(text: str, event: str, items: list[Any]) -> str:
    for path in reversed(_ours(items)):
        text = json_text.remove(text, ("hooks", event, *path))
    return text
