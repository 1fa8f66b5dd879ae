"""The wrappers of Claude Code, Codex and Gemini CLI, as the hook in their shells sees them."""

import shlex

import pytest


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


@pytest.fixture(params=[codex, gemini])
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
