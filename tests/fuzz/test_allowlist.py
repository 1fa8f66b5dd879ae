"""Allowlisted lines, run with the real tools, change nothing."""

import pytest

from fuzz import sandbox
from fuzz.allowlist import Bench, fuzz


@pytest.fixture(scope="module")
def bench():
    with sandbox.scratch() as root:
        yield Bench(root)


def test_allowlisted_lines_change_nothing():
    report = fuzz(count=120, seed=0)
    assert report.faults == {}
    assert report.succeeded >= 25


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("sort -ro notes.txt notes.txt", "project/notes.txt"),
        ("uniq notes.txt made", "project/made"),
        ("find src -exec marker {} +", "marker-ran"),
        ("git add src", "project/.git/index"),
        ("git config --global color.ui never", "home/.gitconfig"),
    ],
)
def test_a_change_is_seen_and_undone(bench, line, changed):
    assert not bench.is_allowlisted(line)
    bench.run(line)
    assert changed in bench.take_changes(may_add=False)
    assert bench.take_changes(may_add=False) == []
