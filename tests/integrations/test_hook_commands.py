"""The commands in agents' settings: with shellguard gone, in a project, and several at once."""

import json
import re
import shlex
import sys

import pytest

from shellguard import locations
from shellguard.integrations.agent_commands import hook_command, hook_line, launcher_change
from shellguard.integrations.agents import AGENTS, Phase
from tests.integrations.samples import before, event


def send(world, agent, fields, phase=Phase.BEFORE, for_project=False, edit=str, **variables):
    line = edit(hook_line(agent, phase, for_project=for_project))
    return world.run(["sh", "-c", line], json.dumps(fields), **variables)


def gone(line):
    return line.replace("agent.bash", "gone.bash")


@pytest.mark.parametrize("agent", AGENTS)
def test_with_the_client_gone_the_mode_decides(world, agent):
    warned = send(world, agent, {}, edit=gone)
    assert (warned.returncode, "runs unchecked" in "".join(json.loads(warned.stdout).values())) == (0, True)
    world.configure('mode = "strict"\n')
    refused = send(world, agent, {}, edit=gone)
    reason = refused.stderr or json.loads(refused.stdout)["permissionDecisionReason"]
    assert (refused.returncode, "Install it again" in reason) == (2, True)
    assert send(world, agent, {}, Phase.PROMPT, edit=gone).returncode == 0


@pytest.mark.parametrize("for_project", [False, True])
def test_gemini_finds_no_variable_to_fill_in(for_project):
    line = hook_line("gemini", Phase.BEFORE, for_project=for_project)
    assert not re.search(r"\$[A-Z]|\$\{\w+(:-|})", line)


@pytest.mark.parametrize(("phase", "status"), [(Phase.BEFORE, 2), (Phase.PROMPT, 0)])
def test_with_no_python_only_a_call_is_refused(lone_world, phase, status):
    def run(**variables):
        return send(
            lone_world,
            "claude-code",
            {},
            phase,
            edit=lambda line: line.replace(locations.PYTHON, "/no"),
            **variables,
        )

    assert run(SHELLGUARD_MODE="strict").returncode == status
    assert ("systemMessage" in run().stdout) == (phase is Phase.BEFORE)


def test_a_report_that_cannot_be_read_stops_nothing(world):
    result = send(world, "claude-code", [], Phase.AFTER, SHELLGUARD_MODE="strict")
    assert (result.returncode, result.stdout) == (0, "")


def test_a_projects_hook_finds_shellguard_or_says_how_to_get_it(world):
    def run():
        return send(world, "codex", event("codex", "touch BLOCKED", str(world.folder)), for_project=True)

    assert not any(
        "/bin/" in word or "/shipped" in word
        for word in hook_command("codex", Phase.BEFORE, for_project=True)
    )
    world.add_program("shellguard", "exit 127")
    assert "pipx install" in json.loads(run().stdout)["systemMessage"]
    world.add_program("shellguard", f'exec {sys.executable} -m shellguard "$@"')
    assert "test.block" in run().stdout
    world.add_program("shellguard", "exit 127")  # from now on no Python starts
    assert "test.block" in run().stdout


@pytest.mark.parametrize("for_project", [False, True])
def test_a_guarded_shell_lets_the_agent_start_its_hook(world, for_project):
    world.hook_sandboxes()
    launcher_change(world.environment).apply()
    line = hook_line("codex", Phase.BEFORE, for_project=for_project)
    result = world.run(["bash", "-c", line], world.event("touch BLOCKED"), SHELLGUARD_MODE="guarded")
    assert "test.block" in result.stdout


def test_cursor_gets_its_own_format_from_claude_codes_hook(world):
    def reply(line):
        fields = before("cursor", "Shell", {"command": line}, str(world.folder)) | {"cursor_version": "2"}
        return json.loads(send(world, "claude-code", fields).stdout)["permission"]

    assert [reply("ls"), reply("touch ASKED")] == ["allow", "deny"]


def test_a_call_that_copilot_sends_to_two_hooks_is_checked_once(world):
    own = event("copilot", "touch BLOCKED", str(world.folder))
    imported = event("claude-code", "touch BLOCKED", str(world.folder)) | {"timestamp": "now"}
    replies = [send(world, *sent).stdout for sent in [("copilot", own), ("claude-code", imported)] * 2]
    assert replies[0] == replies[1] != replies[2] == replies[3]  # each refusal has an id of its own
    assert len(world.logged(2)) == 2


def test_a_file_tool_is_never_approved_for_the_agent(world):
    world.configure("approve_allowlisted = true\n")
    search = {"pattern": "a", "output_mode": "content"}
    for tool, arguments in (("Read", {"file_path": "a"}), ("Grep", search)):
        assert (
            send(world, "claude-code", before("claude-code", tool, arguments, str(world.folder))).stdout == ""
        )


def test_an_approval_is_for_the_agents_own_shells(world):
    world.hook_sandboxes()
    hook = shlex.join(hook_command("claude-code", Phase.BEFORE, for_project=False))
    world.add_program("agent", f"echo \"$1\" | {hook}\necho\nread go\nbash -c 'touch ASKED'\nexit")
    with world.start([str(world.home / "bin/agent"), world.event("touch ASKED")]) as agent:
        assert '"ask"' in agent.stdout.readline()
        assert world.run(["bash", "-c", "touch ASKED"]).returncode == 126
        agent.communicate("\n")
    assert world.made() == {"ASKED"}
