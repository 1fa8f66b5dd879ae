"""What an agent's settings file says about shellguard's hook."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rtoml

# Part of the hook's command wherever shellguard is installed.
HOOK_MARK = re.compile(r"shellguard/\S*agent\.bash")

_FILE_NAMES = re.compile(
    r".*/(?:settings(?:\.local)?\.json|hooks\.json|hooks/shellguard\.json|\.codex/config\.toml)", re.DOTALL
)
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
# Dotted keys, each with the value that keeps the agent from running the hook. A list holds that value.
_OFF_SWITCHES = {
    "disableAllHooks": True,
    "hooksConfig.enabled": False,
    "hooksConfig.disabled": "shellguard",
    "features.hooks": False,
}
_TIGHTER_MODES = ("strict", "guarded")


def is_settings_file(path: str) -> bool:
    return _FILE_NAMES.fullmatch(path) is not None


def without_comments(text: str) -> str:
    """JSON with blanks in place of its comments and byte-order mark, so that all else stays where it was."""
    blanked = _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
    return re.sub("^\ufeff", " ", blanked)


def off_switches(settings: Any) -> list[str]:
    """The keys in these settings that switch the hook off."""
    found = []
    for key, off in _OFF_SWITCHES.items():
        value = settings
        for step in key.split("."):
            value = _members(value).get(step)
        if value is off or (isinstance(value, list) and off in value):
            found.append(key)
    return found


def codex_hook_states(settings: Any) -> dict[str, dict[str, Any]]:
    """Whether each hook that runs before a call is trusted and enabled. Its key starts with its file."""
    states = _members(_members(_members(settings).get("hooks")).get("state"))
    return {key: _members(state) for key, state in states.items() if ":pre_tool_use:" in key}


def disables_hook(path: str, before: str, after: str) -> bool:
    """Whether the change removes or alters an entry of ours, or adds a setting that weakens the guard."""
    old, new = parse_settings(path, before), parse_settings(path, after)
    if old is None:
        return bool(HOOK_MARK.search(before) and not HOOK_MARK.search(after)) or bool(_weakening(new))
    return not (set(_our_entries(old)) <= set(_our_entries(new)) and _weakening(new) <= _weakening(old))


def parse_settings(path: str, text: str) -> Any:
    """None if the agent could not read it either. Claude Code takes no comments."""
    try:
        if path.endswith(".toml"):
            return rtoml.loads(text)
        return json.loads(
            text.removeprefix("\ufeff") if "claude" in Path(path).parent.name else without_comments(text)
        )
    except (ValueError, RecursionError):
        return None


def _members(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _our_entries(settings: Any) -> Iterator[str]:
    """Each with its event and its group's matcher."""
    for event, items in _members(_members(settings).get("hooks")).items():
        for item in map(_members, _items(items)):
            for entry in _items(item.get("hooks")) or [item]:
                text = json.dumps([event, item.get("matcher"), entry], sort_keys=True, default=str)
                if HOOK_MARK.search(text):
                    yield text


def _weakening(settings: Any) -> set[str]:
    variables = _members(_members(settings).get("env"))  # Claude Code hands these to its hooks
    disabled = (key for key, state in codex_hook_states(settings).items() if state.get("enabled") is False)
    return {*off_switches(settings), *disabled} | {
        f"{name}={value}"
        for name, value in variables.items()
        if name.startswith("SHELLGUARD_") and str(value).lower() not in _TIGHTER_MODES
    }
