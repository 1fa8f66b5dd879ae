import os

import pytest

import shellguard
from shellguard.config import exceptions
from tests.conftest import git, write_files


@pytest.fixture
def allow(project, home):
    write_files(project, {"data/a.csv": "1", "notes/b.md": "2", "keys/.env": "A=1"})
    write_files(home, {"inbox/old/c.txt": "3", "inbox/new/d.txt": "4", "other/data/e.txt": "5"})

    def add(line):
        decision = shellguard.explain(line, project)
        assert decision.outcome == "ask"
        exceptions.add(decision.exceptions, os.environ)

    return add


@pytest.mark.parametrize(
    ("refused", "lifted", "kept"),
    [
        (
            "rm -rf data",
            ["rm -r notes", "sudo rm -rf ./data"],
            [
                "rm -rf ~/inbox/old",
                "rm -rf keys",
                "rm -rf $X",
                "rm -rf data ~/inbox/old",
                "find notes -delete",
            ],
        ),
        ("rm -rf ~/inbox/old", ["rm -r ../inbox/old"], ["rm -rf ~/inbox/new", "rm -rf data"]),
        ("rm -rf keys", [], ["rm -rf ~/inbox/old"]),
        (
            "docker volume rm cache",
            ["docker volume rm other"],
            ["docker volume prune -f", "ssh prod docker volume rm cache"],
        ),
        (
            "git checkout -- src/app.py",
            ["git checkout ."],
            ["git restore .", "git checkout . && rm -rf data"],
        ),
        ("widgetctl destroy --all", ["widgetctl destroy --force"], ["widgetctl purge --all"]),
    ],
)
def test_an_exception_covers_its_kind_and_no_more(allow, verdict_of, refused, lifted, kept):
    allow(refused)
    assert [line for line in (refused, *lifted) if verdict_of(line) != "allow"] == []
    assert [line for line in kept if verdict_of(line) != "ask"] == []


def test_it_holds_in_the_projects_work_trees_and_in_no_other_project(allow, project, home):
    allow("rm -rf data")
    git(project, "worktree", "add", "-q", "../linked")
    write_files(home, {"linked/data/f.txt": "6"})
    assert [shellguard.check("rm -rf data", home / name).verdict for name in ("linked", "other")] == [
        "allow",
        "ask",
    ]


def test_it_never_lifts_a_block(allow, verdict_of):
    allow("rm -rf data")
    assert [verdict_of(line) for line in ("rm -rf .git", "rm -rf .")] == ["block", "block"]


@pytest.mark.parametrize("line", ["rm -rf $X", "git push --force", "shellguard uninstall bash", "echo 'open"])
def test_none_is_offered_for_a_block_an_unknown_or_the_guard_itself(project, line):
    decision = shellguard.explain(line, project)
    assert (decision.outcome != "allow", decision.exceptions) == (True, frozenset())


def test_a_damaged_file_lifts_nothing_and_is_named(allow, project):
    allow("rm -rf data")
    with open(exceptions.path(os.environ), "a") as file:
        file.write("}")
    decision = shellguard.explain("rm -rf data", project)
    assert (decision.outcome, "exceptions.json" in decision.notices[0]) == ("ask", True)
