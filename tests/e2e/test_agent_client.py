"""The client that coding agents run, and the grants that it leaves for the shell beneath."""

import json
import shlex

import pytest

from shellguard.integrations.agent_commands import agent_command


def wrapped(world, line):
    (world.home / "snapshot.sh").write_text("")
    return f"source {world.home}/snapshot.sh && eval {shlex.quote(line)} < /dev/null && pwd -P >| /dev/null"


def test_allow_ask_and_block(world):
    assert world.run(agent_command("claude-code"), world.event("ls")).stdout == ""
    decision, reason = world.agent("touch ASKED")
    assert (decision, "test.ask" in reason) == ("ask", True)
    decision, reason = world.agent("touch 'BLOCKED\\n%s é'")
    assert decision == "deny"
    assert all(
        text in reason for text in ("test.block", "Makes a blocked marker.", "touch SAFE", "Do not retry")
    )
    assert [event for event, _ in world.logged(2)] == ["ask", "block"]


def test_a_denial_too_long_for_one_write_arrives_whole(world):
    reason = "\n".join(["é" * 300] * 10)
    on_mark = 'when = { command = "mark" }'
    world.configure(f'[[rule]]\nid = "long"\nverdict = "block"\nreason = """{reason}"""\n{on_mark}\n')
    decision, shown = world.agent("mark")
    assert (decision, shown.count("é")) == ("deny", 3000)


def test_an_event_is_neither_split_nor_expanded_on_its_way(world):
    (world.folder / "file").touch()
    assert "touch  BLOCKED  *  %s" in world.agent("touch  BLOCKED  *  %s")[1]


def test_an_ask_with_no_prompt_is_a_denial_that_names_the_pass(world):
    decision, reason = world.agent("touch ASKED", "codex")
    assert (decision, "shellguard pass " in reason) == ("deny", True)


def test_an_agent_that_needs_a_reply_gets_one(world):
    result = world.run(agent_command("cursor"), json.dumps({"command": "ls", "cwd": str(world.folder)}))
    assert json.loads(result.stdout) == {"permission": "allow"}


def test_variables_come_from_the_clients_environment(world):
    assert world.agent('touch "$name"', name="BLOCKED")[0] == "deny"


def test_a_large_event_hides_nothing(world):
    body = "some text\n" * 30_000
    assert world.agent(f"cat > notes <<'END'\n{body}END\ntouch BLOCKED")[0] == "deny"
    assert world.agent("#" * 17_000_000)[0] == "ask"


def test_allowlisted_lines_are_approved_and_logged_only_on_request(world):
    world.configure("approve_allowlisted = true\nlog_allowed = true\n")
    assert world.agent("ls")[0] == "allow"
    assert world.agent("touch A")[0] is None
    assert world.logged(2) == [("allow", "ls"), ("allow", "touch A")]


@pytest.mark.parametrize("event", ["", "{", '{"tool_name": "Bash", "tool_input": {"command": 1}}'])
def test_a_malformed_event_follows_the_mode(world, event):
    results = {
        mode: world.run(agent_command("codex"), event, SHELLGUARD_MODE=mode)
        for mode in ("on", "strict", "off")
    }
    assert "runs unchecked" in results["on"].stderr
    assert "permissionDecision" not in results["on"].stdout
    assert '"deny"' in results["strict"].stdout
    assert (results["off"].stdout, results["off"].stderr) == ("", "")


def test_an_ask_in_the_agents_prompt_leaves_one_run_for_that_line(world, shell):
    world.hook_sandboxes()
    for form in ("touch ASKED", wrapped(world, "touch ASKED")):
        assert world.agent("touch ASKED")[0] == world.agent("touch ASKED")[0] == "ask"
        assert world.run([shell, "-c", "touch ASKED; touch A"]).returncode == 126
        assert world.run([shell, "-c", "touch ASKED"], cwd=world.home).returncode == 126
        assert world.run([shell, "-c", f"{wrapped(world, 'touch ASKED')}; touch ASKED2"]).returncode == 126
        assert [world.run([shell, "-c", form]).returncode for _ in range(2)] == [0, 126]
        assert world.take() == {"ASKED"}


def test_that_grant_never_lifts_a_block(world):
    world.hook_sandboxes()
    line = 'touch ASKED "$name"'
    assert world.agent(line)[0] == "ask"
    assert world.run(["bash", "-c", line], name="BLOCKED").returncode == 126
    assert world.run(["bash", "-c", line], name="A").returncode == 0


def test_a_guarded_shell_lets_the_agent_start_its_hook(world):
    world.hook_sandboxes()
    hook = shlex.join(agent_command("codex"))
    result = world.run(["bash", "-c", hook], world.event("touch BLOCKED"), SHELLGUARD_MODE="guarded")
    assert "test.block" in result.stdout


def test_with_the_daemon_down_there_is_a_verdict_and_then_no_python(lone_world):
    assert lone_world.agent("touch BLOCKED")[0] == "deny"
    command = agent_command("claude-code")
    command[3] = "/no/python"
    assert "test.block" in lone_world.run(command, lone_world.event("touch BLOCKED"), PATH="").stdout
