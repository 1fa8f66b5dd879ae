"""Events and replies as each agent spells them."""

import json

from shellguard.integrations.events import read_event, read_payload

SHELL_TOOLS = {
    "claude-code": "Bash",
    "codex": "Bash",
    "gemini": "run_shell_command",
    "copilot": "bash",
    "opencode": "bash",
    "omp": "bash",
}
_BEFORE = {"claude-code": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool", "cursor": "preToolUse"}
_AFTER = {
    "claude-code": "PostToolUse",
    "codex": "PostToolUse",
    "gemini": "AfterTool",
    "cursor": "postToolUse",
}


def before(agent, tool, arguments, cwd="/app"):
    if agent == "copilot":
        return {"sessionId": "s", "cwd": cwd, "toolName": tool, "toolArgs": json.dumps(arguments)}
    return {
        "hook_event_name": _BEFORE.get(agent, "before"),
        "conversation_id" if agent == "cursor" else "session_id": "s",
        "cwd": cwd,
        "tool_name": tool,
        "tool_input": arguments,
    }


def after(agent, tool, arguments, result):
    if agent == "copilot":
        return before(agent, tool, arguments) | {"toolResult": {"textResultForLlm": result}}
    blocks = [{"text": result}]
    output = {"tool_output": json.dumps(blocks)} if agent == "cursor" else {"tool_response": blocks}
    return before(agent, tool, arguments) | {"hook_event_name": _AFTER.get(agent, "after")} | output


def event(agent, line, cwd):
    if agent == "cursor":
        return {
            "hook_event_name": "beforeShellExecution",
            "conversation_id": "s",
            "command": line,
            "cwd": cwd,
        }
    return before(agent, SHELL_TOOLS[agent], {"command": line}, cwd)


def read(agent, fields):
    return read_event(read_payload(agent, json.dumps(fields).encode()), "/home/me")


def answer(agent, decision, reason):
    permission = {"permissionDecision": decision, "permissionDecisionReason": reason}
    if agent in ("claude-code", "codex"):
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **permission}}
    if agent == "cursor":
        return {"permission": decision, "user_message": reason, "agent_message": reason}
    return permission if agent == "copilot" else {"decision": decision, "reason": reason}


NO_OPINION = {
    "claude-code": "",
    "codex": "",
    "gemini": "{}",
    "cursor": '{"permission": "allow"}',
    "copilot": "",
    "opencode": "{}",
    "omp": "{}",
}
WITH_PROMPT = ("claude-code", "copilot", "omp")
