import shutil
import sys
from pathlib import Path

import pytest

from shellguard.workspace import watcher as watching
from shellguard.workspace.watcher import Watcher, Watchers
from shellguard.workspace.watcher.portable import PortableEvents

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="inotify")


def is_build(folder):
    return folder.endswith("/build")


@pytest.fixture
def root(tmp_path):
    for folder in ("src/deep", "build", ".git"):
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path.resolve()


def follow(events, root):
    """A function that gives the names that changed since its last call."""
    watcher = Watcher(events(str(root), is_build))
    moment, _ = watcher.changes_since(None)

    def changes():
        nonlocal moment
        moment, changed = watcher.changes_since(moment)
        return None if changed is None else {str(Path(path).relative_to(root)) for path in changed}

    return changes


@pytest.fixture(params=[watching._system_events, PortableEvents], ids=["system", "portable"])
def changes(request, root):
    return follow(request.param, root)


def test_a_write_just_before_the_question_is_always_seen(root, changes):
    for number in range(40):
        (root / f"src/deep/{number}").write_text("x")
        assert f"src/deep/{number}" in changes()


def test_git_and_skipped_folders_are_not_reported(root, changes):
    (root / "build/a.o").write_text("x")
    (root / ".git/index").write_text("x")
    assert changes() == set()


def test_a_deleted_project_cannot_be_told_about(root, changes):
    shutil.rmtree(root)
    assert changes() is None
    root.mkdir()
    assert changes() is None


@linux_only
def test_new_and_moved_folders_are_followed(root):
    changes = follow(watching._system_events, root)
    (root / "new/inner").mkdir(parents=True)
    (root / "src").rename(root / "new/lib")
    assert changes() == {"new", "src"}
    (root / "new/inner/a").write_text("x")
    (root / "new/lib/deep/b").write_text("x")
    assert changes() == {"new/inner/a", "new/lib/deep/b"}


@linux_only
def test_an_overflow_is_admitted_and_watching_goes_on(root):
    changes = follow(watching._system_events, root)
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with open(root / "a", "wb", 0) as one, open(root / "b", "wb", 0) as other:
        for _ in range(limit // 2 + 1):
            one.write(b"x")
            other.write(b"x")
    (root / "late").mkdir()
    assert changes() is None
    (root / "late/c").write_text("x")
    assert changes() == {"late/c"}


def test_each_reader_has_its_own_moment(root):
    watcher = Watchers().start(str(root), is_build)
    first, unknown = watcher.changes_since(None)
    (root / "a").write_text("x")
    second, _ = watcher.changes_since(first)
    (root / "b").write_text("x")
    assert unknown is None
    assert watcher.changes_since(second)[1] == {f"{root}/b"}
    assert watcher.changes_since(first)[1] == {f"{root}/a", f"{root}/b"}


def test_a_moment_of_an_earlier_watcher_tells_nothing(root):
    watchers = Watchers()
    moment, _ = watchers.start(str(root), is_build).changes_since(None)
    assert watchers.start(str(root), is_build).changes_since(moment)[1] is None
