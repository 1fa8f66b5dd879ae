"""The card's other keys, a pass in the same terminal, and a session's account."""

import shlex

import pytest

from tests.conftest import write_files
from tests.e2e.world import CARD, SHELLGUARD

pytestmark = pytest.mark.parametrize("shell", ["bash", "zsh"])


def test_one_key_shows_all_at_stake_and_another_runs_the_safer_command(world, shell):
    write_files(world.folder, {f"data/{name}.csv": name for name in "abcde"})
    terminal = world.terminal(shell)
    card = terminal.card("rm -rf data")
    assert ("e.csv" in card, "can bring it back for 7 days" in card) == (False, True)
    terminal.send("d\r")
    assert "only copy  data/e.csv (1 byte)" in terminal.expect(CARD)
    assert "running: mv data" in terminal.enter("s")
    assert [path.name for path in world.folder.glob("data*/e.csv")] == ["e.csv"]
    assert not (world.folder / "data").exists()


def test_one_key_shows_an_exception_and_writes_it_only_after_a_yes(world, shell):
    terminal = world.terminal(shell)
    for answer, made in (("n", set()), ("y", {"ASKED"})):
        terminal.card("touch ASKED")
        terminal.send("e\r")
        assert "test.ask, for `touch`" in terminal.expect(CARD)
        terminal.enter(answer)
        assert world.take() == made
    world.terminal(shell).enter("touch ASKED2")
    assert world.made() == {"ASKED2"}


def test_a_pass_runs_the_line_once_in_the_terminal_that_was_blocked(world, shell):
    terminal = world.terminal(shell, after="name=BLOCKED")
    terminal.enter("touch $name && echo 'a\\tb' > TEXT")
    terminal.answer(shlex.join([*SHELLGUARD, "pass"]), "y")
    assert world.take() == {"BLOCKED", "TEXT"}
    terminal.enter("touch $name && echo 'a\\tb' > TEXT")
    assert world.made() == set()


def test_an_account_tells_what_was_stopped_and_destroyed(world, shell):
    write_files(world.folder, {"notes.txt": "mine"})
    terminal = world.terminal(shell)
    terminal.enter("rm notes.txt")
    terminal.answer("touch ASKED", "n")
    world.logged(2)
    account = world.run([*SHELLGUARD, "log", "--session", "last"]).stdout
    assert "asked, declined, by test.ask" in account
    world.run([*SHELLGUARD, "undo", "--yes", account.split()[-1]])
    assert (world.folder / "notes.txt").read_text() == "mine"
