import json
import os
import re
import shlex
import sys

import pytest

from shellguard.audit.database import Database
from shellguard.daemon import control
from shellguard.integrations.agent_commands import agent_command
from shellguard.integrations.targets import TARGETS
from tests.cli.running import run
from tests.conftest import write_files


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    environment = {"XDG_RUNTIME_DIR": str(tmp_path_factory.mktemp("run"))}
    yield environment["XDG_RUNTIME_DIR"]
    control.stop(environment)


@pytest.fixture(autouse=True)
def _one_daemon(runtime, home, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
    monkeypatch.chdir(home)


def doctor():
    """The exit status, and each subject's state with its fix."""
    result = run("doctor")
    rows = re.findall(r"^(ok|note|FAIL) +(\S+) .*(?:\n +fix: (.*))?", result.output, re.MULTILINE)
    return result.exit_code, {subject: (state, fix) for state, subject, fix in rows}


def test_every_installed_hook_stops_the_test_line(home):
    run("install", *TARGETS)
    assert doctor() == (0, dict.fromkeys([*TARGETS, "daemon", "config", "judge", "log", "undo"], ("ok", "")))
    assert not list(home.glob(".local/state/shellguard/last-good/*"))
    assert run("log", "stats").output == "Nothing was interrupted.\n"


@pytest.mark.parametrize("mode", ["off", "guarded"])
def test_a_hook_that_the_user_loads_is_tested_in_any_mode(home, mode):
    loading = f'eval "$({sys.executable} -m shellguard init bash)"'
    write_files(home, {".bashrc": loading, ".config/shellguard/config.toml": f'mode = "{mode}"'})
    assert doctor()[1]["bash"] == ("ok", "")


def test_with_no_hook_it_says_how_to_get_one(home):
    write_files(home, {".bashrc": 'eval "$(_SHELLGUARD_COMPLETE=bash_source shellguard)"'})
    status, rows = doctor()
    assert (status, rows["hooks"][1].startswith("shellguard install bash zsh")) == (0, True)


def test_a_shell_hook_that_is_there_but_undone_fails(home):
    run("install", "zsh")
    with (home / ".zshrc").open("a") as file:
        file.write("exec zsh -f\n")
    status, rows = doctor()
    assert (status, rows["zsh"]) == (1, ("FAIL", "shellguard install zsh"))


def test_a_sandbox_hook_is_tested(home, monkeypatch):
    (home / "hook").write_text(run("init", "bash").output)
    monkeypatch.setenv("BASH_ENV", str(home / "hook"))
    assert doctor()[1]["BASH_ENV"] == ("ok", "")


def test_the_fix_for_a_moved_installation_works(home):
    run("install", "codex")
    hooks = home / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace("shellguard/shipped", "moved/shellguard/shipped"))
    assert doctor()[1]["codex"] == ("FAIL", "shellguard install codex")
    run("install", "codex")
    assert doctor()[1]["codex"] == ("ok", "")


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"disableAllHooks": true}'),
        ("claude-code", "project/.claude/settings.local.json", '{"disableAllHooks": true}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["shellguard"]}} // slow'),
        ("codex", ".codex/config.toml", "features.hooks = false"),
    ],
)
def test_hooks_that_the_agents_settings_switch_off_fail(home, project, monkeypatch, agent, name, text):
    monkeypatch.chdir(project)
    write_files(home, {name: text})
    run("install", agent)
    state, fix = doctor()[1][agent]
    assert (state, fix.endswith(name)) == ("FAIL", True)


def test_an_entry_from_0_2_0_works_and_is_brought_up_to_date(home):
    entry = {"type": "command", "command": shlex.join(agent_command("claude-code"))}
    old = {"hooks": {"PreToolUse": [{"matcher": "Bash|Monitor", "hooks": [entry]}]}}
    write_files(home, {".claude/settings.json": json.dumps(old)})
    status, results = doctor()
    assert (status, results["claude-code"]) == (0, ("note", "shellguard install claude-code"))
    run("install", "claude-code")
    assert doctor()[1]["claude-code"] == ("ok", "")
    assert len(json.loads((home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]) == 1


def test_a_hook_that_codex_does_not_trust_yet_is_noted(home):
    run("install", "codex")
    write_files(home, {".codex/config.toml": ""})
    assert doctor()[1]["codex"] == ("note", "start codex and open /hooks")
    trusted = f'[hooks.state."{home}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "sha256:0"\n'
    write_files(home, {".codex/config.toml": trusted})
    assert doctor()[1]["codex"] == ("ok", "")


def test_a_broken_config_judge_and_log_each_come_with_a_fix(home, monkeypatch):
    write_files(home, {".config/shellguard/config.toml": "mode = 3"})
    monkeypatch.setenv("SHELLGUARD_JUDGE", "no-such-route")
    log = Database(os.environ)
    log.append([])
    log.path.write_text("no database" * 20)
    status, rows = doctor()
    assert status == 1
    for subject, fix in (("config", "config.toml"), ("judge", "shellguard judge"), ("log", "mv ")):
        assert (rows[subject][0], fix in rows[subject][1]) == ("FAIL", True)


def test_a_runtime_folder_that_cannot_be_used_is_not_fixed_by_a_restart(home, monkeypatch):
    (home / "shellguard").symlink_to(home)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    assert doctor()[1]["daemon"] == ("FAIL", "export XDG_RUNTIME_DIR=A_PRIVATE_FOLDER")
