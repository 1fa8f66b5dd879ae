"""The approval card, the modes, and how far an approval reaches."""

import time

import pytest

from tests.e2e.world import CARD, paste, skip_old_bash, wait_until

YELLOW = "\x1b[1;33m"


def test_only_yes_runs_the_line_and_only_once(world, shell):
    terminal = world.terminal(shell)
    for answer in ("", "n", "yy"):
        terminal.answer("touch A; touch ASKED", answer)
        assert not world.made()
    terminal.answer("touch A; touch ASKED", "y")
    assert world.take() == {"A", "ASKED"}
    terminal.answer("touch A; touch ASKED", "")
    assert not world.made()
    assert [event for event, _ in world.logged(10)] == ["ask", "no"] * 3 + ["ask", "yes", "ask", "no"]


def test_a_key_with_no_enter_answers_unless_it_is_part_of_other_typing(world, shell):
    skip_old_bash(shell)
    terminal = world.terminal(shell)
    terminal.card("touch ASKED")
    terminal.enter("y", key="")
    assert world.take() == {"ASKED"}
    terminal.answer("touch ASKED", "apropos")
    terminal.send("touch ASKED\rdela")
    terminal.expect(CARD)
    terminal.send("y")
    time.sleep(1.2)
    terminal.enter("s")
    assert not world.made()


def test_always_holds_for_that_line_in_that_shell(world, shell):
    terminal = world.terminal(shell)
    terminal.answer("touch ASKED", "a")
    world.take()
    assert "test.ask" not in terminal.enter("touch ASKED")
    assert world.take() == {"ASKED"}
    terminal.answer("touch ASKED; touch A", "n")
    world.terminal(shell).answer("touch ASKED", "n")
    assert not world.made()


@pytest.mark.parametrize("trap", ["", "trap 'echo caught' INT"])
def test_control_keys_count_as_no(world, shell, trap):
    if trap:
        skip_old_bash(shell)
    terminal = world.terminal(shell, before=trap)
    for keys in ("\x03", "\x1c", "\x04", "\x1a\r"):
        terminal.card("touch ASKED")
        terminal.enter("", keys)
        terminal.enter("touch A")
        assert world.take() == {"A"}, repr(keys)
        assert "-icanon" not in terminal.enter("stty -a"), repr(keys)
    assert [event for event, _ in world.logged(8)] == ["ask", "no"] * 4


def test_keys_typed_ahead_or_pasted_do_not_answer(world, shell):
    terminal = world.terminal(shell)
    for ahead in ("\ry", "\ry\ry\ry"):
        terminal.send("touch ASKED" + ahead + "\r" * (ahead != "\ry"))
        terminal.expect(CARD)
        terminal.enter("")
    assert "\x1b[?2004h" in terminal.card("touch ASKED").rpartition("\x1b[?2004l")[2]
    terminal.enter(paste("y\rtouch A\r"), "")
    terminal.enter("true")
    assert not world.made()


def test_the_card_shows_what_is_at_fault_as_text(world, shell):
    terminal = world.terminal(shell, after="name=$'ASKED\\e[2J'")
    shown = terminal.answer("true; touch ASKED \x16\x07", "n").partition("shellguard asks")
    assert YELLOW in shown[0]
    for text in ("line    true; touch ASKED \\x07", "part    touch ASKED", "Makes a doubtful", "test.ask"):
        assert text in shown[2]
    terminal.enter("NO_COLOR=1")
    assert YELLOW not in terminal.answer("touch ASKED", "n")
    assert "safer   touch SAFE" in terminal.enter("touch BLOCKED")


def test_an_approved_paste_asks_once(world, shell):
    skip_old_bash(shell)
    terminal = world.terminal(shell, after="bind 'set enable-bracketed-paste on'" * (shell == "bash"))
    terminal.answer(paste("touch A\ntouch ASKED\ntouch B"), "y")
    wait_until(lambda: world.made() == {"A", "ASKED", "B"})


def test_each_mode_through_the_variable(world, shell):
    world.add_program("frobnicate", 'touch "$1"')
    world.terminal(shell).enter("frobnicate A")
    assert world.take() == {"A"}
    for mode in ("strict", "GUARDED", "nonsense"):
        terminal = world.terminal(shell, SHELLGUARD_MODE=mode)
        terminal.answer("frobnicate A", "n")
    assert not world.made()
    world.terminal(shell, SHELLGUARD_MODE="off").enter("touch BLOCKED")
    assert world.made() == {"BLOCKED"}


def test_a_notice_is_said_once_in_each_shell(world, shell):
    world.configure('mode = "strict"\n')
    for _ in range(2):
        terminal = world.terminal(shell, SHELLGUARD_MODE="off")
        assert "cannot lower" in terminal.enter("touch BLOCKED")
        assert "cannot lower" not in terminal.enter("touch BLOCKED")
    assert not world.made()


def test_an_approval_covers_nested_shells_while_the_line_runs(world, shell):
    world.hook_sandboxes()
    world.add_program("unseen", 'bash -c "touch ASK$1"')
    terminal = world.terminal(shell)
    terminal.answer("bash -c 'zsh -c \"touch ASKED\"; true'", "y")
    assert world.take() == {"ASKED"}
    assert world.run(["bash", "-c", "touch ASKED"]).returncode == 126
    assert "test.ask" in terminal.answer("unseen ED", "n")
    assert not world.made()


def test_an_approval_covers_a_job_that_outlasts_the_prompt(world, shell):
    skip_old_bash(shell)
    terminal = world.terminal(shell)
    terminal.answer("(until [ -e go ]; do sleep 0.02; done; bash -c 'touch ASKED'; true) &", "y")
    terminal.enter("touch go; wait")
    assert world.made() == {"ASKED"}


def test_approving_a_shell_unguards_nothing(world, shell):
    terminal = world.terminal(shell)
    terminal.card(f"touch ASKED; {shell} {'-d' * (shell == 'zsh')}")
    terminal.enter_shell("y")
    terminal.enter("touch BLOCKED")
    terminal.answer("touch ASKED2", "n")
    assert world.made() == {"ASKED"}


def test_an_interactive_shell_fed_by_a_pipe_asks_nobody(world, shell):
    world.write_startup(shell, world.hook_file(shell).read_text())
    result = world.run([shell, "-i"], "touch ASKED\ny\ntouch A\n")
    assert world.made() == {"A"}
    assert "needs a person" in result.stderr


@pytest.mark.parametrize("place", ["before", "after"])
def test_prompt_never_turns_an_ask_into_a_refusal(world, shell, place):
    terminal = world.terminal(shell, **{place: "export SHELLGUARD_PROMPT=never"})
    assert "needs a person" in terminal.enter("touch ASKED")
    assert "guard.switch-off" in terminal.enter("unset SHELLGUARD_PROMPT")
    terminal.enter("touch A")
    assert world.made() == {"A"}
