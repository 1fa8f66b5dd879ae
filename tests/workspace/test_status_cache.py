"""The kept status is always what git would say now."""

import os
import random
import shutil
import subprocess
import time
from contextlib import suppress
from unittest import mock

import pytest

from shellguard.workspace import stamps
from shellguard.workspace.git_status import read_status
from shellguard.workspace.repository import Repository
from shellguard.workspace.watcher import WATCHERS
from tests.conftest import git, write_files

FILES = ["README.md", "src/app.py", "src/new.py", "docs/a/b.md", "build/x.o", ".env", "a*", "src/app.py/in"]
FOLDERS = ["src", "docs", "docs/a", "build", "other"]
STEPS = 80


@pytest.fixture
def watched(project):
    assert WATCHERS.start(str(project), lambda folder: folder.endswith("/node_modules"))
    yield project
    WATCHERS.stop(str(project))


def kept(project):
    return Repository(str(project), os.environ).status


def fresh(project):
    repository = Repository(str(project), os.environ)
    everything = repository.everything
    return read_status(repository.git, repository.root, everything, repository.unchecked(everything), True)


def settle():
    time.sleep(2 * stamps.TICK_NS / 1e9)


def test_it_follows_random_changes_to_the_work_tree(watched):
    chance = random.Random(7)
    git(watched, "update-index", "--assume-unchanged", "README.md")
    changes = [
        *[lambda: write_files(watched, {chance.choice(FILES): chance.choice(["x", "# Notes\n"])})] * 4,
        lambda: (watched / chance.choice(FILES)).unlink(),
        lambda: (watched / chance.choice(FILES)).rename(watched / chance.choice(FILES)),
        lambda: (watched / chance.choice(FOLDERS)).rename(watched / chance.choice(FOLDERS)),
        lambda: shutil.rmtree(watched / chance.choice(FOLDERS)),
        lambda: write_files(watched, {"src/.gitignore": chance.choice(["new.py", ""])}),
    ]
    settle()
    for step in range(STEPS):
        with suppress(OSError):
            chance.choice(changes)()
        assert kept(watched) == fresh(watched), step


def test_it_follows_the_files_that_no_watcher_sees(watched, home):
    write_files(watched, {"one": "x", "two": "x", "three": "x", "four": "x"})
    git(watched, "config", "include.path", "~/more")
    changes = [
        lambda: git(watched, "add", "src"),
        lambda: git(watched, "commit", "-qm", "More"),
        lambda: git(watched, "update-ref", "refs/heads/main", "HEAD~1"),
        lambda: write_files(watched, {".git/info/exclude": "one"}),
        lambda: write_files(home, {".config/git/ignore": "two"}),
        lambda: write_files(home, {"more": "[core]\nexcludesFile = ~/patterns"}),
        lambda: write_files(home, {"patterns": "three"}),
        lambda: git(watched, "add", "-f", "node_modules"),
        lambda: write_files(watched, {"node_modules/pad/index.js": "edited"}),
    ]
    for step, change in enumerate(changes):
        settle()
        before = kept(watched)
        change()
        assert kept(watched).changes == fresh(watched).changes, step
        assert before != kept(watched), step
        assert kept(watched).untracked - {f"{watched}/node_modules"} == fresh(watched).untracked, step


def test_an_untouched_work_tree_starts_no_process(watched):
    settle()
    first = kept(watched)
    write_files(watched, {"build/more.o": "x"})
    with mock.patch.object(subprocess, "run", side_effect=AssertionError):
        assert kept(watched) == first


@pytest.mark.parametrize("layout", ["--index-version=2", "--index-version=4", "--split-index"])
def test_a_tracked_file_is_never_taken_for_untracked(project, layout):
    git(project, "update-index", layout)
    repository = Repository(str(project), os.environ)
    assert repository.tracks(f"{project}/src/clean.py")
    assert not repository.tracks(f"{project}/src/other.py")
