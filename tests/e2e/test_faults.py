"""Each fault has an outcome from the mode table, and none hangs or ends a shell."""

import os
import shutil
import signal
import stat
import sys

import pytest

from shellguard import locations
from shellguard.daemon import control
from shellguard.daemon.transport import folder
from shellguard.integrations.agent_commands import agent_command
from tests.e2e.world import SHELLGUARD, skip_old_bash, wait_until


@pytest.fixture
def world(lone_world):
    lone_world.hook_sandboxes()
    return lone_world


@pytest.fixture
def runtime(world):
    return locations.runtime_folder(world.environment)


def is_guarded(world, shell="bash", **options):
    return "test.block" in world.run([shell, "-c", "touch BLOCKED"], **options).stderr and not world.made()


def suspend(daemon):
    """Its threads go on until one of them has taken the signal."""
    daemon.suspend()
    wait_until(lambda: control.is_suspended(daemon))


def install_at(world, path):
    """A copy of the hooks, with a Python that can be taken away."""
    shutil.copytree(locations.HOOKS, path)
    (path / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (path / "python").chmod(0o755)
    for shell in ("bash", "zsh"):
        variables = f'SHELLGUARD_PYTHON="{path}/python" SHELLGUARD_HOOKS="{path}"'
        world.hook_file(shell).write_text(f'export {variables}; . "{path}/hook.{shell}"\n')
    world.hook_sandboxes()


def test_fifty_shells_at_once_start_one_daemon_and_each_get_their_own_answer(world):
    names = [f"BLOCKED{number}" if number % 3 else f"A{number}" for number in range(50)]
    shells = [world.start([("bash", "zsh")[len(name) % 2], "-c", f"touch {name}"]) for name in names]
    for name, shell in zip(names, shells, strict=True):
        errors = shell.communicate()[1]
        assert f"touch {name}\n" in errors if "BLOCKED" in name else errors == ""
    assert world.made() == {name for name in names if "BLOCKED" not in name}


def test_the_daemon_keeps_nothing_of_its_starter(world, runtime):
    (world.folder / "msgspec.py").write_text("open('A', 'w')")
    assert is_guarded(world, PYTHONPATH=str(world.folder), SHELLGUARD_MODE="strict")
    daemon = control.process(world.environment)
    assert (daemon.cwd(), daemon.terminal()) == ("/", None)
    assert set(daemon.environ()) == {"HOME", "LANG", "PATH"}
    assert stat.S_IMODE(runtime.stat().st_mode) == 0o700


def test_the_daemon_commands(world):
    def daemon(command):
        result = world.run([*SHELLGUARD, "daemon", command])
        return result.returncode, "not running" not in result.stdout

    commands = ("status", "start", "start", "status", "stop", "stop")
    assert list(map(daemon, commands)) == [(1, False), (0, True), (0, True), (0, True), (0, True), (0, False)]


def test_a_daemon_that_is_killed_or_stopped_in_mid_request_is_replaced(world, runtime):
    for signals, shell in (([], "zsh"), ([signal.SIGKILL], "bash")):
        daemon = world.daemon()
        suspend(daemon)
        with world.start([shell, "-c", "touch BLOCKED"]) as waiting:
            wait_until(lambda: list(runtime.glob("*.q")))
            for number in signals:
                daemon.send_signal(number)
            assert "test.block" in waiting.communicate()[1]
        assert control.process(world.environment) not in (None, daemon)


def test_a_stale_process_id_gets_no_signal(world, runtime):
    world.daemon().kill()
    with world.start(["cat"]) as bystander:
        (runtime / folder.PID).write_text(f"{bystander.pid} 1.00\n")
        assert not control.stop(world.environment)
        assert is_guarded(world)
        assert bystander.poll() is None


def test_a_plain_file_in_place_of_the_bell(world, runtime):
    (folder.prepare(world.environment) / folder.WAKE_UP).touch()
    assert is_guarded(world)
    assert control.status(world.environment).answers


def test_the_callers_umask_does_not_lock_the_daemon_out(world, runtime):
    assert world.run(["sh", "-c", "umask 777; bash -c 'touch BLOCKED'"]).returncode == 126
    assert (runtime / "lock").stat().st_mode & 0o777 == 0o600


def test_a_deleted_runtime_folder(world, runtime):
    daemon = world.daemon()
    shutil.rmtree(runtime)
    assert is_guarded(world)
    wait_until(lambda: not daemon.is_running() or daemon.status() == "zombie")


def test_a_runtime_folder_that_is_not_ours_is_never_used(world, runtime, tmp_path):
    if os.geteuid() == 0:
        runtime.mkdir(mode=0o700)
        os.chown(runtime, 12345, 12345)
    else:
        runtime.symlink_to(tmp_path)
    assert is_guarded(world)
    assert world.run(["zsh", "-c", 'touch "$name"'], name="BLOCKED").returncode == 126
    assert not list(runtime.iterdir())
    assert world.logged(2)[0] == ("block", "touch BLOCKED")


def test_a_disk_too_full_for_the_request(world):
    world.daemon()
    # Past the limit a write fails, as it does on a full disk.
    result = world.run(["sh", "-c", "trap '' XFSZ; ulimit -f 0; exec bash -c 'touch BLOCKED'"])
    assert (result.returncode, "test.block" in result.stderr) == (126, True)


def test_slots_that_dead_shells_left_claimed(world, runtime):
    world.daemon()
    for slot in folder.SLOTS:
        (runtime / folder.request_name(slot)).touch()
    assert is_guarded(world)


def test_a_broken_config_a_broken_log_and_a_deleted_working_folder(world):
    assert is_guarded(world)
    world.logged(1)
    (locations.state_folder(world.environment) / "log.sqlite3").write_text("not a database")
    world.configure("mode = [")
    assert "config.toml" in world.run(["bash", "-c", "true"]).stderr
    assert is_guarded(world)
    control.stop(world.environment)
    for shell in ("bash", "zsh"):
        line = f'mkdir gone; cd gone; rmdir ../gone; exec {shell} -c "touch ~/BLOCKED"'
        assert world.run(["sh", "-c", line]).returncode == 126


@pytest.mark.parametrize("trap", ["", "trap 'echo caught' INT"])
def test_an_interrupt_during_a_check_drops_the_line(world, runtime, shell, trap):
    if trap:
        skip_old_bash(shell)
    daemon = world.daemon()
    terminal = world.terminal(shell, before=trap)
    suspend(daemon)
    terminal.send("touch A\r")
    wait_until(lambda: list(runtime.glob("*.q")))
    terminal.enter("", "\x03")
    daemon.resume()
    terminal.send("touch BLOCKED\r")  # bash may show a second prompt first
    terminal.expect("test.block")
    terminal.prompt()
    terminal.enter("touch B")
    assert world.made() == {"B"}


def test_a_new_terminal_starts_the_daemon(world):
    world.terminal("bash")
    assert wait_until(lambda: control.status(world.environment)).answers


def test_a_later_installation_replaces_the_daemon(world, tmp_path):
    daemon = world.daemon()
    install_at(world, tmp_path / "new place")
    assert is_guarded(world)
    assert control.process(world.environment) != daemon


def test_an_uninstall_under_running_shells(world, shell, tmp_path):
    install_at(world, tmp_path / "hooks")
    (tmp_path / "hooks/python").unlink()
    lenient, strict = world.terminal(shell), world.terminal(shell, SHELLGUARD_MODE="strict")
    shutil.rmtree(tmp_path / "hooks")
    assert all("runs unchecked" in lenient.enter("touch A") for _ in range(2))
    strict.answer("touch B", "")
    strict.answer("touch C", "y")
    assert world.made() == {"A", "C"}


@pytest.mark.parametrize(
    ("configured", "variable", "runs", "warns"),
    [
        ("", "", True, True),
        ("", "Off", True, False),
        ("", "1", False, True),
        ("", "guarded", False, True),
        ("", "nonsense", False, True),
        ('mode = "strict"\r\n', "off", False, True),
        ('# mode = "strict"\n', "on", True, True),
    ],
)
def test_with_no_checker_the_mode_decides(world, tmp_path, configured, variable, runs, warns):
    install_at(world, tmp_path / "hooks")
    (tmp_path / "hooks/python").unlink()
    world.configure(configured)
    for shell in ("bash", "zsh"):
        result = world.run([shell, "-c", "true"], SHELLGUARD_MODE=variable)
        assert (result.returncode, bool(result.stderr)) == (0 if runs else 126, warns)
    command = agent_command("gemini")
    command[3] = "/no/python"
    result = world.run(command, "{}", SHELLGUARD_MODE=variable)
    assert (result.returncode, result.stdout) == ((0, "{}") if runs else (2, ""))


def test_with_no_checker_a_projects_strict_mode_holds(world, tmp_path):
    install_at(world, tmp_path / "hooks")
    (tmp_path / "hooks/python").unlink()
    (world.folder / ".shellguard.toml").write_text("mode = 'guarded'")
    (world.folder / "below").mkdir()
    assert world.run(["bash", "-c", "true"], cwd=world.folder / "below").returncode == 126


def test_many_shells_on_a_cold_daemon_start_few_pythons(world, tmp_path):
    install_at(world, tmp_path / "hooks")
    python = tmp_path / "hooks/python"
    python.write_text(python.read_text().replace("exec", f"echo >> '{tmp_path}/starts'; exec"))
    os.remove(tmp_path / "hooks/version")  # or this copy would replace the daemon
    shells = [world.start(["bash", "-c", "touch BLOCKED"]) for _ in range(80)]
    assert all("test.block" in shell.communicate()[1] for shell in shells)
    assert len((tmp_path / "starts").read_text()) <= 8


def test_no_to_a_card_holds_when_the_checker_goes_meanwhile(world, shell, tmp_path):
    install_at(world, tmp_path / "hooks")
    terminal = world.terminal(shell)
    terminal.card("touch ASKED")
    shutil.rmtree(tmp_path / "hooks")
    terminal.enter("n")
    assert not world.made()


def test_the_daemon_preloads_the_judge_that_its_starter_names(lone_world, judge, tmp_path):
    (tmp_path / "shellguard").mkdir()
    (tmp_path / "shellguard/config.toml").write_text('[judge]\nuse = ["tev1"]\n')
    variables = {"SHELLGUARD_JUDGE": "", "SHELLGUARD_JUDGE_URL": judge.url, "SHELLGUARD_ALLOWLIST": "0"}
    control.start(lone_world.environment | variables | {"XDG_CONFIG_HOME": str(tmp_path)})
    wait_until(judge.asked.is_set)
