"""Events and replies as each agent's own documentation spells them."""

import json


def event(agent, line, cwd, **more):
    tool_use = {"session_id": "s", "cwd": cwd, "tool_input": {"command": line}}
    before_bash = {
        **tool_use,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "permission_mode": "default",
    }
    events = {
        "claude-code": before_bash,
        "codex": {**before_bash, "turn_id": "t"},
        "gemini": {**tool_use, "hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
        "cursor": {"hook_event_name": "beforeShellExecution", "command": line, "cwd": cwd},
        "copilot": {"cwd": cwd, "toolName": "bash", "toolArgs": json.dumps({"command": line})},
        "opencode": {"command": line, "cwd": cwd},
        "omp": {"command": line, "cwd": cwd, "prompts": True},
    }
    return json.dumps(events[agent] | more).encode()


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
