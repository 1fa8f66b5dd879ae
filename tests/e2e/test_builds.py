"""The `-c` shells that a build, an editor or an agent starts from a guarded terminal."""

import sys

import pytest

from tests.e2e.world import CARD, wait_until

# The check of the line `make` cannot see through `$(shell …)`.
MAKEFILE = """
SHELL = bash
NAME = $(shell cat name)
dist:
\tmkdir $(NAME) && cp -p Makefile $(NAME)
\trm -r $(NAME)
clean: ; rm -r $(NAME)
mark: ; touch $(NAME)
first second: ; touch $(NAME)_$@
both: first second
agent: ; @{agent}
"""
AGENT = (
    f"""{sys.executable} -c 'import subprocess, sys; subprocess.run(["bash", "-c", open("line").read()])'"""
)


@pytest.fixture
def world(world):
    world.hook_sandboxes()
    (world.folder / "Makefile").write_text(MAKEFILE.format(agent=AGENT))
    return world


def name(world, text):
    (world.folder / "name").write_text(text)


def add_data(world):
    name(world, "data")
    (world.folder / "data").mkdir()
    (world.folder / "data/notes").write_text("the only copy")


def test_a_recipe_is_judged_as_a_scripts_step(world):
    (world.folder / "unread").write_text("all: ; bash -c 'rm -r \"$$(echo atad | rev)\"'\n")
    add_data(world)
    assert world.run(["bash", "-c", 'rm -r "$(echo atad | rev)"']).returncode == 126
    assert world.run(["make", "-f", "unread"]).returncode == 0


def test_a_build_may_remove_what_it_made_and_nothing_older(world):
    add_data(world)
    name(world, "stage")
    assert world.run(["sh", "-c", "sleep 0.05; make dist"]).returncode == 0
    name(world, "data")
    assert "Error 126" in world.run(["sh", "-c", "sleep 0.05; make clean"]).stderr
    assert (world.folder / "data/notes").exists()


def test_a_recipe_shows_its_card_on_the_persons_terminal(world, shell):
    name(world, "ASKED")
    terminal = world.terminal(shell)
    assert "Error 126" in terminal.answer("make mark", "n")
    assert not world.made()
    assert "Error" not in terminal.answer("make mark", "y")
    name(world, "BLOCKED")
    shown = terminal.enter("make mark")
    assert ("shellguard blocked this line" in shown, "tell the user" in shown) == (True, False)
    assert world.made() == {"ASKED"}


def test_parallel_recipes_ask_one_at_a_time(world):
    name(world, "ASKED")
    terminal = world.terminal("bash")
    first = terminal.card("make -j2 both")
    terminal.send("y\r")
    terminal.expect(CARD)
    terminal.enter("n")
    made = [path.name for path in world.folder.glob("ASKED*")]
    assert len(made) == 1
    assert f"line    touch {made[0]}" in first


@pytest.mark.parametrize(
    "line", ["make agent", AGENT, "make mark & wait", "SHELLGUARD_PROMPT=never make mark"]
)
def test_no_card_covers_an_agents_screen_or_comes_from_the_background(world, line):
    name(world, "ASKED")
    (world.folder / "line").write_text('touch "$(echo DEKSA | rev)" ASKED')
    world.add_program("unseen", 'set -m\neval "$(cat own)"')
    (world.folder / "own").write_text(line)
    terminal = world.terminal("bash", hook=f"{world.hook_file('bash').read_text()}\nstart() {{ unseen; }}")
    assert "needs a person" in terminal.enter("start")
    assert not world.made()


@pytest.mark.live
def test_vim_shows_the_card_for_its_command(world):
    terminal = world.terminal("bash", SHELL="bash")
    terminal.send("vim -u NONE -i NONE -N\r")
    terminal.expect("IMproved")
    terminal.card(":!touch ASKED")
    terminal.send("y\r")
    wait_until(lambda: world.made() == {"ASKED"})
