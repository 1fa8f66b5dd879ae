"""`shellguard install sandbox`, under the programs with which agent frameworks run commands."""

import json
import os
import subprocess
import sys

import pytest

from tests.e2e.image import throwaway_image
from tests.e2e.world import SHELLGUARD, wait_until

DELETE = "rm -r data"
RUNNERS = {
    "subprocess": [
        sys.executable,
        "-c",
        "import subprocess, sys; exit(subprocess.call(sys.argv[1], shell=True))",
    ],
    "system": [sys.executable, "-c", "import os, sys; exit(os.system(sys.argv[1]) >> 8)"],
    "sh": ["sh", "-e", "-o", "nounset", "-c", "--"],
    "login": ["bash", "-lc"],
    "zsh": ["zsh", "-c"],
    "BASH_ENV": ["env", "BASH_ENV=/etc/shellguard.bash", "bash", "-c"],
}
NODE_EXEC = ["node", "-e", "child_process.exec(process.argv[1], error => process.exit(error?.code ?? 0))"]
SAME_IN_SH = [
    ["-c", 'env; echo "$0 $# $-"; ls /proc/self/fd; cat; exit 3'],
    ["-euc", 'echo "$0" "$@"; no-such-program', "name", "a b", ""],
    ["-c", "[[ a ]]; echo {a,b} $BASH_VERSION"],
    ["script", "-c", "touch BLOCKED"],
]
SWE_REX = """
import asyncio, json, sys
from swerex.runtime.abstract import BashAction, CreateBashSessionRequest
from swerex.runtime.local import LocalRuntime

async def main():
    runtime = LocalRuntime()
    await runtime.create_session(CreateBashSessionRequest())
    actions = [BashAction(command=line, check="silent", timeout=20) for line in sys.argv[1:]]
    seen = [await runtime.run_in_session(action) for action in actions]
    print(json.dumps([[one.exit_code, one.output.strip()] for one in seen]))

asyncio.run(main())
"""


@pytest.fixture
def plain_image(world, tmp_path):
    (world.folder / "data").mkdir()
    (world.folder / "data/marker").write_text("the only copy")
    with throwaway_image(world, tmp_path) as image:
        yield image


@pytest.fixture
def image(plain_image):
    plain_image.shellguard("install", "sandbox")
    return plain_image


def is_kept(world):
    return (world.folder / "data/marker").exists()


def test_each_way_to_run_a_string_is_refused_a_delete_and_goes_on(image, world):
    for name, runner in RUNNERS.items():
        assert (image.run([*runner, DELETE]).returncode, is_kept(world)) == (126, True), name
        assert image.run([*runner, "touch A; exit 7"]).returncode == 7, name
        assert world.take() == {"A"}


@pytest.mark.live
def test_nodes_exec_is_refused_a_delete_and_goes_on(image, world):
    assert [image.run([*NODE_EXEC, line]).returncode for line in (DELETE, "touch A")] == [126, 0]
    assert (is_kept(world), world.made()) == (True, {"A"})


def test_piped_and_interactive_shells_are_refused_with_no_card(image, world, shell):
    image.run([shell], f"{DELETE}\ntouch A\n", BASH_ENV="/etc/shellguard.bash")
    image.run([shell, "-l"], f"{DELETE}\ntouch B\n")
    world.write_startup(shell, "")
    terminal = image.spawn([shell])
    terminal.prompt()
    assert "needs a person" in terminal.enter(DELETE)
    terminal.enter("touch C")
    assert (is_kept(world), world.made()) == (True, {"A", "B", "C"})


def test_an_agent_in_tmux_cannot_answer_for_itself(image, world):
    tmux = ["tmux", "-S", str(world.home / "tmux")]
    setup = """export PROMPT_COMMAND='export PS1="ready> "' PS0='' PS2=''"""
    assert image.run([*tmux, "new-session", "-d", "bash"]).returncode == 0
    try:
        for line in (setup, DELETE, "y", "touch A"):
            image.run([*tmux, "send-keys", line, "Enter"])
        wait_until(world.made)
        assert "needs a person" in image.run([*tmux, "capture-pane", "-pJ", "-S-50"]).stdout
    finally:
        image.run([*tmux, "kill-server"])
    assert is_kept(world)


@pytest.mark.live
@pytest.mark.timeout(600)
def test_swe_rex_is_refused_a_delete_and_goes_on(image, world):
    tools = world.home / "tools"
    pip = [f"{tools}/bin/pip", "install", "-q", "swe-rex", "aiohttp"]
    for step in ([sys.executable, "-m", "venv", str(tools)], pip):
        subprocess.run(step, check=True)
    lines = ["echo first", DELETE, "PROMPT_COMMAND= PS0=", DELETE, "cat <<END\nlast\nEND"]
    result = image.run([f"{tools}/bin/python", "-c", SWE_REX, *lines])
    first, refused, quiet, again, last = json.loads(result.stdout or "null") or pytest.fail(result.stderr)
    assert (first, quiet, last) == ([0, "first"], [0, ""], [0, "last"])
    assert all(status == 130 and "needs a person" in output for status, output in (refused, again))
    assert is_kept(world)


def test_sh_is_the_same_in_all_else(plain_image, world):
    def outcomes():
        results = [plain_image.run(["/bin/sh", *words], "input", PS1="own") for words in SAME_IN_SH]
        return [(result.returncode, result.stdout, result.stderr) for result in results]

    (world.folder / "script").write_text('echo "$0" "$@"\n')
    before = outcomes()
    plain_image.shellguard("install", "sandbox")
    assert outcomes() == before


def test_install_repeats_and_uninstall_undoes_it(plain_image):
    def files():
        listing = "ls -Al /etc/*bash* /etc/profile.d /etc/zsh /etc/apt/apt.conf.d /usr/local/lib | cut -c1-10"
        return plain_image.run(
            ["bash", "-c", f"readlink /bin/sh; cat /etc/*bashrc /etc/zsh/*; {listing}"]
        ).stdout

    before = files()
    assert "/bin/sh" in plain_image.shellguard("install", "sandbox", "--dry-run")
    assert files() == before
    assert "ENV BASH_ENV" in plain_image.shellguard("install", "sandbox")
    assert "already installed" in plain_image.shellguard("install", "sandbox")
    assert (
        plain_image.run(
            ["find", "/etc/shellguard.bash", "/usr/local/lib/shellguard", "!", "-perm", "-o=r"]
        ).stdout
        == ""
    )
    plain_image.shellguard("uninstall", "sandbox")
    assert files() == before


def test_doctor_tests_it_and_misses_bash_env(image):
    assert "FAIL  sandbox" in image.run([*SHELLGUARD, "doctor"]).stdout
    result = image.run([*SHELLGUARD, "doctor"], BASH_ENV="/etc/shellguard.bash")
    assert (result.returncode, "ok    sh " in result.stdout, "not guarded: bash" in result.stdout) == (
        0,
        True,
        False,
    )


@pytest.mark.live
@pytest.mark.timeout(600)
def test_apt_works_and_leaves_sh_guarded(image, world):
    variables = {**os.environ, **world.environment, "PATH": "/usr/sbin:/usr/bin", "SHELLGUARD_MODE": "strict"}
    for words in (["update"], ["install", "-y", "--reinstall", "dash", "hello"], ["purge", "-y", "hello"]):
        result = image.run(["apt-get", *words], **variables)
        assert (result.returncode, "shellguard" in result.stderr) == (0, False), result.stderr
    assert (image.run(["sh", "-c", DELETE]).returncode, is_kept(world)) == (126, True)
