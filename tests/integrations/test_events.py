import json
import os

import pytest

from shellguard.integrations import replies
from shellguard.integrations.agents import AGENTS
from shellguard.integrations.events import has_prompt, read_payload
from shellguard.integrations.tools import READERS, MalformedEvent
from shellguard.sessions.events import AfterCall, PersonSpoke, SessionStarted
from shellguard.verdict import Outcome
from tests.integrations.samples import (
    NO_OPINION,
    SHELL_TOOLS,
    WITH_PROMPT,
    after,
    answer,
    before,
    event,
    read,
)

PATCH = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n*** Move to: c\n@@\n-1\n+2\n*** End Patch\n"
PATCHED = [("delete", "a"), ("edit", "b"), ("move", "c")]


def summary(agent, sent):
    found = read(agent, sent)
    prompts = has_prompt(read_payload(agent, json.dumps(sent).encode()), os.getpid())
    return found and (found.call.line, found.call.cwd, found.call.cwd_is_certain, prompts)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_command_is_read_with_its_session(agent):
    sent = event(agent, "ls 'é'\npwd", "/app")
    assert summary(agent, sent) == ("ls 'é'\npwd", "/app", True, agent in WITH_PROMPT)
    assert read(agent, sent).call.session == f"{agent}:s"


@pytest.mark.parametrize(
    ("agent", "more", "expected"),
    [
        ("claude-code", {"permission_mode": "bypassPermissions"}, ("ls", "/app", True, False)),
        ("claude-code", {"hook_event_name": "PreSkillShellCommand"}, ("ls", "/app", True, False)),
        ("claude-code", {"tool_name": "Shell", "cursor_version": "2"}, ("ls", "/app", True, False)),
        ("claude-code", {"tool_name": "Monitor"}, ("ls", "/app", True, True)),
        ("claude-code", {"tool_name": "Monitor", "tool_input": {"ws": {}}}, None),
        ("claude-code", {"tool_input": {"command": "ls \ud800"}}, ("ls \ufffd", "/app", True, True)),
        ("gemini", {"tool_input": {"command": "ls", "dir_path": "../b"}}, ("ls", "/b", True, False)),
        ("cursor", {"cwd": "", "workspace_roots": ["/root1", "/root2"]}, ("ls", "/root1", False, False)),
        ("cursor", {"cwd": None}, ("ls", "", False, False)),
        ("copilot", {"toolArgs": {"command": "pwd"}}, ("pwd", "/app", True, True)),
        ("copilot", {"toolName": "skill", "toolArgs": "not JSON"}, None),
        ("opencode", {"tool_input": {"command": "ls", "workdir": "/srv"}}, ("ls", "/srv", True, False)),
        ("omp", {"tool_input": {"command": "ls", "cwd": "~/a"}}, ("ls", "/home/me/a", True, True)),
        ("omp", {"prompts": False}, ("ls", "/app", True, False)),
    ],
)
def test_an_agents_quirks(agent, more, expected):
    assert summary(agent, event(agent, "ls", "/app") | more) == expected


def test_a_plugin_from_0_2_0_is_understood():
    sent = {"command": "ls", "cwd": "/app", "folder": "b", "prompts": True}
    assert summary("omp", sent) == ("ls", "/app/b", True, True)


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "effects"),
    [
        ("claude-code", "Read", {"file_path": "~/a"}, [("read", "/home/me/a")]),
        ("claude-code", "Write", {"file_path": "a", "content": ""}, [("write", "a")]),
        ("claude-code", "Edit", {"file_path": "a", "old_string": "1", "new_string": "2"}, [("edit", "a")]),
        ("claude-code", "NotebookEdit", {"notebook_path": "a", "new_source": ""}, [("edit", "a")]),
        ("codex", "apply_patch", {"command": PATCH}, PATCHED),
        ("gemini", "replace", {"file_path": "a", "old_string": "", "new_string": "2"}, [("write", "a")]),
        ("cursor", "Delete", {"file_path": "a"}, [("delete", "a")]),
        ("copilot", "create", {"path": "a", "file_text": ""}, [("write", "a")]),
        ("copilot", "str_replace_editor", {"command": "view", "path": "a"}, [("read", "a")]),
        ("copilot", "apply_patch", PATCH, PATCHED),
        ("opencode", "apply_patch", {"patchText": PATCH.replace("\n", "\r\n")}, PATCHED),
        ("opencode", "read", {"filePath": "a"}, [("read", "a")]),
        ("omp", "edit", {"input": "[a#12ab]\nREM\n[b#12ab]\nPUT 1.=1:\n+REM\nMV 'c'"}, PATCHED),
        ("omp", "edit", {"path": "a", "edits": [{"op": "delete"}]}, [("delete", "a")]),
    ],
)
def test_a_file_tool_becomes_effects(agent, tool, arguments, effects):
    call = read(agent, before(agent, tool, arguments)).call
    assert [(effect.action, effect.path) for effect in call.effects] == effects


