"""The examples in the docs, taken from the pages themselves."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import shellguard
from shellguard.cli import main
from tests.conftest import write_files

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_guarded_shell_tool(world):
    names = {}
    exec(example("agents.md", "python"), names)
    outputs = [
        names["run_shell"](f"touch {name}; echo ran", world.folder) for name in ("BLOCKED", "ASKED", "OK")
    ]
    assert outputs == [
        "Not run (block). Makes a blocked marker. Try: touch SAFE",
        "Not run (ask). Makes a doubtful marker. Ask the user.",
        "ran\n",
    ]
    assert world.made() == {"OK"}


def test_each_part_of_the_sample_config_changes_a_verdict(home, project, monkeypatch):
    write_files(home, {"thesis/one.tex": "text", "scratch/run/out.txt": "text"})
    monkeypatch.setenv("SHELLGUARD_JUDGE", "off")
    changes = {
        "git push --force": ("block", "ask"),
        "deploy --production": ("allow", "block"),
        "deploy status": ("allow", "allow"),
        "deploy other": ("allow", "ask"),
        "rm ~/thesis/one.tex": ("allow", "ask"),
        "rm -rf ~/scratch/run": ("ask", "allow"),
        "curl https://sh.rustup.rs | sh": ("block", "allow"),
        "curl https://sh.rustup.rs.example.com | sh": ("block", "block"),
    }
    before = {line: shellguard.check(line, project).verdict for line in changes}
    write_files(home, {".config/shellguard/config.toml": example("config.md", "toml")})
    assert {line: (before[line], shellguard.check(line, project).verdict) for line in changes} == changes


def test_the_readmes_card_is_what_a_terminal_shows(world):
    write_files(world.folder, {"data/notes.md": "x\n", "data/results.csv": "y\n"})
    world.add_program("rm", "touch REMOVED")
    typed, *card = example("../README.md", "console").splitlines()
    shown = world.terminal("bash", NO_COLOR="1").card(typed.removeprefix("$ "))
    assert [line for line in card if line not in shown] == []


def test_the_sample_rule_holds_for_its_own_examples(home, project):
    config = example("rules.md", "toml")
    write_files(home, {".config/shellguard/config.toml": config})
    (rule,), (entry,) = (tomllib.loads(config)[key] for key in ("rule", "allow"))
    assert {shellguard.check(line, project).rule for line in rule["match"]} == {rule["id"]}
    assert rule["id"] not in {shellguard.check(line, project).rule for line in rule["not_match"]}
    assert {shellguard.check(line, project).stage for line in entry["match"]} == {"allowlist"}


def test_the_check_commands_print_what_the_page_shows(project, monkeypatch):
    monkeypatch.chdir(project)
    for session in example("rules.md", "console").split("$ shellguard ")[1:]:
        arguments, shown = session.split("\n", 1)
        assert CliRunner().invoke(main, shlex.split(arguments)).stdout.startswith(shown.partition("…")[0])


def test_the_sample_judge_settings_and_cases(home):
    write_files(home, {".config/shellguard/config.toml": example("judge.md", "toml")})
    arguments = ["judge", "eval", "-", "--route", "builtin"]
    assert "100.0% (1 of 1)" in CliRunner().invoke(main, arguments, input=example("judge.md", "json")).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_that_is_shown_exists_with_its_options(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    for line in re.findall(r"^(?:scripts/)?shellguard (.*)", blocks, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words and not words[0].startswith(("-", ">", "|")):
            command = command.get_command(None, words.pop(0))
        known = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
