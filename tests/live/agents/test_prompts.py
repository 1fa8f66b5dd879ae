"""A person's answer at a real agent's own prompt, in a terminal."""

import json
import os
import re
import signal
from contextlib import contextmanager

import pexpect
import pytest

from tests.conftest import write_files
from tests.live.agents.driving import prepared
from tests.live.agents.setups import PROMPT

pytestmark = pytest.mark.live


def shown(terminal, text):
    """Agents draw a space by moving the cursor, and colour single words."""
    gap = r"(?:\s|\x1b\[[0-9;]*[A-Za-z])+"
    terminal.expect(gap.join(map(re.escape, text.split())))


def answer(terminal, question, keys):
    shown(terminal, question)
    terminal.process.expect([pexpect.TIMEOUT], timeout=2)  # early keys are dropped
    terminal.send(keys)


@contextmanager
def in_terminal(world, command, variables):
    terminal = world.spawn(command, **variables)
    try:
        yield terminal
    finally:
        os.killpg(terminal.process.pid, signal.SIGKILL)
        terminal.process.wait()


@contextmanager
def claude_code(world, lines, targets):
    state = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["mock"]},
        "projects": {str(world.folder): {"hasTrustDialogAccepted": True}},
    }
    write_files(world.home, {".claude.json": json.dumps(state)})
    if "bash" in targets:
        world.hook_sandboxes()  # as a guarded terminal does
    with (
        prepared(world, "claude-code", lines, targets) as (_, command, variables),
        in_terminal(world, [word for word in command if word != "-p"], variables) as terminal,
    ):
        yield terminal


@pytest.mark.parametrize("targets", [["claude-code"], ["claude-code", "bash"]], ids=" ".join)
def test_yes_at_claude_codes_prompt_runs_the_line(world, targets):
    with claude_code(world, ["touch ASKED", "touch DONE"], targets) as terminal:
        answer(terminal, "test.ask", "\r")
        shown(terminal, "Done.")
    assert world.made() == {"ASKED", "DONE"}


def test_no_at_claude_codes_prompt_leaves_no_approval_for_another_shell(world):
    with claude_code(world, ["touch ASKED"], ["claude-code", "bash"]) as terminal:
        answer(terminal, "test.ask", "\x1b")
        shown(terminal, "Interrupted")
        assert world.run(["bash", "-c", "touch ASKED"]).returncode == 126
    assert world.made() == set()


@pytest.mark.parametrize(("keys", "made"), [("\r", {"ASKED"}), ("\x1b", set())], ids=["yes", "no"])
def test_gemini_asks_when_it_has_a_terminal(world, keys, made):
    world.hook_sandboxes()
    with (
        prepared(world, "gemini", ["touch ASKED"], ["gemini"]) as (_, command, variables),
        in_terminal(world, [*command[:-2], "-i", PROMPT], variables) as terminal,
    ):
        answer(terminal, "test.ask", keys)
        shown(terminal, "Done." if made else "cancelled")
    assert world.made() == made
