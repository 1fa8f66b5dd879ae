"""Merging our entries into an agent's JSON settings, keeping all else as it is written."""

import json
from collections.abc import Callable
from typing import Any

from shellguard.errors import UserError
from shellguard.integrations import json_text
from shellguard.integrations.agents import COMMAND, JsonHook, Moment, Subscription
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


def with_hook(text: str | None, hook: JsonHook, command_for: Callable[[Moment], str]) -> str:
    text = text or ""
    document = parse(text, hook.allows_comments)
    if not without_comments(text).strip():
        text += "\n{}\n" if text.strip("\ufeff") and not text.endswith("\n") else "{}\n"
    for key, value in {**hook.header, "hooks": {}}.items():
        if key not in document:
            text = json_text.add(text, (), key, value)
    for event, subscription in hook.events.items():
        item, items = _item(hook, subscription, command_for(subscription.moment)), _items(document, event)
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
    if not (
        parse(text, hook.allows_comments)["hooks"] or hook.header
    ):  # a header: the file is for hooks alone
        text = json_text.remove(text, ("hooks",))
    return text


def installed_command(text: str | None, hook: JsonHook) -> str | None:
    """The one that checks shell commands."""
    document = parse(text, hook.allows_comments)
    key = next(key for key, value in hook.entry.items() if value == COMMAND)
    items = [item for item in _items(document, next(iter(hook.events))) if isinstance(item, dict)]
    entries = [entry for item in items for entry in _group(item) or [item] if isinstance(entry, dict)]
    return next((str(entry[key]) for entry in entries if HOOK_MARK.search(str(entry.get(key)))), None)


def positions(text: str | None, event: str) -> list[tuple[int, int]]:
    """The index of each entry of ours: of its group, and within that."""
    groups = enumerate(map(_group, _items(parse(text), event)))
    return [
        (index, place)
        for index, group in groups
        for place, entry in enumerate(group)
        if HOOK_MARK.search(json.dumps(entry))
    ]


def _item(hook: JsonHook, subscription: Subscription, command: str) -> dict[str, Any]:
    entry = {key: command if value == COMMAND else value for key, value in hook.entry.items()}
    entry |= subscription.options
    matcher = {"matcher": subscription.matcher} if subscription.matcher else {}
    return {**matcher, "hooks": [entry]} if hook.is_grouped else {**matcher, **entry}


def _group(item: Any) -> list[Any]:
    """The entries of an item that is a group."""
    entries = item.get("hooks") if isinstance(item, dict) else None
    return entries if isinstance(entries, list) else []


def _items(document: dict[str, Any], event: str) -> list[Any]:
    hooks = document.get("hooks", {})
    if not isinstance(hooks, dict):
        raise UserError("has a `hooks` that is not an object")
    items = hooks.get(event, [])
    if not isinstance(items, list):
        raise UserError(f"has a `hooks.{event}` that is not a list")
    return items


def _ours(items: list[Any]) -> list[json_text.Path]:
    """An item is an entry or a group of them, to which the user may have added their own."""
    paths: list[json_text.Path] = []
    for index, item in enumerate(items):
        entries = _group(item) or [item]
        ours = [place for place, entry in enumerate(entries) if HOOK_MARK.search(json.dumps(entry))]
        paths += [(index,)] if len(ours) == len(entries) else [(index, "hooks", place) for place in ours]
    return paths


def _without_ours(text: str, event: str, items: list[Any]) -> str:
    for path in reversed(_ours(items)):
        text = json_text.remove(text, ("hooks", event, *path))
    return text
