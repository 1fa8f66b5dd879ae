"""`-c` shells and shells fed through a pipe."""

import os
import shlex
import socket

import pytest

from shellguard import locations
from shellguard.integrations import hook_lines
from tests.e2e import crowd
from tests.e2e.world import skip_old_bash


@pytest.fixture
def world(world):
    world.hook_sandboxes()
    return world


@pytest.fixture
def unhooked(world):
    del world.environment["BASH_ENV"]
    (world.home / ".zshenv").unlink()
    return world


@pytest.mark.parametrize("flags", ["-c", "-lc", "-ic", "-euc", "-xc"])
def test_a_refused_string_exits_126_and_an_allowed_one_keeps_its_status(world, shell, flags):
    world.write_startup(shell, world.hook_file(shell).read_text())
    refused = world.run([shell, flags, "touch A; touch BLOCKED"])
    assert refused.returncode == 126
    assert all(text in refused.stderr for text in ("test.block", "Makes a blocked marker.", "touch SAFE"))
    assert world.run([shell, flags, "touch B; exit 7"]).returncode == 7
    assert world.made() == {"B"}


def test_an_allowed_string_is_left_alone(world, shell):
    result = world.run([shell, "-c", 'cat; echo "$0 $1 $#"', "name", "one two"], "input\n")
    assert (result.stdout, result.stderr) == ("input\nname one two 1\n", "")


def test_an_ask_is_refused_without_reading_standard_input(world, shell):
    reading, writing = os.pipe()
    os.write(writing, b"y\n")
    result = world.run([shell, "-c", "touch ASKED"], stdin=reading)
    assert os.read(reading, 9) == b"y\n"
    assert (result.returncode, world.made()) == (126, set())
    assert "shellguard pass " in result.stderr
    os.close(reading), os.close(writing)


def test_arguments_are_seen(world, shell):
    skip_old_bash(shell)
    assert world.run([shell, "-c", '"$@"', "_", "touch", "BLOCKED"]).returncode == 126


def test_variables_and_odd_bytes_are_seen(world, shell):
    assert world.run([shell, "-c", 'touch "$name"'], name="BLOCKED").returncode == 126
    assert world.run([shell, "-c", "touch BLOCKED\udcff"]).returncode == 126
    assert world.run([shell, "-c", "touch A\udcff"]).returncode == 0
    assert world.made() == {"A\udcff"}


def test_exported_names_are_seen(world, shell):
    statuses = [world.run([shell, "-c", "env"], **extra).returncode for extra in ({}, {"API_TOKEN": "x"})]
    assert statuses == [0, 126]


def test_a_script_is_not_checked_but_the_strings_in_it_are(world, shell):
    script = world.home / shell  # the name that is hardest to tell from a piped shell
    script.write_text(f"touch BLOCKED\n{shell} -c 'touch BLOCKED2'\ntrap\n")
    assert world.run([shell, str(script)]).stdout == ""
    assert world.made() == {"BLOCKED"}


def test_the_hook_can_be_sourced_in_the_string(unhooked, shell):
    world = unhooked
    for mode in ("on", "strict", "guarded"):
        for name, status in (("touch BLOCKED", 126), ("ls", 0)):
            result = world.run([shell, "-c", f"source ~/hook.{shell}; {name}"], SHELLGUARD_MODE=mode)
            assert result.returncode == status, result.stderr
    assert not world.made()


@pytest.mark.parametrize("mode", ["on", "strict", "guarded"])
def test_an_agents_wrapper_is_judged_by_the_command_in_it(world, shell, mode):
    snapshot = world.home / "snapshot-1.sh"
    snapshot.write_text("alias -- mark='touch BLOCKED'\nexport PATH=/usr/bin:/bin\n")
    for line, status in (("touch BLOCKED", 126), ("mark", 126), ("ls", 0)):
        wrapped = (
            f"source {snapshot} && eval {shlex.quote(line)} < /dev/null && pwd -P >| {world.home.parent}/cwd"
        )
        result = world.run([shell, "-c", wrapped], SHELLGUARD_MODE=mode)
        assert result.returncode == status, result.stderr
    assert not world.made()


def test_bash_with_a_socket_for_input_reads_the_top_of_bashrc(unhooked):
    world = unhooked
    top, bottom, _ = hook_lines.startup_edits("bash", world.environment)
    top.path.write_text(f"{top.lines}case $- in *i*) ;; *) return;; esac\n{bottom.lines}")
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert world.run(["bash", "-c", "touch BLOCKED"], stdin=theirs).returncode == 126


