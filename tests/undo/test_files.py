import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

ODD = "odd \t\n[1]*\udcff.txt"


@pytest.fixture
def tree(here):
    here.write_all(
        {"a": "first\n", "b": "second\n", "d/e/f": b"\0\xff", "d/large": b"x" * 300_000, ODD: "odd"}
    )
    here.unguarded(
        "mkdir d/empty; ln -s ../a d/link; ln -s nowhere broken; chmod 751 a d/e; touch -t 200102030405 b"
    )
    return here


@pytest.mark.parametrize(
    "line",
    [
        "rm a",
        "rm odd*",
        "rm broken",
        "rm -rf d",
        "rmdir d/empty",
        "mv a b",
        "cp a b",
        "echo x > a",
        "echo x > d/link",
        ": > d/large",
        "sed -i.bak d b; rm b.bak",
        "ln -sf a b",
        "rm a; rm b; echo new > a",
    ],
)
def test_bytes_modes_times_and_links_come_back(tree, line):
    before = tree.state()
    tree.run(line)
    assert tree.state() != before
    assert tree.undo("--yes").exit_code == 0
    assert tree.state() == before


@pytest.mark.parametrize("line", ["false && rm a", "cp -p a a2; cat a2 > a", "echo more >> a", "ls"])
def test_a_line_that_destroyed_nothing_is_not_listed(tree, line):
    tree.run(line)
    assert tree.entries() == []
    assert tree.undo("--yes").exit_code == 1


def test_a_file_that_has_changed_since_stays(tree):
    entry = tree.run("echo x > a").entry
    tree.write(a="newer work\n")
    assert f"a.undo-{entry.id}" in tree.undo("--yes").stdout
    assert (tree / "a").read_text() == "newer work\n"
    assert (tree / f"a.undo-{entry.id}").read_text() == "first\n"


def test_an_undo_can_be_undone(tree):
    tree.run("echo x > a")
    undo_id = tree.undo("--yes").stdout.split()[-1]
    assert (tree / "a").read_text() == "first\n"
    tree.undo(undo_id, "--yes")
    assert (tree / "a").read_text() == "x\n"


def test_each_undo_goes_one_line_further_back(tree):
    for line in ("echo 1 > a", "rm b", "echo 22 > a"):
        tree.run(line)
    seen = [(tree.undo("--yes").exit_code, (tree / "a").read_text(), (tree / "b").exists()) for _ in range(4)]
    assert seen == [(0, "1\n", False), (0, "1\n", True), (0, "first\n", True), (1, "first\n", True)]


def test_part_of_an_entry_comes_back_by_path(tree):
    tree.run("rm -rf d a")
    tree.undo("d/e/f", "--yes")
    assert [name for name in sorted(tree.state()) if name[0] in "ad"] == ["d", "d/e", "d/e/f"]
    assert (tree / "d/e").stat().st_mode & 0o777 == 0o751
    assert "partly restored" in tree.undo("--list").stdout


def test_nothing_is_written_through_a_link_that_took_a_folder_s_place(tree):
    entry = tree.run("rm -rf d").entry
    tree.unguarded("mkdir other; ln -s other d")
    tree.undo("--yes")
    assert list((tree / "other").iterdir()) == []
    assert (tree / f"d.undo-{entry.id}/e/f").read_bytes() == b"\0\xff"


def test_hard_links_stay_one_file(tree):
    tree.unguarded("ln a d/same; ln d/e/f d/twin")
    tree.run("echo x > a")
    tree.undo("--yes")
    assert (tree / "d/same").read_text() == "first\n"
    tree.run("rm -rf d")
    tree.undo("--yes")
    assert (tree / "d/twin").samefile(tree / "d/e/f")


def test_a_line_that_was_not_seen_to_end_is_undone_too(tree):
    before = tree.state()
    tree.save("mv a b")
    tree.unguarded("mv a b")
    tree.undo("--yes")
    assert tree.state() == before


def test_a_line_that_never_ran_is_not_blamed_for_a_later_one(tree):
    tree.save("rm a b")
    tree.run("rm a")
    assert [entry["line"] for entry in tree.entries()] == ["rm a"]


def test_a_job_in_the_background_is_still_covered(tree):
    tree.saver.end(tree.save("sleep 1 && rm a &"))
    os.remove(tree / "a")
    tree.undo("--yes")
    assert (tree / "a").read_text() == "first\n"


def test_only_lines_here_are_undone_by_default(tree, home, monkeypatch):
    tree.run("rm a")
    (home / "other").mkdir()
    monkeypatch.chdir(home / "other")
    assert tree.undo("--yes").exit_code == 1
    assert tree.undo("../here/a", "--yes").exit_code == 0


