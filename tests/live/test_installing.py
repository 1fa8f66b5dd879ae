"""Installs the last commit as users would, and runs the guard from there. It needs a package index.

Each of the oldest and the newest supported Python must be on PATH, as python3.N.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from shellguard.daemon import control
from tests.conftest import git
from tests.e2e.world import World, program

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

CHECKOUT = Path(__file__).parents[2]
OLDEST, NEWEST = "python3.11", "python3.14"
LAST_RELEASE = "3e197fc"  # 0.2.0
LIBRARY_TESTS = ["tests/audit", "tests/config", "tests/cli/test_check.py", "tests/cli/test_install.py"]
INSTALLERS = {"pipx": ["pipx", "install"], "uv": ["uv", "tool", "install"]}


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """Holds the installers, a clone, and what is built from it."""
    folder = tmp_path_factory.mktemp("workshop")
    output_of(sys.executable, "-m", "venv", folder)
    output_of(folder / "bin/pip", "install", *INSTALLERS)
    git(folder, "clone", CHECKOUT, "clone")
    output_of(folder / "bin/uv", "build", "--sdist", "--wheel", "--out-dir", folder, folder / "clone")
    return folder


@pytest.fixture
def world(home):
    (home / "my home").mkdir()
    with closing(World(home / "my home", home.parent / "run")) as world:
        del world.environment["SHELLGUARD_JUDGE"]
        world.environment["PATH"] += os.pathsep + str(world.home / ".local/bin")
        yield world
    control.stop(world.environment)


def online(world, *folders):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return os.environ | {"HOME": str(world.home), "PATH": path, "UV_NATIVE_TLS": "1"}


def assert_it_guards(world, shellguard):
    def verdict(line):
        return json.loads(world.run([shellguard, "check", "--json", line]).stdout)

    assert verdict("git push --force")["rule"] == "git.force-push"
    assert verdict("frobnicate list")["score"] is not None
    assert world.run([shellguard, "install", "claude-code"]).returncode == 0
    for shell in ("bash", "zsh"):
        assert world.run([shellguard, "run", shell, "-c", "touch BLOCKED"]).returncode == 126
        terminal = world.terminal(shell, hook=world.run([shellguard, "init", shell]).stdout)
        terminal.enter("touch BLOCKED")
        terminal.answer("touch ASKED", "y")
        assert world.take() == {"ASKED"}
    assert world.run([shellguard, "install", "bash", "zsh", "opencode"]).returncode == 0
    doctor = world.run([shellguard, "doctor"])
    assert (doctor.returncode, doctor.stdout.count("stopped a test line")) == (0, 4), doctor.stdout


@pytest.mark.parametrize(
    ("installer", "source", "python"),
    [
        ("pipx", "wheel", OLDEST),
        ("pipx", "git", NEWEST),
        ("uv", "wheel", NEWEST),
        ("uv", "git", OLDEST),
        ("uv", "sdist", OLDEST),
    ],
)
def test_an_installed_copy_guards_and_names_the_command_for_an_extra(
    world, workshop, installer, source, python
):
    sources = {
        "wheel": next(workshop.glob("*.whl")),
        "sdist": next(workshop.glob("*.tar.gz")),
        "git": f"git+{(workshop / 'clone').as_uri()}",
    }
    options = {"env": online(world, workshop / "bin"), "cwd": world.home}
    output_of(*INSTALLERS[installer], "--python", program(python), sources[source], **options)
    shellguard = str(world.home / ".local/bin/shellguard")
    assert_it_guards(world, shellguard)

    refusal = world.run([shellguard, "mcp"], "")
    assert refusal.returncode == 2
    output_of(*shlex.split(refusal.stderr.partition("Run: ")[2]), **options)
    assert world.run([shellguard, "mcp"], "").returncode == 0


def test_the_scripts_work_in_a_fresh_clone(world):
    git(world.home, "clone", CHECKOUT, "my clone")
    scripts = world.home / "my clone/scripts"
    assert "shellguard" in output_of(scripts / "shellguard", "--version", env=online(world))
    assert_it_guards(world, str(scripts / "shellguard"))
    assert " passed" in output_of(scripts / "test", "tests/ui/test_cards.py", env=online(world))


def make_environment(world, workshop, python, *requirements):
    """Always at the same path, as `pipx reinstall` does."""
    folder, options = world.home / "environment", {"env": online(world), "cwd": world.home}
    shutil.rmtree(folder, ignore_errors=True)
    output_of(workshop / "bin/uv", "venv", "--python", program(python), folder, **options)
    output_of(workshop / "bin/uv", "pip", "install", "--python", folder, *requirements, **options)
    return str(folder / "bin/shellguard")


def claude_says(world, line, **variables):
    hooks = json.loads((world.home / ".claude/settings.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    result = world.run(["sh", "-c", command], world.event(line), **variables)
    return "deny" if result.returncode == 2 or '"deny"' in result.stdout else "allow"


def test_hooks_outlast_a_newer_python_and_then_follow_the_mode(world, workshop):
    wheel = next(workshop.glob("*.whl"))
    world.run([make_environment(world, workshop, OLDEST, wheel), "install", "bash", "zsh", "claude-code"])
    assert claude_says(world, "touch BLOCKED") == "deny"
    newer = next(filter(shutil.which, (NEWEST, "python3.13", "python3.12")))
    make_environment(world, workshop, newer, wheel)
    for shell in ("bash", "zsh"):
        assert "test.block" in world.run([shell, "-lc", "touch BLOCKED"]).stderr
    assert [claude_says(world, line) for line in ("touch BLOCKED", "ls")] == ["deny", "allow"]

    shutil.rmtree(world.home / "environment")
    for mode, status, verdict in (("on", 0, "allow"), ("strict", 126, "deny")):
        for shell in ("bash", "zsh"):
            result = world.run([shell, "-lc", "true"], SHELLGUARD_MODE=mode)
            assert (result.returncode, "not guarded" in result.stderr) == (status, True)
        assert claude_says(world, "ls", SHELLGUARD_MODE=mode) == verdict


def test_an_upgrade_in_place_under_the_last_releases_running_shells(world, workshop):
    git(workshop, "clone", CHECKOUT, "release")
    git(workshop / "release", "checkout", LAST_RELEASE)
    shellguard = make_environment(world, workshop, OLDEST, workshop / "release")
    world.run([shellguard, "install", "claude-code"])
    for shell in ("bash", "zsh"):
        world.hook_file(shell).write_text(world.run([shellguard, "init", shell]).stdout)
    terminals = [world.terminal(shell) for shell in ("bash", "zsh")]
    world.hook_sandboxes()
    assert world.run(["bash", "-c", "touch BLOCKED"]).returncode == 126

    upgrade = ["pip", "install", "--reinstall-package", "shellguard", next(workshop.glob("*.whl"))]
    output_of(workshop / "bin/uv", *upgrade, "--python", world.home / "environment", env=online(world))
    for terminal in [*terminals, world.terminal("bash"), world.terminal("zsh")]:
        assert "test.block" in terminal.enter("touch BLOCKED")
        terminal.answer("touch ASKED2", "n")
        terminal.answer("touch ASKED", "y")
        terminal.enter("bash -c 'touch A'")
        assert world.take() == {"ASKED", "A"}
    assert "test.block" in world.run(["bash", "-c", "touch BLOCKED"]).stderr
    assert [claude_says(world, line) for line in ("touch BLOCKED", "ls")] == ["deny", "allow"]
    assert world.run([shellguard, "log", "verify"]).returncode == 0


def test_the_lowest_versions_that_are_declared(world, workshop):
    declared = ["--resolution", "lowest-direct", "-r", workshop / "clone/pyproject.toml"]
    shellguard = make_environment(world, workshop, OLDEST, *declared, next(workshop.glob("*.whl")))
    assert_it_guards(world, shellguard)
    for words in (["log"], ["log", "verify"], ["log", "stats"], ["rules"], ["explain", "ls"]):
        result = world.run([shellguard, *words])
        assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr

    # The tests that reach the most of these libraries.
    tools = [
        "pip",
        "install",
        "--python",
        world.home / "environment",
        "pytest",
        "pytest-timeout",
        "hypothesis",
    ]
    output_of(workshop / "bin/uv", *tools, env=online(world))
    python = world.home / "environment/bin/python"
    output_of(python, "-m", "pytest", "-q", *LIBRARY_TESTS, cwd=workshop / "clone", env=online(world))
