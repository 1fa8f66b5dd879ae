"""Settings that keep an agent from running a hook that is installed. They need not be in the hook's file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from shellguard.integrations import json_hooks
from shellguard.integrations.agents import AGENTS
from shellguard.integrations.changes import read_text
from shellguard.integrations.targets import settings_path
from shellguard.languages.agent_settings import codex_hook_states, off_switches, parse_settings


def switches_off(
    agent: str, environment: Mapping[str, str], project: str | None
) -> Iterator[tuple[Path, str]]:
    """Each file and key that switches the hook off."""
    for root in dict.fromkeys((None, project)):
        hook_file = settings_path(agent, environment, root)
        for path in (hook_file, *(hook_file.parent / name for name in AGENTS[agent].other_settings)):
            yield from ((path, key) for key in off_switches(_settings(path)))


def awaits_codexs_trust(environment: Mapping[str, str], root: str | None) -> bool:
    """False before Codex's first start. A hook that has changed since it was trusted is not noticed."""
    config = settings_path("codex", environment, None).with_name("config.toml")
    path = settings_path("codex", environment, root)
    states = codex_hook_states(_settings(config))
    found = [
        states.get(f"{path}:pre_tool_use:{group}:{entry}", {})
        for group, entry in json_hooks.positions(read_text(path), "PreToolUse")
    ]
    return config.exists() and not any("trusted_hash" in one and one.get("enabled", True) for one in found)


def _settings(path: Path) -> Any:
    return parse_settings(str(path), read_text(path) or "")