def test_a_database_that_is_in_use_is_not_replaced_under_its_user(here):
    with closing(sqlite3.connect(here / "app.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (7)")
        saved = here.save("sqlite3 app.db 'delete from t'")
        connection.execute("DELETE FROM t")
        here.saver.end(saved)
        here.undo("--yes")
    with closing(sqlite3.connect(here / f"app.db.undo-{saved.entry.id}")) as copy:
        assert copy.execute("SELECT x FROM t").fetchall() == [(7,)]


def test_the_list_and_the_diff_read_well(tree):
    entry = tree.run("API_TOKEN=hunter2hunter2 rm -rf d; echo x > a").entry
    listing = tree.undo("--list").stdout.splitlines()
    assert listing[0].startswith(entry.id) and listing[0].endswith("in ~/here")
    assert listing[1:] == [
        "  $ API_TOKEN=<redacted> rm -rf d; echo x > a",
        "  replaced a; deleted d/ (3 files)",
    ]
    assert "-first\n+x\n" in tree.undo("--diff").stdout
    assert b"hunter2" not in tree.stored_bytes()


def test_without_a_terminal_it_shows_the_plan_and_changes_nothing(tree):
    from click.testing import CliRunner

    from shellguard.cli import main

    tree.run("rm a")
    result = CliRunner().invoke(main, ["undo"])
    assert (result.exit_code, (tree / "a").exists()) == (2, False)
    assert "would bring back:\n  a\n" in result.stderr and "--yes" in result.stderr


@pytest.mark.parametrize(("line", "lost"), [("gzip -f a", "a.gz"), ("gunzip -f a.gz", "a")])
def test_what_a_forced_compressor_replaces_comes_back(here, line, lost):
    here.unguarded("echo packed > a; gzip a; echo plain > a")
    before = (here / lost).read_bytes()
    here.run(line)
    assert here.undo("--yes").exit_code == 0
    assert (here / lost).read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        "rm $(cat list)",
        'while read name; do rm "$name"; done < list',
        "grep up list | xargs rm",
        "wreck ../up",
    ],
)
def test_files_outside_the_project_come_back_though_no_effect_names_them(here, line):
    here.write_all({"../up/notes": "mine", "list": "../up/notes\n"})
    here.program("wreck", 'rm -r "$1"')
    here.run(line)
    assert not (here / "../up/notes").exists()
    assert here.undo("--yes").exit_code == 0
    assert (here / "../up/notes").read_text() == "mine"


def test_a_large_folder_that_an_unknown_program_is_given_is_not_saved(here):
    here.write_all({f"../up/{number}": "mine" for number in range(101)})
    assert here.decide("wreck ../up").verdict.saves == (str(here.path),)


def test_small_files_that_an_unknown_program_is_given_are_saved_but_keys_are_not(here):
    files = {"../notes": "mine", "../other": "mine", "../.ssh/id_rsa": "key", "../film": "x" * (2 << 20)}
    here.write_all(files)
    here.program("wreck", 'for word; do echo > "${word#*=}"; done')
    here.run("wreck ../notes --out=../other ../.ssh/id_rsa ../film")
    assert here.undo("--yes").exit_code == 0
    assert [(here / name).read_text() for name in files] == ["mine", "mine", "\n", "\n"]


def test_unpacking_an_unseen_archive_in_a_temp_folder_saves_none_of_it(here, monkeypatch):
    temp = Path.home() / "temp"  # like /tmp, it is not itself in a temp folder
    temp.mkdir()
    (temp / "other").write_text("another program's")
    monkeypatch.setenv("TMPDIR", str(temp))
    assert here.decide('cd "$TMPDIR" && tar xzf missing.tgz').verdict.saves == ()


@pytest.mark.parametrize("line", ["zip -FS all.zip new", "zip -d all.zip old", "tar --delete -f all.zip old"])
def test_an_archive_is_saved_before_members_leave_it(here, line):
    here.write_all({"all.zip": "members", "new": "x"})
    assert str(here / "all.zip") in here.decide(line).verdict.saves


def test_what_xargs_deletes_by_splitting_a_name_comes_back(here):
    here.write_all({"thesis/one.tex": "mine", "thesis copy.tmp": "junk"})
    here.run("find . -name '*.tmp' | xargs rm -rf")
    assert not (here / "thesis").exists()
    here.undo("--yes")
    assert (here / "thesis/one.tex").read_text() == "mine"


@pytest.mark.parametrize(
    "line",
    [
        'for f in $(ls ../up/*.txt | sort -r); do rm "$f"; done',
        "grep -l mine ../up/* | xargs -n1 dirname | xargs rm -r",
        "find ../up -name '*.txt' | xargs wreck",
        'for d in ../u*/; do (cd "$d" && wreck a.txt); done',
        'wreck "../up/$(echo a.txt | rev | rev)"',
        "python3 -c \"import os; [getattr(os, 'remove')('../up/' + f) for f in os.listdir('../up')]\"",
        "python3 tidy.py",
        "tar --recursive-unlink -xf up.tar -C ..",
        "for f in $(find ../up -name '*.tmp'); do rm -f \"$f\"; done",
    ],
)
def test_a_small_folder_that_the_line_or_its_code_names_comes_back(here, line):
    code = "import os\nf = os.path.expanduser('~/up/%s' % 'txt.a'[::-1])\nos.remove(f)"
    here.write_all({"../up/a.txt old.tmp": "x", "tidy.py": code})
    here.unguarded("tar -cf up.tar -C .. up; echo mine > ../up/a.txt")
    here.program("wreck", 'rm "$1"')
    here.run(line)
    assert not (here / "../up/a.txt").exists()
    assert here.undo("--yes").exit_code == 0
    assert (here / "../up/a.txt").read_text() == "mine\n"


def test_a_swap_that_goes_wrong_comes_back_whole(here):
    here.write(a="first", b="second")
    before = here.state()
    here.run("mv a swap; mv b a; mv mistyped b; rm swap")
    here.undo("--yes")
    assert here.state() == before


@pytest.mark.parametrize("line", ["cp --parents css/*.css ../theme", "rsync -R css/site.css ../theme/"])
def test_a_copy_that_keeps_its_path_saves_what_it_replaces_there(here, line):
    here.write_all({"css/site.css": "new", "../theme/css/site.css": "mine", "../theme/site.css": "other"})
    assert here.decide(line).verdict.saves == (str(here.path.parent / "theme/css/site.css"),)
