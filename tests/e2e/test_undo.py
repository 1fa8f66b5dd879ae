"""Slips through the real hooks. The lines touch only the scratch project's own files."""

import json
import sys

import pytest

from shellguard.integrations.agent_commands import agent_command

NOTE = "deleted notes. To get it back: shellguard undo"


@pytest.fixture
def notes(world):
    (world.folder / "notes").write_text("work\n")
    return world.folder / "notes"


def undo(world, *words):
    return world.run([sys.executable, "-m", "shellguard", "undo", *words])


def listed(world):
    return [json.loads(row)["line"] for row in undo(world, "--list", "--json").stdout.splitlines()]


def test_a_person_hears_of_a_deletion_but_not_of_an_edit(world, shell, notes):
    world.add_program("wreck", "rm notes")
    terminal = world.terminal(shell)
    assert "shellguard" not in terminal.enter("sed -i.bak s/work/more/ notes")
    assert NOTE in terminal.enter("wreck")
    terminal.enter("echo new > notes")
    assert "replaced notes" in terminal.enter("echo newer > notes; false")
    assert "status 1" in terminal.enter('echo "status $?"')
    assert undo(world, "--yes").returncode == 0
    assert notes.read_text() == "new\n"


def test_an_approved_line_is_saved_as_the_files_are_at_the_answer(world, notes):
    terminal = world.terminal("bash")
    terminal.card("touch ASKED; rm notes")
    notes.write_text("written meanwhile\n")
    assert NOTE in terminal.enter("y")
    undo(world, "--yes")
    assert notes.read_text() == "written meanwhile\n"


def test_a_sandbox_is_silent_and_its_nested_shells_share_one_entry(world, shell, notes):
    world.hook_sandboxes()
    (world.folder / "other").write_text("more\n")
    line = "rm other; bash -c 'echo x > notes'; true"
    done = world.run([shell, "-c", line])
    assert (done.stdout, done.stderr, listed(world)) == ("", "", [line])
    notes.write_text("edited since\n")
    undo(world, "--yes")
    assert sorted(path.read_text() for path in world.folder.iterdir()) == [
        "edited since\n",
        "more\n",
        "work\n",
    ]


def test_one_save_serves_an_agent_s_hook_and_its_shell(world, notes):
    world.hook_sandboxes()
    event = json.loads(world.event("rm notes")) | {"session_id": "one", "tool_use_id": "call"}
    assert world.run(agent_command("claude-code"), json.dumps(event)).stdout == ""
    world.run(["bash", "-c", "rm notes"])
    after = event | {"hook_event_name": "PostToolUse", "tool_response": {}}
    assert NOTE in world.run(agent_command("claude-code"), json.dumps(after)).stdout
    (row,) = undo(world, "--list", "--json").stdout.splitlines()
    assert json.loads(row)["session"] == "claude-code:one"


def test_a_line_asks_when_the_store_cannot_be_written(world, notes):
    store = world.home / ".local/state/shellguard/saved-copies"
    store.mkdir(parents=True)
    (store / "index.sqlite3").write_text("This is no database. " * 100)
    world.hook_sandboxes()
    done = world.run(["bash", "-c", "rm notes"])
    assert (done.returncode, "undo.cannot-save" in done.stderr, notes.exists()) == (126, True, True)
    assert world.run(["bash", "-c", "unknown-program; touch A"]).returncode == 0
    assert "cannot be saved" in world.terminal("bash").answer("rm notes", "y")
    assert not notes.exists()
