import os
import shutil
import sys

import pexpect
import pytest
from click.testing import CliRunner

from shellguard.cli import main
from shellguard.config import ConfigStore, source, trust
from shellguard.person import AGENT_VARIABLES
from tests.conftest import git, write_files

MIXED = """\
mode = "off"
protected_paths = ["data/*.csv"]
disposable_paths = ["scratch"]
trusted_installers = ["https://example.com/"]

[verdicts]
"git.force-push" = "allow"

[program.tool]
dry_run = "-f"

[[allow]]
command = "tool"

[[rule]]
id = "app.clear"
verdict = "allow"
reason = "Fine here."
when = { command = "tool clear" }

[[rule]]
id = "app.deploy"
verdict = "ask"
reason = "Goes live."
safer = "tool deploy --staging"
when = { command = "tool deploy" }
"""


def grant(path):
    trust.grant(source.read(str(path)), os.environ)


def test_an_untrusted_file_only_tightens(project_file, load):
    project_file.write_text(MIXED)
    settings = load()
    assert (settings.error, settings.mode, settings.verdicts) == (None, "on", {})
    assert settings.floors == {"git.force-push": "allow"}
    assert [(rule.id, rule.safer) for rule in settings.rules.rule] == [("app.deploy", None)]
    assert settings.protected_paths == (f"{project_file.parent}/data/*.csv",)
    assert not any(
        (settings.disposable_paths, settings.trusted_installers, settings.rules.allow, settings.rules.program)
    )
    assert "shellguard trust" in settings.notices[0]


def test_a_file_that_only_tightens_needs_no_trust(project_file, load):
    project_file.write_text('mode = "strict"')
    assert (load().mode, load().notices) == ("strict", ())


def test_a_looser_verdict_is_said_to_need_trust(project_file, load):
    project_file.write_text('[verdicts]\n"git.force-push" = "ask"')
    assert "its verdicts cannot loosen" in load().notices[0]


def test_a_trusted_file_loosens(project_file, load):
    project_file.write_text(MIXED)
    grant(project_file)
    settings = load()
    assert (settings.mode, settings.verdicts, settings.notices) == ("off", {"git.force-push": "allow"}, ())
    assert settings.disposable_paths == (f"{project_file.parent}/scratch",)
    assert len(settings.rules.rule) == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text(MIXED + "# edited\n"),
        lambda path: path.write_text(MIXED + "broken"),
        lambda path: path.chmod(0o666),
    ],
    ids=["edit", "mistake", "writable"],
)
def test_a_change_ends_the_trust_and_keeps_what_tightens(project_file, load, change):
    project_file.write_text(MIXED)
    grant(project_file)
    load()
    change(project_file)
    assert (load().mode, [rule.id for rule in load().rules.rule]) == ("on", ["app.deploy"])


@pytest.mark.parametrize("place", [shutil.copy, os.symlink])
def test_trust_stays_with_its_folder(project_file, home, place):
    project_file.write_text(MIXED)
    grant(project_file)
    (home / "other").mkdir()
    place(project_file, home / "other" / project_file.name)
    assert ConfigStore().load(str(home / "other"), os.environ).mode == "on"


def test_not_even_a_trusted_file_sets_a_judge_or_approves(project_file, load):
    project_file.write_text('approve_allowlisted = true\n[judge]\nuse = ["selene"]\nallow_remote = true')
    grant(project_file)
    settings = load()
    assert (settings.judge.use, settings.judge.allow_remote, settings.approve_allowlisted) == (
        ("builtin",),
        False,
        False,
    )
    assert "only your own config can set judge" in settings.notices[0]


@pytest.mark.parametrize(("answer", "mode"), [("y", "off"), ("", "on")])
def test_a_person_trusts_a_file_after_seeing_it(project_file, load, monkeypatch, answer, mode):
    for name in AGENT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(project_file.parent)
    project_file.write_text(MIXED)
    with pexpect.spawn(sys.executable, ["-m", "shellguard", "trust"]) as terminal:
        terminal.expect_exact('mode = "off"')
        terminal.expect_exact("[y/N]")
        terminal.sendline(answer)
        terminal.expect(pexpect.EOF)
    assert load().mode == mode


def test_trust_needs_a_person_and_revoking_does_not(project_file, load, monkeypatch):
    monkeypatch.chdir(project_file.parent)
    project_file.write_text(MIXED)
    result = CliRunner().invoke(main, ["trust"], input="y\n")
    assert (result.exit_code, load().mode) == (2, "on")
    assert "needs a person" in result.output
    grant(project_file)
    assert CliRunner().invoke(main, ["trust", "--revoke"]).exit_code == 0
    assert load().mode == "on"


def test_trust_covers_linked_work_trees_but_no_folder_that_only_claims_to_be_one(project, home):
    git(project, "worktree", "add", "-q", "../linked")
    write_files(home, {"stranger/.git": (home / "linked/.git").read_text()})
    write_files(
        home, {f"{name}/.shellguard.toml": 'mode = "off"' for name in ("project", "linked", "stranger")}
    )
    trust.grant(source.read(str(project / ".shellguard.toml")), os.environ)
    modes = [ConfigStore().load(str(home / name), os.environ).mode for name in ("linked", "stranger")]
    assert modes == ["off", "on"]
