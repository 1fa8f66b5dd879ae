"""The system's file, which every other can only tighten."""

import os

import pytest

from shellguard import locations
from shellguard.config import source, trust
from shellguard.guard import Guard
from shellguard.request import Request

FLOOR = """
mode = "strict"
[verdicts]
"files.delete-tree" = "block"
[[rule]]
id = "team.deploy"
verdict = "ask"
reason = "Deploys."
when = { command = "deploy" }
"""
LOOSE = """
mode = "off"
disposable_paths = ["~/project"]
[verdicts]
"files.delete-tree" = "allow"
"git.force-push" = "allow"
"team.deploy" = "allow"
[program.deploy]
dry_run = "--now"
"""


@pytest.fixture
def floor(tmp_path, monkeypatch):
    monkeypatch.setattr(locations, "SYSTEM_CONFIG", str(tmp_path / "config.toml"))
    (tmp_path / "config.toml").write_text(FLOOR)
    return tmp_path / "config.toml"


@pytest.fixture
def decide(project, floor):
    return lambda line, **variables: Guard().decide(Request(line, str(project), os.environ | variables))


@pytest.mark.parametrize("owner", ["user", "trusted project"])
def test_no_file_loosens_it(decide, user_file, project, owner):
    path = user_file if owner == "user" else project / ".shellguard.toml"
    path.write_text(LOOSE)
    trust.grant(source.read(str(path)), os.environ)
    outcomes = [decide(line).outcome for line in ("rm -rf src", "git push --force", "deploy --now")]
    assert outcomes == ["block", "block", "ask"]
    assert decide("ls").mode == "strict"
    assert "cannot loosen" in decide("ls").notices[0]


def test_a_user_can_tighten_it_and_a_project_cannot_take_that_back(decide, user_file, project):
    user_file.write_text('mode = "guarded"\n[verdicts]\n"team.deploy" = "block"\n')
    (project / ".shellguard.toml").write_text('[verdicts]\n"team.deploy" = "ask"\n')
    assert (decide("deploy").outcome, decide("ls").mode) == ("block", "guarded")


@pytest.mark.parametrize(
    ("text", "expected"), [("", "on"), ('mode = "watch"', "watch"), ('mode = "off"', "off")]
)
def test_the_environment_cannot_go_below_it(decide, floor, text, expected):
    floor.write_text(text)
    assert decide("ls", SHELLGUARD_MODE="off").mode == expected


def test_its_rules_have_no_exceptions(decide):
    assert not decide("deploy").exceptions
    assert decide("git checkout .").exceptions


def test_a_mistake_in_it_leaves_the_last_good_version_in_force(decide, floor):
    decide("ls")
    floor.write_text("mode = ")
    assert (decide("rm -rf src").outcome, str(floor) in decide("ls").config_error) == ("block", True)
