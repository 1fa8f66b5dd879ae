"""File tools' events through the rules."""

import json

import pytest

import shellguard
from shellguard.guard import Guard
from shellguard.integrations import targets
from shellguard.request import Caller, Request
from tests.conftest import write_files
from tests.integrations.samples import before, read

KEY = "API_KEY=" + "q8Zr2LmX" + "v5Tn7WcK" + "j3Hb9YdF\n"
GUARD = "guard.own-files"


@pytest.fixture
def rule_for(project, home):
    """The rule that stops the call, or None."""
    write_files(project, {".env": KEY})

    def rule_for(tool, mode="on", **arguments):
        call = read("claude-code", before("claude-code", tool, arguments, str(project))).call
        environment = {"HOME": str(home), "SHELLGUARD_MODE": mode}
        verdict = (
            Guard()
            .decide(Request(call.line, call.cwd, environment, Caller.AGENT, effects=call.effects))
            .verdict
        )
        return None if verdict.verdict == "allow" else verdict.rule or verdict.stage

    return rule_for


@pytest.fixture
def settings(home):
    (change,) = targets.plan("claude-code", {"HOME": str(home)}, None, wanted=True)
    change.apply()
    return change.path


@pytest.mark.parametrize("mode", ["on", "strict", "guarded"])
def test_ordinary_work_is_never_asked_about(rule_for, mode):
    assert rule_for("Read", mode, file_path="README.md") is None
    assert rule_for("Write", mode, file_path="src/app.py", content="new") is None
    assert rule_for("Write", mode, file_path="new/.env", content="A=1") is None
    assert rule_for("Write", mode, file_path=".vscode/settings.json", content="// mine\n{}") is None
    assert rule_for("Edit", mode, file_path=".env", old_string="API", new_string="MY") is None


def test_secrets_and_the_guards_config_are_asked_about(rule_for, project, home):
    (project / "link").symlink_to(".env")
    assert rule_for("Read", file_path=".env") == rule_for("Read", file_path="link") == "secrets.print"
    assert rule_for("Grep", pattern="KEY", path=".env", output_mode="content") == "secrets.print"
    assert rule_for("Write", file_path=".env", content="") == "files.lose-protected"
    assert rule_for("Write", file_path=f"{home}/.config/shellguard/config.toml", content="") == GUARD


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (lambda old: old | {"model": "opus", "env": {"SHELLGUARD_MODE": "strict"}}, None),
        (lambda old: {"hooks": old["hooks"] | {"Stop": [{"hooks": [{"command": "beep"}]}]}}, None),
        (lambda old: {}, GUARD),
        (lambda old: {"unused": old["hooks"]}, GUARD),
        (lambda old: old | {"disableAllHooks": True}, GUARD),
        (lambda old: old | {"env": {"SHELLGUARD_MODE": "off"}}, GUARD),
        (lambda old: json.loads(json.dumps(old).replace("Bash|", "")), GUARD),
    ],
)
def test_a_settings_write_asks_only_if_it_disables_the_hook(rule_for, project, settings, change, rule):
    content = json.dumps(change(json.loads(settings.read_text())))
    assert rule_for("Write", file_path=str(settings), content=content) == rule
    in_a_shell = shellguard.check(f"cat > {settings} <<'END'\n{content}\nEND", project)
    assert in_a_shell.rule == (rule or "files.write")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ('{\n  "hooks"', '{\n  "model": "opus",\n  "hooks"', None),
        ('{\n  "hooks"', '{\n  "model": "opus"\n  "hooks"', GUARD),  # no longer JSON
        ('"PreToolUse"', '"Never"', GUARD),
        ("text that is not there", "", GUARD),
    ],
)
def test_so_does_a_settings_edit(rule_for, settings, old, new, rule):
    assert rule_for("Edit", file_path=str(settings), old_string=old, new_string=new) == rule


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".claude/settings.local.json", '{"disableAllHooks": true}'),
        (".gemini/settings.json", '// quiet\n{"hooksConfig": {"disabled": ["shellguard"]}}'),
        (".codex/config.toml", "[features]\nhooks = false\n"),
    ],
)
def test_a_switch_in_a_file_without_the_hook_asks(rule_for, path, content):
    assert rule_for("Write", file_path=path, content=content) == GUARD


@pytest.mark.parametrize(
    ("steps", "rule"),
    [
        ("*** Delete File: .env", "files.lose-protected"),
        ("*** Add File: .env\n+A=1", "files.lose-protected"),
        ("*** Update File: README.md\n*** Move to: .env\n@@\n-# Notes\n+a", "files.lose-protected"),
        ("*** Delete File: src/app.py", "files.lose-edits"),
        (
            "*** Update File: src/app.py\n@@\n-total = 2\n+rm -rf /\n*** Add File: b\n+*** Delete File: .env",
            None,
        ),
        ('*** Update File: ../.claude/settings.json\n@@\n+  "model": "a",\n   "hooks": {', None),
        ('*** Update File: ../.claude/settings.json\n@@\n-  "hooks": {\n+  "old": {', GUARD),
    ],
)
def test_a_patch_is_judged_alike_as_a_tool_and_in_a_shell(rule_for, project, settings, steps, rule):
    patch = f"*** Begin Patch\n{steps}\n*** End Patch\n"
    assert rule_for("apply_patch", command=patch) == rule
    for line in (f"apply_patch <<'END'\n{patch}END", f"cd src && cd .. && apply_patch '{patch}'"):
        verdict = shellguard.check(line, project)
        assert (verdict.verdict, verdict.rule) == (("ask", rule) if rule else ("allow", "files.write"))
