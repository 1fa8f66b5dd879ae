import os

import pytest

from shellguard.workspace import git_process
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.repository import Repository
from tests.conftest import git, write_files


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_looking_runs_nothing_that_the_repository_names_and_writes_nothing(project, home):
    marker, program = home / "ran", home / "program"
    program.write_text(f"#!/bin/sh\n: > '{marker}'\n")
    program.chmod(0o755)
    git(project, "stash")
    (project / ".git/hooks").mkdir(exist_ok=True)
    (project / ".git/hooks/post-index-change").symlink_to(program)
    for key in ("core.fsmonitor", "core.pager", "filter.Own.Name.clean", "filter.other.process"):
        git(project, "config", key, str(program))
    # The same size and a new time make git compare the content.
    attributes = "*.py filter=Own.Name\n*.md filter=other\n"
    write_files(
        project, {".gitattributes": attributes, "src/app.py": "total = 3\n", "README.md": "# Notes\n"}
    )
    before = snapshot(project)

    repository = Repository(str(project), os.environ)
    assert repository.changes(repository.everything).unstaged == {f"{project}/src/app.py"}
    assert f"{project}/src" in repository.tracked(repository.everything)
    assert list(repository.stashed_blobs(repository.history.stashes[0])) == [f"{project}/src/app.py"]
    assert repository.has_unpushed_history()
    assert not marker.exists()
    assert snapshot(project) == before

    git(project, "-c", "filter.other.process=", "status")
    assert marker.exists(), "plain git would have run it"


def test_a_fifo_in_the_repository_does_not_hold_the_checker(project, monkeypatch):
    monkeypatch.setattr(git_process, "TIMEOUT_SECONDS", 0.1)
    (project / ".git/index").unlink()
    os.mkfifo(project / ".git/index")
    repository = Repository(str(project), os.environ)
    with pytest.raises(GitUnreadable):
        repository.tracked(repository.everything)