@pytest.mark.parametrize(
    ("tool", "arguments", "line"),
    [
        ("bash", {"command": "ls $A", "env": {"A": "b c"}}, "export 'A=b c'\nls $A"),
        ("eval", {"language": "js", "code": "f()"}, "node -e 'f()'"),
        ("eval", {"language": "py", "code": "if a:\n  !ls"}, "python3 -c 'if a:\n  pass'\nbash -c ls"),
        ("eval", {"language": "py", "code": "%%bash\nls -l"}, "bash -c 'ls -l'"),
        ("hub", {"op": "start", "application": "ls", "args": ["a b"]}, "ls 'a b'"),
        ("hub", {"op": "list"}, None),
        ("grep", {"pattern": "-a", "path": "b"}, "rg --hidden -e -a -- b"),
        ("Grep", {"pattern": "a"}, None),
        ("read", {"path": "https://example.com"}, None),
    ],
)
def test_other_tools_become_lines(tool, arguments, line):
    found = read("omp", before("omp", tool, arguments))
    assert (found and found.call.line) == line


@pytest.mark.parametrize("agent", AGENTS)
def test_each_tool_that_is_registered_has_a_reader(agent):
    assert set(AGENTS[agent].tools.before.split("|")) <= set(READERS)


@pytest.mark.parametrize("agent", SHELL_TOOLS)
def test_a_call_keeps_its_id_and_description(agent):
    given = (agent, SHELL_TOOLS[agent], {"command": "ls", "description": "Look"})
    call = read(agent, before(*given)).call
    assert (bool(call.id), call.description) == (True, "Look")
    assert read(agent, after(*given, "output")) == AfterCall(call)


def test_a_command_in_the_background_is_still_running_after_its_call():
    asked = after("claude-code", "Bash", {"command": "ls", "run_in_background": True}, "")
    moved = after("claude-code", "Bash", {"command": "ls"}, "") | {
        "tool_response": {"backgroundTaskId": "b1"}
    }
    assert read("claude-code", asked).is_running
    assert read("claude-code", moved).is_running


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "source"),
    [
        ("claude-code", "WebFetch", {"url": "https://a.example/b?key=1"}, "https://a.example/b"),
        ("codex", "mcp__wiki__get", {"command": "a"}, "mcp__wiki__get"),
        ("gemini", "web_fetch", {"prompt": "Read https://a.example now"}, "https://a.example"),
        ("cursor", "MCP:get", {}, "MCP:get"),
        ("copilot", "wiki-get", {}, "wiki-get"),
        ("opencode", "wiki_get", {}, "wiki_get"),
        ("omp", "read", {"path": "https://a.example"}, "https://a.example"),
    ],
)
def test_a_result_from_outside_comes_with_its_source(agent, tool, arguments, source):
    found = read(agent, after(agent, tool, arguments, "page"))
    assert (found.source, found.text) == (source, "page")


@pytest.mark.parametrize(
    ("agent", "fields", "kind"),
    [
        ("claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": "s"}, PersonSpoke),
        ("codex", {"hook_event_name": "SessionStart", "session_id": "s"}, SessionStarted),
        ("gemini", {"hook_event_name": "BeforeAgent", "session_id": "s"}, PersonSpoke),
        ("cursor", {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "s"}, PersonSpoke),
        ("copilot", {"prompt": "Go", "sessionId": "s"}, PersonSpoke),
        ("copilot", {"source": "new", "sessionId": "s"}, SessionStarted),
    ],
)
def test_prompts_and_starts(agent, fields, kind):
    assert read(agent, fields | {"cwd": "/app"}) == kind(f"{agent}:s", "/app")


@pytest.mark.parametrize("agent", AGENTS)
def test_an_event_with_no_readable_command_is_malformed(agent):
    for data in (b"", b"\xff", b"[]", b"[" * 100_000):
        with pytest.raises(MalformedEvent):
            read_payload(agent, data)
    for fields in ({}, event(agent, ["ls"], "/app"), before(agent, "Write", {"content": ""})):
        with pytest.raises(MalformedEvent):
            read(agent, fields)


@pytest.mark.parametrize("agent", AGENTS)
def test_replies(agent):
    assert replies.verdict(agent, Outcome.ALLOW) == NO_OPINION[agent]
    assert json.loads(replies.verdict(agent, Outcome.BLOCK, 'a "b"\n')) == answer(agent, "deny", 'a "b"\n')
    blocked = replies.verdict(agent, Outcome.BLOCK, approve=True)
    assert json.loads(blocked) == answer(agent, "deny", "shellguard: block")


def test_only_an_agent_that_understands_an_approval_gets_one():
    approved = json.loads(replies.verdict("claude-code", Outcome.ALLOW, "Read-only.", approve=True))
    assert approved == answer("claude-code", "allow", "Read-only.")
    assert replies.verdict("codex", Outcome.ALLOW, approve=True) == ""


def test_a_notice_gives_no_decision():
    assert json.loads(replies.verdict("claude-code", Outcome.ALLOW, "Hm.")) == {"systemMessage": "Hm."}