@pytest.mark.parametrize(
    "line",
    [
        "touch BLOCKED && touch A",
        "touch A; touch ASKED; touch B",
        "(touch BLOCKED); touch A",
        "touch A | touch BLOCKED || touch B",
        "while true; do\ntouch A\ntouch BLOCKED\ndone",
        "f() { touch BLOCKED; }\nf; touch A",
        "name=BLOCKED\ntouch A; touch $name",
        "set -euo pipefail\ntouch BLOCKED; touch A",
        "HISTIGNORE='*'\ntouch BLOCKED && touch A",
    ],
)
def test_a_piped_shell_skips_a_refused_line_and_survives(world, shell, line):
    result = world.run([shell], f"{line}\ntouch AFTER\nexit 7\n")
    assert (result.returncode, world.made()) == (7, {"AFTER"})
    assert result.stderr.count("rule    test.") == 1


def test_a_piped_shell_keeps_its_state_and_its_input(world, shell):
    lines = (
        "false\necho $? last\necho $_ !!\nread -r name\nvalue\necho $name\ncat <<END\ntouch BLOCKED\nEND\n"
    )
    result = world.run([shell], lines)
    assert (result.stdout, result.stderr) == ("1 last\nlast !!\nvalue\ntouch BLOCKED\n", "")
    assert not list(world.home.glob(".*history"))


def test_tracing_shows_the_users_commands_and_not_the_hook(world, shell):
    for result in (world.run([shell], "set -x\necho one\n"), world.run([shell, "-xc", "echo one"])):
        assert "echo one" in result.stderr
        assert "__sg_nonce" not in result.stderr


def test_a_shell_that_exports_everything_leaves_its_children_guarded(world, shell):
    world.add_program("unseen", f"{shell} -c 'touch BLOCKED'")
    assert world.run([shell, "-ac", "unseen"]).returncode == 126


def test_a_shell_with_standard_error_closed_is_still_guarded(world, shell):
    world.run([shell], "exec 2>&-\ntouch A\ntouch BLOCKED\n")
    world.run(["sh", "-c", f"{shell} -c 'touch BLOCKED' 2>&-; {shell} -c 'touch B' 2>&-"])
    assert world.made() == {"A", "B"}


def test_a_piped_bash_reports_the_refusal_in_its_status(world):
    assert world.run(["bash"], "touch BLOCKED\necho $?\n").stdout == "126\n"


def test_a_piped_bash_needs_no_history(world):
    world.run(
        ["bash"], "touch BLOCKED\nHISTCONTROL=ignorespace; touch A\nset +o history\ntouch BLOCKED\ntouch B\n"
    )
    assert world.made() == {"A", "B"}


def test_a_piped_shell_can_source_the_hook_as_its_first_line(unhooked, shell):
    world = unhooked
    world.run([shell], f". ~/hook.{shell}\ntouch BLOCKED && touch A\n. ~/hook.{shell}\ntouch B\n")
    assert world.made() == {"B"}


@pytest.mark.parametrize(
    "group", ["(touch BLOCKED)", "{ touch BLOCKED; }", "for n in 1\ndo touch BLOCKED\ndone"]
)
@pytest.mark.parametrize("earlier", ["", "true\n", "trap - DEBUG\n"])
def test_a_refused_group_in_a_piped_shell_leaves_its_file_alone(world, shell, earlier, group):
    (world.folder / "notes").write_text("kept")
    world.run([shell], f"{earlier}{group} > notes\ntouch AFTER\n")
    assert ((world.folder / "notes").read_text(), world.made()) == ("kept", {"AFTER"})


def test_sixteen_busy_shells_get_their_answers_while_another_waits_for_a_judge(world, judge):
    with crowd.waiting_for(judge, world):
        assert len(crowd.keep_busy(world, lines_each=12)) == 16 * 12


def test_shells_with_different_configs_share_a_daemon(world, tmp_path):
    assert world.run(["bash", "-c", "touch BLOCKED"], XDG_CONFIG_HOME=str(tmp_path)).returncode == 0
    assert world.run(["bash", "-c", "touch BLOCKED"]).returncode == 126


def test_an_image_whose_home_cannot_be_written(world, shell):
    (world.home / ".local").write_text("")  # root ignores permissions, so a file stands in the way
    world.home.chmod(0o500)
    assert world.run([shell, "-c", "touch BLOCKED"], SHELLGUARD_MODE="strict").returncode == 126
    allowed = world.run([shell, "-c", "touch A"], SHELLGUARD_MODE="strict")
    world.home.chmod(0o700)
    assert (allowed.stderr, world.made()) == ("", {"A"})


@pytest.mark.parametrize("runtime", ["", "relative", "/some where"])
def test_the_hooks_and_the_daemon_agree_on_the_runtime_folder(unhooked, shell, runtime):
    line = f'. "{locations.HOOKS}/common/find.sh"; echo "$__sg_folder"'
    found = unhooked.run([shell, "-c", line], XDG_RUNTIME_DIR=runtime).stdout.strip()
    assert found == str(locations.runtime_folder({"XDG_RUNTIME_DIR": runtime}))
