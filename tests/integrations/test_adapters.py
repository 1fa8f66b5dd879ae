"""Each agent's events, through the command that `install` wrote, the real client and the daemon."""

import json

import pytest

from shellguard.integrations import targets
from shellguard.integrations.agents import AGENTS, HOOK_SECONDS
from shellguard.sessions.approver import WAIT_SECONDS
from tests.integrations.samples import NO_OPINION, WITH_PROMPT, answer, event


@pytest.fixture(params=AGENTS)
def agent(request):
    return request.param


@pytest.fixture
def send(agent, world):
    for change in targets.plan(agent, world.environment, None, wanted=True):
        change.apply()
    command = targets.installed_command(agent, world.environment, None)

    def send(line=None, **variables):
        payload = json.dumps(event(agent, line, str(world.folder))) if line else "not JSON"
        result = world.run(["sh", "-c", command], payload, cwd=world.home, **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    return send


def reason_in(output, agent, decision):
    reply = json.loads(output)
    reason = list(reply.get("hookSpecificOutput", reply).values())[-1]
    assert reply == answer(agent, decision, reason)
    return reason


def test_an_allow_gives_no_decision(agent, send):
    assert send("ls") == NO_OPINION[agent]


def test_a_block_is_a_denial_with_the_rule_the_reason_and_a_safer_command(agent, send):
    reason = reason_in(send("touch BLOCKED"), agent, "deny")
    assert all(text in reason for text in ("test.block", "Makes a blocked marker.", "touch SAFE"))


def test_an_ask_is_the_agents_prompt_or_says_how_to_pass(agent, send):
    if agent in WITH_PROMPT:
        assert "test.ask" in reason_in(send("touch ASKED"), agent, "ask")
    else:
        assert "shellguard pass" in reason_in(send("touch ASKED"), agent, "deny")


def test_a_malformed_event_follows_the_mode(agent, send):
    assert "runs unchecked" in send()
    assert reason_in(send(SHELLGUARD_MODE="strict"), agent, "ask" if agent in WITH_PROMPT else "deny")


@pytest.mark.parametrize("agent", ["claude-code", "copilot"])
def test_allowlisted_lines_are_approved_on_request(agent, send, world):
    world.configure("approve_allowlisted = true\n")
    assert reason_in(send("ls"), agent, "allow")
    assert send("make") == NO_OPINION[agent]


def test_the_wait_for_an_approver_ends_before_the_agent_gives_up():
    assert WAIT_SECONDS <= HOOK_SECONDS / 2
