"""The wrappers of Claude Code, Codex and Gemini CLI, as the hook in their shells sees them."""

import shlex

import pytest

from shellguard.analysis.agent_wrappers import without_boilerplate
from tests.conftest import write_files


def codex(world, line, extra=""):
    (world.home / "snapshot.sh").write_text("export PATH=/usr/bin:/bin\n")
    return (
        f"__SAVED=\"${{CODEX_VERSION+x}}\"\n\nif . '{world.home}/snapshot.sh' >/dev/null 2>&1; then :; fi\n"
        'if [ -n "${__SAVED}" ]; then export CODEX_VERSION="${__SAVED}"\n'
        "else builtin unset CODEX_VERSION 2>/dev/null || command unset CODEX_VERSION; fi\n"
        f"export PATH='/opt/agent':\"$PATH\"\n{extra}\nexec '/bin/bash' -c {shlex.quote(line)}"
    )


def gemini(world, line, extra=""):
    folder = world.home / f"gemini-shell-{len(list(world.home.iterdir()))}"
    folder.mkdir()
    return (
        f"shopt -u promptvars nullglob; _bgpids_file={folder}/bgpids.tmp\n"
        f"(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n{line}\n)\n{extra}__code=$?\nexit $__code"
    )


def claude_code(world, line, extra=""):
    """As when its snapshot has failed."""
    tidying = f"case $LD_LIBRARY_PATH in *) {extra}LD_LIBRARY_PATH=; unset -v __cc_lib_rest;; esac"
    return (
        f"\\builtin shopt -u extglob 2>/dev/null || true"
        f" && {{ 'eval' {shlex.quote(tidying)} 2>/dev/null || :; }}"
        f" && eval {shlex.quote(line)} < /dev/null && pwd -P >| {world.home}/cwd"
    )


@pytest.fixture(params=[claude_code, codex, gemini])
def status_of(request, world):
    world.hook_sandboxes()
    world.configure('mode = "guarded"\n')
    return lambda *parts: world.run(["bash", "-c", request.param(world, *parts)]).returncode


def test_the_command_inside_is_judged_and_can_be_passed(world, status_of):
    assert status_of("echo 'a b'") == 0
    assert status_of("touch BLOCKED") == 126
    world.give_pass()
    assert [status_of("touch BLOCKED") for _ in range(2)] == [0, 126]


@pytest.mark.parametrize(
    "extra",
    ["touch BLOCKED\n", 'A="$(touch BLOCKED)"\n', "A='' touch BLOCKED\n", "if touch BLOCKED; then :; fi\n"],
)
def test_nothing_hides_in_the_wrapper(world, status_of, extra):
    assert status_of("ls -a", extra) == 126
    assert not world.made()


@pytest.mark.parametrize(("line", "status"), [("ls", 0), ("frobnicate", 126), ("LD_LIBRARY_PATH=.; ls", 126)])
def test_claude_codes_own_steps_pass_in_guarded_mode_whatever_the_snapshots_name(world, line, status):
    world.hook_sandboxes()
    (world.home / "env.sh").write_text("export PATH=/usr/bin:/bin\n")
    steps = "{ 'eval' '( LD_LIBRARY_PATH= )' || :; }"
    wrapper = f"source ~/env.sh && {steps} && eval '{line}' < /dev/null && pwd -P >| ~/cwd"
    assert world.run(["bash", "-c", wrapper], SHELLGUARD_MODE="guarded").returncode == status


def test_claude_codes_own_steps_are_not_analysed(world):
    assert without_boilerplate(claude_code(world, "ls")).startswith("eval ls ")


def test_claude_codes_stand_in_for_find_is_judged_as_find(world):
    world.hook_sandboxes()
    write_files(world.home, {"shell-snapshots/a.sh": 'function find { (exec -a bfs ~/claude "$@"); }\n'})
    wrapper = "source ~/shell-snapshots/a.sh && eval 'find . -exec touch BLOCKED \\;' && pwd -P >| ~/cwd"
    assert world.run(["bash", "-c", wrapper]).returncode == 126


def test_a_snapshot_script_passes_only_if_the_agent_itself_runs_it(world):
    world.hook_sandboxes()
    script = "\\builtin echo '--- claude-code-snapshot-started ---'\ntouch ASKED"
    for name, status in (("other", 126), ("claude", 0)):
        world.add_program(name, 'bash -c "$1"\nexit')
        assert world.run([str(world.home / "bin" / name), script]).returncode == status
