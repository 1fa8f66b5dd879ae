import json

import pytest

from shellguard.integrations.agents import AGENTS
from shellguard.integrations.events import Event, MalformedEvent, read_event, reply
from shellguard.verdict import Outcome
from tests.integrations.samples import NO_OPINION, WITH_PROMPT, answer, event


@pytest.mark.parametrize("agent", AGENTS)
def test_an_event_is_read(agent):
    expected = Event("ls 'é'\npwd", "/app", agent != "codex", agent in WITH_PROMPT)
    assert read_event(agent, event(agent, "ls 'é'\npwd", "/app")) == expected


@pytest.mark.parametrize(
    ("agent", "more", "expected"),
    [
        ("claude-code", {"permission_mode": "bypassPermissions"}, Event("ls", "/app", True, False)),
        ("claude-code", {"tool_name": "Shell", "cursor_version": "2"}, Event("ls", "/app", True, False)),
        ("claude-code", {"tool_name": "Monitor"}, Event("ls", "/app", True, True)),
        ("claude-code", {"tool_name": "Monitor", "tool_input": {"ws": {}}}, None),
        ("claude-code", {"tool_input": {"command": "ls \ud800"}}, Event("ls \ufffd", "/app", True, True)),
        ("codex", {"tool_name": "apply_patch"}, None),
        ("gemini", {"tool_input": {"command": "ls", "dir_path": "../b"}}, Event("ls", "/b", True, False)),
        ("cursor", {"cwd": "", "workspace_roots": ["/root1", "/root2"]}, Event("ls", "/root1", False, False)),
        ("cursor", {"cwd": None}, Event("ls", "", False, False)),
        ("copilot", {"toolArgs": {"command": "pwd"}}, Event("pwd", "/app", True, True)),
        ("copilot", {"toolName": "view", "toolArgs": "not JSON"}, None),
        ("opencode", {"folder": "/srv"}, Event("ls", "/srv", True, False)),
        ("omp", {"prompts": False}, Event("ls", "/app", True, False)),
    ],
)
def test_an_agents_quirks(agent, more, expected):
    payload = json.loads(event(agent, "ls", "/app")) | more
    assert read_event(agent, json.dumps(payload).encode()) == expected


@pytest.mark.parametrize("agent", AGENTS)
def test_an_event_with_no_readable_command_is_malformed(agent):
    for payload in (b"", b"\xff", b"[]", b"{}", b"[" * 100_000, event(agent, ["ls"], "/app")):
        with pytest.raises(MalformedEvent):
            read_event(agent, payload)


@pytest.mark.parametrize("agent", AGENTS)
def test_replies(agent):
    asked = "ask" if agent in WITH_PROMPT else "deny"
    assert reply(agent, Outcome.ALLOW) == NO_OPINION[agent]
    assert json.loads(reply(agent, Outcome.ASK, 'a "b"\n')) == answer(agent, asked, 'a "b"\n')
    assert json.loads(reply(agent, Outcome.BLOCK, approve=True)) == answer(agent, "deny", "shellguard: block")


def test_only_an_agent_that_understands_an_approval_gets_one():
    approved = json.loads(reply("claude-code", Outcome.ALLOW, "Read-only.", approve=True))
    assert approved == answer("claude-code", "allow", "Read-only.")
    assert reply("codex", Outcome.ALLOW, approve=True) == ""


def test_a_notice_gives_no_decision():
    assert json.loads(reply("claude-code", Outcome.ALLOW, "Not checked.")) == {
        "systemMessage": "Not checked."
    }
