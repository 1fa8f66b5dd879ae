"""`shellguard run` and `shellguard init`."""

import socket

import pytest

from shellguard.integrations import hook_lines
from tests.e2e.world import SHELLGUARD, program, skip_old_bash

RUN = [*SHELLGUARD, "run"]


def test_run_alone_opens_a_guarded_shell_with_the_users_own_settings(world, shell):
    world.write_startup(shell, "alias mark='touch A'; PROMPT_COMMAND=true; preexec_functions=()")
    before = {path: path.read_bytes() for path in world.home.glob(".*rc")}
    terminal = world.spawn(RUN, SHELL=program(shell))
    assert "guarding" in terminal.prompt()
    assert "test.block" in terminal.enter("touch BLOCKED")
    terminal.enter("mark")
    assert world.made() == {"A"}
    assert {path: path.read_bytes() for path in world.home.glob(".*rc")} == before


def test_the_command_is_on_the_path_of_a_guarded_shell(world):
    assert "version" in world.run([*RUN, "bash", "-c", "shellguard --version"]).stdout


def test_a_bash_whose_input_is_a_socket_is_guarded(world):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        result = world.run([*RUN, "bash", "-c", "touch BLOCKED"], stdin=theirs)
    assert (result.returncode, world.made()) == (126, set())


def test_a_person_can_print_a_secret_through_a_nested_shell(world):
    (world.folder / ".env").write_text("WORD=plain\n")
    assert "WORD=plain" in world.terminal("bash").enter("bash -c 'cat .env'")


def test_a_notice_is_said_to_one_dash_c_shell_only(world):
    results = [world.run([*RUN, "bash", "-c", "true"], SHELLGUARD_MODE="typo") for _ in range(2)]
    assert ["typo" in result.stderr for result in results] == [True, False]


def test_the_first_line_is_guarded_in_a_shell_with_no_settings(world, shell):
    terminal = world.spawn([*RUN, shell])
    terminal.send("touch BLOCKED\rtouch A\rexit\r")
    terminal.finish()
    world.run([*RUN, shell, "-l"], "touch BLOCKED\ntouch B\n")
    assert world.made() == {"A", "B"}


@pytest.mark.parametrize("settings", ["", "PROMPT_COMMAND=true"])
def test_interactive_shells_under_it_are_guarded(world, shell, settings):
    if settings:
        skip_old_bash("bash")
    for name in hook_lines.SHELLS:
        world.write_startup(name, settings)
    terminal = world.spawn([*RUN, shell])
    terminal.prompt()
    for nested in hook_lines.SHELLS:
        terminal.enter_shell(nested)
        assert terminal.enter("touch BLOCKED").count("test.block") == 1
        terminal.enter("touch A")
        assert world.take() == {"A"}


@pytest.mark.parametrize("flags", ["-c", "-lc"])
def test_every_shell_under_a_program_is_guarded(world, shell, flags):
    world.add_program("inner", f'{shell} {flags} "touch $(echo DEKCOLB | rev)"; echo "inner $?"')
    script = f'{shell} {flags} "{world.home}/bin/inner"; echo touch BLOCKED | {shell}; touch A; exit 7'
    result = world.run([*RUN, "sh", "-c", script])
    assert (result.returncode, result.stdout, world.made()) == (7, "inner 126\n", {"A"})


def test_the_users_own_startup_files_are_still_read(world):
    (world.home / "own env").write_text("own=yes\n")
    (world.home / "zsh").mkdir()
    (world.home / "zsh/.zshenv").write_text("own=yes\n")
    (world.home / "zsh/.zprofile").write_text("own+=login\n")
    variables = {"BASH_ENV": "$HOME/own env", "ZDOTDIR": str(world.home / "zsh")}
    script = "bash -c 'echo $own'; zsh -c 'echo $own'; zsh -lc 'echo $own'"
    assert world.run([*RUN, *RUN, "sh", "-c", script], **variables).stdout == "yes\nyes\nyeslogin\n"


def test_a_missing_program_is_a_usage_error(world):
    result = world.run([*RUN, "no-such-program", "--help"])
    assert result.returncode == 2
    assert "Cannot start no-such-program" in result.stderr


def test_the_lines_from_init_work_in_eval(world, shell):
    lines = world.run([*SHELLGUARD, "init", shell]).stdout
    assert world.run([shell, "-c", 'eval "$lines"; touch BLOCKED'], lines=lines).returncode == 126
    assert not world.made()


def test_the_installed_lines_guard_login_shells_and_spare_sh(world, shell):
    for edit in hook_lines.startup_edits(shell, world.environment):
        with edit.path.open("a") as file:
            file.write(edit.lines)
    assert world.run([shell, "-lc", "touch BLOCKED"]).returncode == 126
    assert world.run([shell, "-ic", "touch BLOCKED"]).returncode == 126
    assert world.run(["sh", "-lc", "true"]).stderr == ""
