"""What an earlier release installed keeps working, and a guard that is gone says so."""

import dataclasses
import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

import shellguard
from shellguard import locations
from shellguard.daemon import control
from shellguard.daemon.transport import folder, wire
from shellguard.integrations import hook_lines
from tests.cli.running import run
from tests.e2e.world import program

# As 0.2.0 wrote them.
OLD_HOOKS = locations.SHIPPED / "shell"
OLD_LINES = """\
if [ -r {hooks}/hook.{shell} ]; then
  export SHELLGUARD_PYTHON={python} SHELLGUARD_HOOKS={hooks};
  . {hooks}/hook.{shell};
fi
"""


def old_lines(shell, hooks=OLD_HOOKS):
    return OLD_LINES.format(hooks=f"'{hooks}'", python=f"'{sys.executable}'", shell=shell)


def test_start_up_lines_from_0_2(world, shell):
    world.hook_file(shell).write_text(old_lines(shell))
    world.hook_sandboxes()
    terminal = world.terminal(shell)
    terminal.enter("touch BLOCKED")
    terminal.answer("touch ASKED", "y")
    assert world.run([shell, "-c", "touch BLOCKED"]).returncode == 126
    world.run([shell], "touch BLOCKED\ntouch A\n")
    assert world.made() == {"ASKED", "A"}


def test_the_variables_that_a_0_2_shell_exported(world, shell):
    exported = {
        "BASH_ENV": str(OLD_HOOKS / "child.bash"),
        "ZDOTDIR": str(OLD_HOOKS / "run"),
        "SHELLGUARD_HOOKS": str(OLD_HOOKS),
        "SHELLGUARD_PYTHON": sys.executable,
    }
    statuses = [world.run([shell, "-c", line], **exported).returncode for line in ("touch BLOCKED", "true")]
    assert statuses == [126, 0]


def test_an_agents_command_from_0_2_starts_a_cold_daemon(lone_world):
    command = ["bash", "-p", str(OLD_HOOKS / "agent.bash"), sys.executable, "", "claude-code"]
    denied, allowed = (lone_world.run(command, lone_world.event(line)) for line in ("touch BLOCKED", "ls"))
    assert json.loads(denied.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert (allowed.returncode, allowed.stdout) == (0, "")


def test_the_names_that_a_0_2_shell_still_uses(lone_world):
    request = wire.write_request("1.1", [("kind", "sandbox"), ("pid", "1"), ("cwd", "/"), ("line", "ls")])
    result = lone_world.run([sys.executable, "-m", "shellguard.daemon.rescue"], request.decode())
    assert result.stdout == "1.1 allow \n"
    assert (locations.runtime_folder(lone_world.environment) / "bell").is_fifo()


def test_the_python_api_of_0_2(project):
    verdict = shellguard.check("git push --force", cwd=project)
    assert isinstance(verdict, shellguard.Verdict)
    assert dataclasses.asdict(verdict).keys() >= {"verdict", "stage", "rule", "reason", "safer", "score"}
    assert (verdict.verdict, verdict.stage, verdict.rule) == ("block", "rule", "git.force-push")
    assert "git.force-push" in str(shellguard.explain("git push --force", cwd=project))


def test_the_hooks_carry_the_packages_version():
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]
    assert (locations.HOOKS / "version").read_text().strip() == declared


@pytest.mark.parametrize("version", ["0.0.1", None])
def test_an_older_installation_leaves_the_daemon_alone(lone_world, tmp_path, version):
    daemon = lone_world.daemon()
    hooks = shutil.copytree(locations.HOOKS, tmp_path / "older")
    (hooks / "version").write_text(version) if version else (hooks / "version").unlink()
    lone_world.hook_file("bash").write_text(old_lines("bash", hooks))
    lone_world.hook_sandboxes()
    assert lone_world.run(["bash", "-c", "touch BLOCKED"]).returncode == 126
    assert control.process(lone_world.environment) == daemon


def test_a_daemon_from_0_2_is_replaced(lone_world):
    daemon = lone_world.daemon()
    (locations.runtime_folder(lone_world.environment) / folder.ready_name(daemon.pid)).unlink()
    lone_world.hook_sandboxes()
    assert lone_world.run(["bash", "-c", "touch BLOCKED"]).returncode == 126
    assert control.process(lone_world.environment) not in (None, daemon)


@pytest.fixture
def gone(world):
    for shell in hook_lines.SHELLS:
        lines = hook_lines.init_lines(shell).replace(str(locations.HOOKS), str(world.home / "gone"))
        world.hook_file(shell).write_text(lines)
    return world


@pytest.mark.parametrize(
    ("configured", "variable", "runs"),
    [("", "", True), ("", "Watch", True), ("", "1", False), ('mode = "guarded"\n', "off", False)],
)
def test_with_the_files_gone_the_mode_decides(gone, shell, configured, variable, runs):
    gone.configure(configured)
    gone.hook_sandboxes()
    for result in (
        gone.run([shell, "-c", "touch A"], SHELLGUARD_MODE=variable),
        gone.run([shell], "touch A\n", SHELLGUARD_MODE=variable),
    ):
        assert (result.returncode, result.stderr.count("not guarded")) == (0 if runs else 126, 1)
    assert bool(gone.made()) == runs


def test_with_the_files_gone_a_strict_terminal_asks_and_a_script_runs(gone, shell):
    gone.write_startup(shell, gone.hook_file(shell).read_text())
    for answer, status in (("n", 126), ("y", 7)):
        terminal = gone.spawn([program(shell)], SHELLGUARD_MODE="strict")
        terminal.expect("Go on unguarded")
        terminal.send(f"{answer}\rexit 7\r")
        assert terminal.finish() == status
    if shell == "zsh":  # an old bash does not tell a script from a pipe
        gone.hook_sandboxes()
        assert gone.run([shell, os.devnull], SHELLGUARD_MODE="strict").returncode == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")
def test_root_with_a_users_home_leaves_nothing_of_its_own_there(tmp_path, monkeypatch):
    os.chown(tmp_path, 12345, 12345)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert not locations.state_folder().is_relative_to(tmp_path)
    assert run("install", "zsh", "opencode").exit_code == 0
    assert {path.lstat().st_uid for path in tmp_path.rglob("*")} == {12345}
