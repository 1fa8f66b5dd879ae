"""`shellguard pass` and `shellguard approve`."""

import re

import pytest

from shellguard.integrations.agent_commands import agent_command
from tests.e2e.world import CARD, SHELLGUARD


@pytest.fixture
def world(world):
    world.hook_sandboxes()
    return world


@pytest.fixture
def approver(world):
    terminal = world.approver()
    yield terminal
    terminal.send("\x03")
    assert terminal.finish() == 0


def status(world, line, **options):
    return world.run(["bash", "-c", line], **options).returncode


def test_a_pass_is_one_run_of_one_line_in_one_folder(world):
    line = "bash -c 'touch BLOCKED'; true"
    refusal_id = re.search(r"  id +(\w+)", world.run(["bash", "-c", line]).stderr)[1]
    status(world, "touch BLOCKED2")
    shown = world.give_pass(refusal_id)
    assert all(text in shown for text in (line, str(world.folder), "bash (sandbox"))
    assert status(world, "touch BLOCKED") == status(world, line, cwd=world.home) == 126
    assert [status(world, line), status(world, line)] == [0, 126]
    assert world.made() == {"BLOCKED"}
    assert ("pass", line) in world.logged(3)


def test_a_pass_that_is_declined_grants_nothing(world):
    status(world, "touch BLOCKED")
    world.give_pass(answer="")
    assert status(world, "touch BLOCKED") == 126


def test_a_pass_does_not_stretch_to_other_values(world):
    status(world, 'touch "$name"', name="BLOCKED")
    world.give_pass()
    assert status(world, 'touch "$name"', name="BLOCKED2") == 126


def test_a_pass_lifts_the_ask_about_a_line_that_cannot_be_read(world):
    line = "touch A\nif ("
    assert status(world, line) == 126
    world.give_pass()
    status(world, line)
    assert world.made() == {"A"}


def test_a_pass_in_the_terminal_that_was_blocked(world, shell):
    terminal = world.terminal(shell)
    line = "for name in BLOCKED\rdo touch $name\rdone"
    terminal.enter(line)
    world.give_pass()
    terminal.enter(line)
    assert world.take() == {"BLOCKED"}
    terminal.enter(line)
    assert not world.made()


def test_a_pass_carries_through_the_agents_hook_to_its_shell(world):
    assert world.agent("touch BLOCKED")[0] == "deny"
    assert "claude-code" in world.give_pass()
    assert [world.agent("touch BLOCKED")[0] for _ in range(2)] == [None, "deny"]
    assert [status(world, "touch BLOCKED") for _ in range(2)] == [0, 126]


@pytest.mark.parametrize("command", ["pass", "approve"])
def test_only_a_person_at_a_terminal_can_start_them(world, command):
    piped = world.run([*SHELLGUARD, command], "y\n")
    assert (piped.returncode, "needs a person" in piped.stderr) == (2, True)
    assert world.spawn([*SHELLGUARD, command], GEMINI_CLI="1").finish() == 2
    assert world.agent(f"shellguard {command}")[0] == "deny"
    assert status(world, f"shellguard {command}") == 126


def test_an_unknown_id_is_a_usage_error(world):
    terminal = world.spawn([*SHELLGUARD, "pass", "nosuch"])
    terminal.expect("There is no refusal nosuch")
    assert terminal.finish() == 2


def test_an_approver_answers_for_shells_while_others_go_on(world, approver):
    for shell, answer, expected in (("bash", "y", 0), ("zsh", "y", 0), ("bash", "", 126)):
        with world.start([shell, "-c", f"{shell} -c 'touch ASKED'; true"]) as waiting:
            assert str(world.folder) in approver.expect(CARD)
            assert [status(world, "true"), status(world, "touch BLOCKED")] == [0, 126]
            approver.send(answer + "\r")
            assert waiting.wait() == expected
        assert world.take() == ({"ASKED"} if answer else set())
    assert [event for event, _ in world.logged(9) if event != "block"] == ["ask", "yes"] * 2 + ["ask", "no"]


def test_an_approver_answers_for_an_agent_and_its_shell(world, approver):
    with world.start(agent_command("codex")) as hook:
        hook.stdin.write(world.event("touch ASKED"))
        hook.stdin.close()
        assert "codex" in approver.expect(CARD)
        approver.send("y\r")
        assert hook.stdout.read() == ""
    assert status(world, "touch ASKED") == 0


def test_the_card_is_withdrawn_when_its_caller_goes(world, approver):
    with world.start(["bash", "-c", "touch ASKED"]) as waiting:
        approver.expect(CARD)
        waiting.kill()
    approver.expect("no longer waiting")


def test_the_caller_is_refused_when_the_approver_goes(world):
    terminal = world.approver()
    with world.start(["bash", "-c", "touch ASKED"]) as waiting:
        terminal.expect(CARD)
        terminal.send("\x03")
        assert waiting.wait() == 126
