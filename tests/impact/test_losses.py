import os
import subprocess
import tarfile
import zipfile
from unittest import mock

import pytest

from shellguard.request import Request
from shellguard.workspace import overlay
from tests.conftest import write_files

FILES = ["a.txt", "b.txt", "run.log", "data/a.txt", "data/c.csv", "other/a.txt", "other/d.txt", "shop.db"]


@pytest.fixture
def losses_of(guard, project):
    write_files(project, dict.fromkeys(FILES, "only copy"))
    (project / "link").symlink_to("data/c.csv")
    (project / "hollow").mkdir()
    environment = {**os.environ, "SHELLGUARD_JUDGE": "off"}
    return lambda line: guard.decide(Request(line, str(project), environment)).losses()


@pytest.fixture
def mislisted(losses_of, project):
    """The lines whose losses differ from the table's. A `?` follows a folder that is only partly hit."""

    def listed(line):
        names = {
            f"{os.path.relpath(loss.path, project)}{'' if loss.is_exact else '?'}:{loss.damage}"
            for loss in losses_of(line).files
        }
        return " ".join(sorted(names))

    return lambda table: {line: got for line in table if (got := listed(line)) != table[line]}


def test_deletes(mislisted):
    assert not mislisted({
        "rm a.txt gone": "a.txt:unlinked",
        "rm *.txt *.log": "a.txt:unlinked b.txt:unlinked run.log:unlinked",
        "rm link": "link:unlinked",
        "rm -r data hollow node_modules build /tmp/gone": "data:unlinked hollow:unlinked",
        "rm data; rmdir data hollow": "hollow:unlinked",
        "find . -name '*.csv' | xargs rm": "data/c.csv:unlinked",
        "shred -u a.txt": "a.txt:shredded",
        "ssh web rm a.txt": "",
    })  # fmt: skip


def test_writes_and_edits(mislisted):
    assert not mislisted({
        "echo x > a.txt; echo x > new; echo x >> b.txt; touch run.log; gzip data/c.csv": "a.txt:overwritten",
        "echo x > link": "data/c.csv:overwritten",
        "ln -sf a.txt link": "link:overwritten",
        "ln -s b.txt new; echo x > new": "b.txt:overwritten",
        "sed -i s/a/b/ *.txt": "a.txt:edited b.txt:edited",
        "sed -i s/a/b/ link": "data/c.csv:edited link:unlinked",
        "patch -p1 < fix.diff": ".?:edited",
        "sqlite3 shop.db 'update items set price = 1'": "shop.db:edited",
        "sqlite3 shop.db 'select 1'": "",
    })  # fmt: skip


def test_copies_and_moves(mislisted):
    assert not mislisted({
        "mv a.txt new; cp b.txt hollow": "",
        "mv a.txt b.txt": "a.txt:moved b.txt:unlinked",
        "mv *.txt": "a.txt:moved b.txt:unlinked",
        "cp a.txt b.txt data": "data/a.txt:overwritten",
        "cat link > data/c.csv; dd if=a.txt of=a.txt": "a.txt:overwritten data/c.csv:overwritten",
        "cp -r other/. data": "data/a.txt:overwritten",
        "rsync -a --delete other/ data": "data/a.txt:overwritten data/c.csv:overwritten",
        "rsync -a web:site/ data": "data?:overwritten",
        "for f in *.txt; do mv $f one; done": "a.txt:unlinked b.txt:moved",
        'for f in *.txt; do mv $f "$(date +%F)"; done': "a.txt:moved b.txt:moved",
        "mv data build/ && rm -rf build": "data:unlinked",
        "mv data new; rm new/*.csv; echo x > new/a.txt": "data/a.txt:overwritten data/c.csv:unlinked",
        "cp -r data new; rm -r new": "",
    })  # fmt: skip


def test_unpacking_lands_on_the_members(mislisted, project):
    with tarfile.open(project / "old.tgz", "w:gz") as archive:
        archive.add(project / "other", "data")
    with zipfile.ZipFile(project / "old.zip", "w") as archive:
        archive.writestr("b.txt", "x")
    assert not mislisted({
        "tar xf old.tgz": "data/a.txt:overwritten",
        "tar xf old.tgz --strip-components 1 -C other": "other/a.txt:overwritten other/d.txt:overwritten",
        "unzip -o old.zip": "b.txt:overwritten",
        "curl example.com | tar xz -C data": "data?:overwritten",
        "tar xf a.txt -C data": "data?:overwritten",
        "mkdir new && tar xf gone.tar -C new; tar tf old.tgz": "",
    })  # fmt: skip


def test_scripts_and_git_count_too(mislisted, project):
    write_files(project, {"tidy.sh": "rm a.txt\n"})
    assert not mislisted({"sh tidy.sh": "a.txt:unlinked", "git restore src": "src/app.py:unlinked"})


def test_too_many_matches_fall_back_on_their_folder(losses_of, project, monkeypatch):
    monkeypatch.setattr(overlay, "MOST_MATCHES", 1)
    for line in ("rm other/*.txt", "cp other/*.txt data"):
        partly_hit = [loss.path for loss in losses_of(line).files if not loss.is_exact]
        assert partly_hit == [str(project / ("other" if line.startswith("rm") else "data"))]


@pytest.mark.parametrize(
    ("line", "folders"),
    [
        ("ls; cat a.txt", []),
        ("rm a.txt; mkdir new; cp b.txt new; sudo chmod +x b.txt; ssh web tidy", []),
        ("tidy", ["."]),
        ("cd data && make", ["data"]),
        ('rm "data/$(cat a.txt)"', [".", "data"]),
        ("while read -r f; do rm $f; done < a.txt", ["."]),
    ],
)
def test_folders_at_risk(losses_of, project, line, folders):
    losses = losses_of(line)
    assert [os.path.relpath(folder, project) for folder in losses.at_risk] == folders
    assert bool(losses.incomplete) == bool(folders)


def test_listing_starts_no_git(losses_of):
    with mock.patch.object(subprocess, "Popen") as started:
        assert len(losses_of("echo x > a.txt; sed -i s/a/b/ b.txt").files) == 2
    assert not started.called
