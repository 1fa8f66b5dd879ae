import os

import pytest

from shellguard.workspace.disk import Disk
from tests.conftest import write_files

LINKS = {"link": "real/inner", "file-link": "real/file", "dangling": "gone", "loop": "loop"}
NAMES = [
    *LINKS, "real", "real/", "real//./file", "real/file/", "real/file/x", "link/", "link/.", "link/..",
    "link/../file", "link/new/x", "gone", "gone/../link", "dangling/x", "..dots",
]  # fmt: skip


@pytest.mark.parametrize(
    ("question", "referee"),
    [
        (Disk.resolved, os.path.realpath),
        (Disk.has_entry, os.path.lexists),
        (Disk.exists, os.path.exists),
        (Disk.is_folder, os.path.isdir),
        (Disk.is_file, os.path.isfile),
    ],
)
def test_its_answers_are_the_systems(tmp_path, question, referee):
    write_files(tmp_path, {"real/file": "", "real/inner/file": ""})
    for name, leads_to in LINKS.items():
        (tmp_path / name).symlink_to(leads_to)
    disk, paths = Disk(), ["/", *(f"{tmp_path}/{name}" for name in NAMES)]
    assert {path: question(disk, path) for path in paths} == {path: referee(path) for path in paths}


def test_a_link_that_may_not_be_read_stands_for_itself(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    (tmp_path / "link").symlink_to("elsewhere")
    monkeypatch.setattr("os.readlink", refuse)
    assert Disk().resolved(f"{tmp_path}/link") == f"{tmp_path}/link"
