"""A long line starts few git processes, and gets the verdict that a short one would."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from shellguard.workspace.git_history import MOST_HISTORY_QUESTIONS
from shellguard.workspace.git_process import GitProcess
from tests.conftest import write_files

REPEATS = 100
FEW_PROCESSES = 12


@pytest.fixture
def processes():
    with mock.patch.object(subprocess, "run", wraps=subprocess.run) as run:
        yield run


def repeated(template):
    return "; ".join(template.replace("#", str(number)) for number in range(REPEATS))


@pytest.mark.parametrize(
    ("quiet", "ending", "rule"),
    [
        ("git checkout -- src/file#", "git checkout -- src", "git.discard-edits"),
        ("git checkout src/a# src/b#", "cd src; git restore '../*.py'", "git.discard-edits"),
        ('git restore "$PWD/file#"', 'git restore "$PWD/src/app.py"', "git.discard-edits"),
        ("git add drafts/#; git restore README.md", "git restore .", "git.discard-edits"),
        ("git stash; git restore .; git stash pop", "git restore .", "git.discard-edits"),
        ("git clean -fd old#", "git clean -fd drafts/7", "git.clean"),
        ("rm drafts/#", "rm src/app.py", "files.lose-edits"),
        ("rm -rf part#*/build", "rm -rf s*", "files.delete-tree"),
    ],
)
def test_git_is_not_started_for_each_command(project, verdict_of, processes, quiet, ending, rule):
    write_files(project, {f"drafts/{number}": "x" for number in range(REPEATS)})
    assert verdict_of(repeated(quiet)).verdict == "allow"
    processes.reset_mock()
    assert verdict_of(f"{repeated(quiet)}; {ending}").rule == rule
    assert processes.call_count <= FEW_PROCESSES


def test_questions_about_history_are_bounded(verdict_of, processes):
    assert verdict_of(repeated("git reset --hard v#")).rule == "git.reset-hard"
    assert processes.call_count <= MOST_HISTORY_QUESTIONS + FEW_PROCESSES


def test_a_check_that_waits_for_git_holds_up_no_other(verdict_of, monkeypatch):
    is_waiting, may_go_on, read = threading.Event(), threading.Event(), GitProcess.read

    def first_read_waits(*arguments, **options):
        if not is_waiting.is_set():
            is_waiting.set()
            may_go_on.wait()
        return read(*arguments, **options)

    monkeypatch.setattr(GitProcess, "read", first_read_waits)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(verdict_of, "rm -rf src")
        try:
            assert is_waiting.wait(30)
            assert pool.submit(verdict_of, "rm -rf src").result(30).rule == "files.delete-tree"
        finally:
            may_go_on.set()
        assert slow.result().rule == "files.delete-tree"
