import json
import sys

import pytest
from click.testing import CliRunner

from shellguard import locations
from shellguard.cli import main
from shellguard.integrations.targets import TARGETS
from tests.cli.running import run
from tests.conftest import write_files

FILES = {
    "claude-code": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "copilot": (".copilot/hooks/shellguard.json", ".github/hooks/shellguard.json"),
    "opencode": (".config/opencode/plugins/shellguard.js", ".opencode/plugins/shellguard.js"),
    "omp": (".omp/agent/hooks/pre/shellguard.js", ".omp/hooks/pre/shellguard.js"),
}
CLAUDE = FILES["claude-code"][0]
LAUNCHER = ".local/share/shellguard/agent.bash"
THEIRS = {"type": "command", "command": "notify shellguard"}
SETTINGS = {"model": "é", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}], "Stop": []}}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("agent", FILES)
def test_an_agent_gets_one_file_for_the_user_or_the_project(agent, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("install", agent).exit_code == run("install", agent, "--project").exit_code == 0
    assert (*(set(contents(home)) - {LAUNCHER}), *contents(tmp_path)) == FILES[agent]


@pytest.mark.parametrize("target", TARGETS)
def test_install_repeats_and_uninstall_undoes_it(target, home):
    assert run("install", target, "--dry-run").output.count("shellguard") > 0
    assert contents(home) == {}
    run("install", target)
    installed = contents(home)
    assert run("install", target).output == f"{target}: already installed\n"
    assert contents(home) == installed
    assert run("uninstall", target).exit_code == 0
    assert not any("shellguard" in name or b"shellguard" in data for name, data in contents(home).items())
    assert run("uninstall", target).output == f"{target}: not installed\n"


@pytest.mark.parametrize(
    ("start", "indent", "newline"), [("", 2, "\n"), ("\ufeff", 4, "\r\n"), ("", "\t", "\n")]
)
def test_settings_come_back_byte_for_byte(home, start, indent, newline):
    text = start + (json.dumps(SETTINGS, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline)
    write_files(home, {CLAUDE: text})
    run("install", "claude-code")
    theirs, ours = json.loads((home / CLAUDE).read_bytes())["hooks"]["PreToolUse"]
    assert (theirs["hooks"], "Bash" in ours["matcher"].split("|")) == ([THEIRS], True)
    run("uninstall", "claude-code")
    assert contents(home) == {CLAUDE: text.encode()}


def test_an_entry_of_a_moved_installation_is_replaced_and_its_neighbour_kept(home):
    old = {
        "type": "command",
        "command": "bash -p /old/shellguard/shipped/shell/agent.bash python claude-code",
    }
    write_files(home, {CLAUDE: json.dumps({"hooks": {"PreToolUse": [{"hooks": [old, THEIRS]}]}})})
    run("install", "claude-code")
    theirs, ours = json.loads((home / CLAUDE).read_text())["hooks"]["PreToolUse"]
    assert (theirs, sys.executable in ours["hooks"][0]["command"]) == ({"hooks": [THEIRS]}, True)


@pytest.mark.parametrize(
    ("target", "name", "data", "cause"),
    [
        ("claude-code", CLAUDE, b'{"a": 1, // mine\n}', "line 1 column 10"),
        ("claude-code", CLAUDE, b"[]", "JSON object"),
        ("claude-code", CLAUDE, b'{"a": "\xe9"}', "not UTF-8"),
        ("claude-code", CLAUDE, b'{"hooks": []}', "`hooks` that is not an object"),
        ("claude-code", CLAUDE, b'{"hooks": {"PreToolUse": {}}}', "not a list"),
        ("omp", FILES["omp"][0], b"// mine", "not written by shellguard"),
        ("bash", ".bashrc", b"# >>> shellguard bash >>>\nalias a=b\n", "only one of the lines"),
    ],
)
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_file_that_is_not_understood_is_left_alone(home, command, target, name, data, cause):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_bytes(data)
    result = run(command, target)
    assert (result.exit_code, contents(home)) == (2, {name: data})
    assert str(home / name) in result.output
    assert cause in result.output


def test_a_broken_file_does_not_hold_up_other_targets(home):
    write_files(home, {CLAUDE: "{"})
    assert run("install", "claude-code", "codex").exit_code == 2
    assert (home / FILES["codex"][0]).exists()


@pytest.mark.parametrize(("target", "name"), [("zsh", ".zshrc"), ("copilot", FILES["copilot"][0])])
def test_a_symlink_stays_one(home, tmp_path, target, name):
    write_files(tmp_path, {"dotfile": ""})
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).symlink_to(tmp_path / "dotfile")
    for command, is_there in (("install", True), ("uninstall", False)):
        run(command, target)
        assert ((home / name).is_symlink(), "shellguard" in (tmp_path / "dotfile").read_text()) == (
            True,
            is_there,
        )


def test_start_up_files_keep_their_bytes(home):
    original = b"#!/bin/bash\n# caf\xe9\r\nalias a=b\n"
    (home / ".bashrc").write_bytes(original)
    run("install", "bash")
    lines = (home / ".bashrc").read_bytes().splitlines()
    assert (lines[:2], lines[-1]) == (
        [b"#!/bin/bash", b"# >>> shellguard bash >>>"],
        b"# <<< shellguard bash <<<",
    )
    (home / ".bash_profile").write_text("umask 022\n")
    run("uninstall", "bash")
    assert contents(home) == {".bashrc": original, ".bash_profile": b"umask 022\n", ".profile": b""}


def test_an_agents_own_folder_variable_is_followed(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    run("install", "claude-code")
    assert list(contents(home)) == ["work/settings.json"]


def test_with_no_target_it_asks_about_each_that_is_present(home, tmp_path, monkeypatch):
    for folder in (".claude", ".codex"):
        (home / folder).mkdir()
    monkeypatch.setenv("PATH", str(tmp_path))
    unanswered = run("install")
    assert (unanswered.exit_code, contents(home)) == (2, {})
    assert "shellguard install claude-code codex" in unanswered.output
    run("install", stdin="y\n\n")
    assert list(contents(home)) == [CLAUDE]
    assert run("uninstall", stdin="y\n").output.startswith("Stop guarding claude-code?")
    assert contents(home) == {CLAUDE: b"{}\n"}


def test_a_shell_has_no_project_form(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (run("install", "bash", "--project").exit_code, contents(home)) == (2, {})


@pytest.mark.parametrize(
    ("words", "offered"), [("shellguard ins", "install"), ("shellguard install cl", "claude-code")]
)
def test_shell_completion(words, offered):
    asked = {
        "_SHELLGUARD_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert CliRunner().invoke(main, prog_name="shellguard", env=asked).output == f"plain,{offered}\n"


def test_geminis_comments_and_layout_are_kept(home):
    text = '// mine\n{\n  "ui": {"a": 1}, /* b */\n  "hooks": {\n'
    text += '    "BeforeTool": [\n      {} // c\n    ]\n  }\n}\n'
    write_files(home, {FILES["gemini"][0]: text})
    assert run("install", "gemini").exit_code == 0
    rows = iter((home / FILES["gemini"][0]).read_text().replace(",", "").splitlines())
    assert all(row in rows for row in text.replace(",", "").splitlines())
    run("uninstall", "gemini")
    assert contents(home) == {FILES["gemini"][0]: text.encode()}


@pytest.mark.parametrize("agent", FILES)
def test_a_projects_hook_names_nothing_on_this_machine(agent, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("install", agent, "--project")
    text = (tmp_path / FILES[agent][1]).read_text()
    assert not any(str(path) in text for path in (home, tmp_path, sys.prefix, locations.HOOKS, "/bin/bash"))


def test_omps_profiles_each_get_the_hook(home, monkeypatch):
    (home / ".omp/profiles/old/agent").mkdir(parents=True)
    monkeypatch.setenv("OMP_PROFILE", "new")
    run("install", "omp")
    assert set(contents(home)) == {
        f".omp/profiles/{name}/agent/hooks/pre/shellguard.js" for name in ("old", "new")
    }
