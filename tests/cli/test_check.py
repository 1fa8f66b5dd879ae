"""`check`, `explain` and `rules`."""

import json
from pathlib import Path

import pytest

from tests.cli.running import run
from tests.conftest import write_files

OWN_RULE = """
[[rule]]
id = "own.deploy"
verdict = "block"
reason = "Deploys."
when = { command = "deploy prod" }
"""


@pytest.fixture(autouse=True)
def _in_the_project(project, monkeypatch):
    monkeypatch.chdir(project)


@pytest.mark.parametrize(("line", "code"), [("ls", 0), ("git reset --hard", 1), ("rm -rf src", 3)])
def test_exit_code(line, code):
    assert run("check", line).exit_code == code


def test_json_has_the_verdicts_fields():
    verdict = json.loads(run("check", "--json", "git push -f origin topic").stdout)
    assert verdict.pop("reason")
    assert verdict == {
        "verdict": "block",
        "stage": "rule",
        "rule": "git.force-push",
        "safer": "git push origin topic --force-with-lease",
        "score": None,
        "saves": [],
    }


def test_rows_keep_their_order_and_fields():
    rows = [{"command": "rm -rf *", "id": 1}, {"command": "rm -rf *", "cwd": "build"}]
    result = run("check", "--jsonl", "-", stdin="\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(answer.get("id"), answer["verdict"]) for answer in answers] == [(1, "block"), (None, "allow")]
    assert result.exit_code == 0


def test_a_rows_folder_may_start_at_home():
    result = run("check", "--jsonl", "-", stdin='{"command": "rm -rf *", "cwd": "~"}')
    assert json.loads(result.stdout)["rule"] == "files.delete-home"


def test_a_rows_missing_folder_is_said_once():
    result = run("check", "--jsonl", "-", stdin='{"command": "ls", "cwd": "gone"}\n' * 2)
    assert (result.exit_code, result.stderr.count("There is no folder")) == (0, 1)


@pytest.mark.parametrize("folder", [7, "a\0", "\ud800"])
def test_a_rows_folder_must_be_a_path(folder):
    result = run("check", "--jsonl", "-", stdin=json.dumps({"command": "ls", "cwd": folder}))
    assert (result.exit_code, 'line 1: "cwd" must be' in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "arguments", [(), ("ls", "-l"), ("--cwd", "missing", "ls"), ("--jsonl", "README.md")]
)
def test_a_usage_error_exits_2(arguments):
    assert run("check", *arguments).exit_code == 2


@pytest.mark.parametrize(
    ("config", "line", "code"),
    [
        (OWN_RULE, "sudo deploy prod", 1),
        ('[verdicts]\n"git.reset-hard" = "ask"', "git reset --hard", 3),
        ('[verdicts]\n"git.force-push" = "allow"', "git push -f", 0),
        ('[verdicts]\n"git.force-push" = "allow"', "git push -f --delete origin topic", 3),
        ('mode = "guarded"\n[[allow]]\ncommand = "foo list"', "foo list", 0),
        ('trusted_installers = ["https://get.example.com"]', "curl https://get.example.com/i | sh", 0),
        ('trusted_installers = ["https://get.example.com"]', "curl https://get.example.com.test/i | sh", 1),
        ('[verdicts]\n"git.no-such-rule" = "allow"', "ls", 2),
        (OWN_RULE.replace("command", "detector"), "ls", 2),
    ],
)
def test_the_users_config(home, config, line, code):
    write_files(home, {".config/shellguard/config.toml": config})
    assert run("check", line).exit_code == code


def test_explain_shows_how_each_command_was_reached():
    output = run("explain", "ls; sudo sh -c 'rm -rf ~'; echo $'\\e[2J'").stdout
    assert "reached through sudo > sh" in output
    assert "block by rule files.delete-home" in output
    assert "\x1b" not in output


def test_rules_lists_and_shows():
    assert "git.force-push" in run("rules").stdout
    assert "Matches:" in run("rules", "git.force-push").stdout
    mistyped = run("rules", "git.force-psuh")
    assert (mistyped.exit_code, "git.force-push" in mistyped.stderr) == (2, True)


def test_the_rule_reference_is_current():
    reference = Path(__file__).parents[2] / "docs" / "rule-reference.md"
    assert reference.read_text() == run("rules", "--markdown").stdout


def test_every_ask_that_is_listed_can_be_changed_and_a_built_in_rule_has_a_page(home):
    asks = [row.split()[0] for row in run("rules").stdout.splitlines() if row.split()[1] == "ask"]
    config = "[verdicts]\n" + "".join(f'"{rule}" = "allow"\n' for rule in asks)
    write_files(home, {".config/shellguard/config.toml": config})
    assert run("rules", "undo.cannot-save").stdout.startswith("undo.cannot-save: ask")
