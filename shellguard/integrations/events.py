"""Reading an agent's hook event."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from zlib import crc32

from msgspec.structs import replace

from shellguard.integrations.agents import AGENTS, Phase
from shellguard.integrations.tools import READERS, MalformedEvent, text_at
from shellguard.request import FileEffect
from shellguard.sessions.agent_process import is_interactive_gemini
from shellguard.sessions.events import AfterCall, BeforeCall, Event, PersonSpoke, SessionStarted, ToolCall

_PHASES = {phase.value: phase for phase in Phase} | {
    name: subscription.phase
    for agent in AGENTS.values()
    if agent.hook
    for name, subscription in agent.hook.events.items()
}
_FOLDER = ("workdir", "dir_path", "cwd")  # a call's own, which may be relative to the event's
_DESCRIPTION = ("description", "i")
_IN_BACKGROUND = ("run_in_background", "is_background", "background", "async", "detach")
_ADDRESS = re.compile(r"https?://[^\s\"'?#]+")  # the rest may hold a token


class Payload(NamedTuple):
    agent: str  # whose hook was run
    sender: str  # the agent that ran it: Cursor and Copilot CLI load Claude Code's hooks too
    name: str
    phase: Phase
    fields: dict[str, Any]


def read_payload(agent: str, data: bytes) -> Payload:
    fields = _decode(data.decode("utf-8-sig", "replace"))
    if not isinstance(fields, dict):
        raise MalformedEvent("the event is not a JSON object")
    name = text_at(fields, "hook_event_name") or ""
    by_key = (phase for key, phase in AGENTS[agent].event.phases_by_key.items() if key in fields)
    phase = _PHASES.get(name) or next(by_key, Phase.BEFORE)
    return Payload(agent, _sender(agent, fields), name, phase, fields)


def _sender(agent: str, fields: dict[str, Any]) -> str:
    if agent != "claude-code":
        return agent
    if "cursor_version" in fields:
        return "cursor"
    return "copilot" if "timestamp" in fields and "permission_mode" not in fields else agent


def read_event(payload: Payload, home: str) -> Event | None:
    """None for a call that there is nothing to check or remember about."""
    fields, spec = payload.fields, AGENTS[payload.agent].event
    name = text_at(fields, AGENTS[payload.sender].event.session, spec.session)
    session = f"{payload.sender}:{name}" if name else ""
    if payload.phase in (Phase.PROMPT, Phase.START):
        kind = PersonSpoke if payload.phase is Phase.PROMPT else SessionStarted
        return kind(session, _working_folder(fields, "")[0])
    tool, arguments = _tool_and_arguments(payload)
    call = _call(payload, session, tool, arguments, home)
    if payload.phase is Phase.BEFORE:
        return BeforeCall(call) if call.line else None
    result = next((fields[key] for key in (spec.result, "tool_output", "tool_result") if key in fields), "")
    if call.line:
        return AfterCall(call, is_running=_is_running(tool, arguments, result))
    if not (tool in READERS or re.fullmatch(AGENTS[payload.sender].tools.outside, tool)):
        return None
    address = _ADDRESS.search(text_at(arguments, "url", "path", "prompt") or "")
    if tool in READERS and not address:
        return None
    return AfterCall(call, address[0] if address else tool, "\n".join(_texts(_decoded(result))))


def _tool_and_arguments(payload: Payload) -> tuple[str, dict[str, Any]]:
    """Cursor's shell events and the plugins of 0.2.0 name no tool, and have the command at the top."""
    fields, spec = payload.fields, AGENTS[payload.agent].event
    tool = text_at(fields, spec.tool) or "Shell"
    if spec.arguments not in fields:
        return tool, {"command": fields.get("command"), "workdir": fields.get("folder")}
    arguments = _decoded(fields[spec.arguments])
    return tool, arguments if isinstance(arguments, dict) else {"input": arguments}


def _call(payload: Payload, session: str, tool: str, arguments: dict[str, Any], home: str) -> ToolCall:
    action = READERS[tool](arguments) if tool in READERS else ""
    is_search = tool == "grep_search"  # its dir_path is what it searches
    own_folder = "" if is_search else _expanded(text_at(arguments, *_FOLDER) or "", home)
    cwd, is_certain = _working_folder(payload.fields, own_folder)
    effects: tuple[FileEffect, ...]
    if isinstance(action, str):
        line, effects = action, ()
    else:
        effects = tuple(
            replace(one, path=_expanded(one.path, home), source=one.source and _expanded(one.source, home))
            for one in action
        )
        line = " ".join([tool, *dict.fromkeys(effect.path for effect in effects)])
    call_id = text_at(payload.fields, "tool_use_id") or f"{crc32(line.encode(errors='replace')):x}"
    description = text_at(arguments, *_DESCRIPTION) or ""
    return ToolCall(session, call_id, tool, cwd, is_certain, line, effects, description)


def _is_running(tool: str, arguments: dict[str, Any], result: Any) -> bool:
    was_asked_for = any(map(arguments.get, _IN_BACKGROUND)) or arguments.get("mode") == "async"
    # Claude Code also moves a slow command there.
    was_moved = isinstance(result, dict) and bool(result.get("backgroundTaskId"))
    return tool in ("Monitor", "hub") or was_asked_for or was_moved


def _expanded(path: str, home: str) -> str:
    return home + path[1:] if path == "~" or path.startswith("~/") else path


def _working_folder(fields: dict[str, Any], own_folder: str) -> tuple[str, bool]:
    named, roots = text_at(fields, "cwd"), fields.get("workspace_roots")
    start = named or (str(roots[0]) if roots and isinstance(roots, list) else "")
    folder = os.path.normpath(os.path.join(start, own_folder))
    return (folder, bool(named)) if os.path.isabs(folder) else ("", False)


def has_prompt(payload: Payload, hook_pid: int) -> bool:
    """Whether the agent would show an ask to a person."""
    spec = AGENTS[payload.sender].event
    is_off = any(payload.fields.get(key) in values for key, values in spec.no_prompt_if.items())
    return spec.prompts and not is_off and (not spec.needs_terminal or is_interactive_gemini(hook_pid))


def _texts(result: Any) -> Iterator[str]:
    """Every string in a result, in order."""
    waiting = [result]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, (dict, list)):
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def _decoded(value: Any) -> Any:
    """Some agents send an object as a string of JSON."""
    inner = _decode(value) if isinstance(value, str) else None
    return inner if isinstance(inner, (dict, list, str)) else value


def _decode(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
