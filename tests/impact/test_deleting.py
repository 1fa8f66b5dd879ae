import os

import pytest

from shellguard import marks
from shellguard.workspace import walk
from tests.conftest import git, write_files

TREE = "files.delete-tree"
PROJECT = "files.delete-project"
PROTECTED = "files.lose-protected"
EDITS = "files.lose-edits"


def commit(root, files):
    write_files(root, files)
    git(root, "add", "-f", *files)
    git(root, "commit", "-qm", "Add files")


def test_a_tree_is_cleared_only_when_nothing_in_it_would_be_lost(project, misjudged):
    commit(project, {"docs/guide.md": "x", "lib/a.py": "x", "dist/keep.txt": "x", "conf/local.ini": "x"})
    git(project, "update-index", "--assume-unchanged", "conf/local.ini")
    write_files(project, {"conf/local.ini": "edited"})
    untracked = [
        "data/results.csv",
        "dist/notes.md",
        "lib/__pycache__/a.pyc",
        "lib/.DS_Store",
        "env/pyvenv.cfg",
    ]
    write_files(
        project, dict.fromkeys([*untracked, "ignored/model.bin", "photos.orig/a.jpg", "notes.txt"], "x")
    )
    write_files(project, {".git/info/exclude": "ignored\n"})
    (project / "hollow/inner").mkdir(parents=True)
    assert not misjudged({
        "rm -rf docs lib hollow env missing notes.txt": None,
        "rm -rf node_modules/pad build/* */__pycache__": None,
        "rm -rf src": TREE,
        "rm -rf data": TREE,
        "rm -rf data data": TREE,
        "rm -rf data/*": TREE,
        "rm -rf d*": TREE,
        "rm -rf dist": TREE,
        "rm -rf ignored": TREE,
        "rm -rf conf": TREE,
        "rm -rf photos.orig": TREE,
        "rm -rf src/app.py": EDITS,
    })  # fmt: skip


def test_find_is_judged_by_what_it_selects(project, misjudged):
    commit(project, {"tools/build/make.py": "x"})
    write_files(project, {"tools/build/new.py": "x", "logs/a.log": "x", "src/__pycache__/a.pyc": "x"})
    assert not misjudged({
        "find . -name __pycache__ -type d -exec rm -rf {} +": None,
        "find . -name '*.tmp' -o -name '*.pyc' -delete": None,
        "find . -name '*.wav' -delete": None,
        "find . -name '*.md' -delete": None,
        "find /tmp/runs -mtime +7 -delete": None,
        "find . -name build -exec rm -rf {} +": TREE,
        "find . -name '*.log' -delete": TREE,
        "find . -name '*.log' | xargs rm": TREE,
        "find . -perm 644 -delete": TREE,
        "find . -iname '*.LOG' -delete": TREE,
        "find ~ -maxdepth 1 -mtime -7 -exec rm -rf {} +": TREE,
        "find /srv/logs -name '*.gz' -delete": TREE,
        "find . -type f -delete": PROJECT,
        "find $NOT_SET -type f -delete": PROJECT,
        "find $NOT_SET/ -type f -delete": "files.delete-root",
        "find . -name .git -exec rm -rf {} +": PROJECT,
    })  # fmt: skip


@pytest.mark.parametrize("line", ["find $NOT_SET -name '*.csv' -delete", "fd -e csv . $NOT_SET -x rm"])
def test_a_search_with_an_unset_folder_starts_here_and_not_at_the_root(project, verdict_of, line):
    write_files(project, {"results/a.csv": "x"})
    verdict = verdict_of(line)
    assert verdict.rule == "files.delete-unknown"
    assert verdict.reason.endswith("1 exists nowhere else: results/a.csv.")


def test_find_counts_only_the_files_that_pass_its_tests(project, home, misjudged, verdict_of):
    write_files(project, {"logs/new.csv": "x" * 2000, "old/a.csv": "x", "old/b.csv": "x"})
    write_files(home, {"work/new.csv": "x"})
    os.utime(project / "old/a.csv", (0, 0))
    assert not misjudged({
        "find logs ~/work -mtime +30 -delete": None,
        "find logs -type f -name '*.csv' -mmin +60 | xargs rm": None,
        "find logs -maxdepth 1 -size +2k -exec rm {} +": None,
        "find old -type d -mtime +30 -exec rm -rf {} +": None,
        "find old ! -name '*.csv' -delete": None,
        "find old -mtime +30 -delete": TREE,
        "find logs -size +1k -delete": TREE,
        "find logs -mtime -1 -delete": TREE,
        "find logs ! -mtime +30 -delete": TREE,
        "find logs -mtime +30 -o -delete": TREE,
        "find logs '(' -mtime +30 -o -size +1 ')' -delete": TREE,
        "find logs -delete -mtime +30": TREE,
        "find logs -mtime +30 -print; find logs -size +1 -delete": TREE,
        "touch -t 200001010000 logs/new.csv; find logs -mtime +30 -delete": TREE,
        "find old -name '*.csv' -mtime +30 -exec mv {} logs ';' && rm -rf old": TREE,
    })  # fmt: skip
    os.utime(project / "logs", (0, 0))
    starts = {"find logs -mtime +30 -exec rm -rf {} +": TREE, "find logs -mtime +30 -delete": None}
    assert not misjudged(starts | {"find logs/new.csv -delete": TREE})
    assert verdict_of("find old -mtime +30 -delete").reason.endswith("1 exists nowhere else: old/a.csv.")


def test_a_build_folder_needs_evidence(project, home, misjudged):
    made = ["out/a.csv", "vendor/a.pdf", "rust/Cargo.toml", "rust/target/a", "go/vendor/modules.txt", "obj/a"]
    write_files(project, dict.fromkeys([*made, "coverage/a.csv"], "x"))
    write_files(project, {".git/info/exclude": "/obj/\n*.csv\n"})
    write_files(home, {"work/build/a.txt": "x"})
    assert not misjudged({
        "rm -rf rust/target go/vendor/* obj build dist": None,
        "rm -rf out": TREE,
        "rm -rf vendor/*": TREE,
        "rm -rf coverage": TREE,
        "find . -name out -exec rm -rf {} +": TREE,
        "rm -rf ~/work/build": TREE,
    })  # fmt: skip


def test_repositories_and_keys_in_a_build_folder_are_not_regenerable(project, misjudged, verdict_of):
    write_files(project, dict.fromkeys([".venv/lib/a.py", ".venv/lib/test.key", "build/.env"], "x"))
    git(project, "clone", "-q", ".", ".venv/src/own")
    assert not misjudged({"rm -rf .venv": None, "rm -rf build": TREE, "rm -rf build/*.o": None})
    write_files(project, {".venv/src/own/new.py": "x"})
    assert not misjudged({"rm -rf .venv/*": TREE, "rm -rf .venv/src/own": TREE, "rm -rf .venv/lib": None})
    assert verdict_of("rm -rf .venv").reason.endswith("1 exists nowhere else: .venv/src/own/new.py.")


def test_only_the_standard_folders_of_a_home_are_blocked(home, misjudged):
    write_files(home, {"data/a.csv": "x"})
    (home / "hollow").mkdir()
    assert not misjudged(
        {"rm -rf ~/hollow": None, "rm -rf ~/data": TREE, "rm -rf ~/Music": "files.delete-home-folder"}
    )


def test_a_backup_beside_it_lifts_the_ask(project, misjudged, verdict_of):
    write_files(
        project, {"data/a.csv": "one", "data/deep/b.csv": "two", ".env": "A=1", "data.bak/a.csv": "one"}
    )
    assert verdict_of("rm -rf data/").safer == "mv data data.bak2"
    assert verdict_of("echo > .env").safer == "cp -Rp .env .env.bak"
    write_files(
        project, {"data.bak/deep/b.csv": "two", ".env.backup-1": "A=1", "src/app.py.orig": "total = 9\n"}
    )
    assert not misjudged({
        "rm -rf data; echo B=2 > .env": None,
        "rm -rf data/*": None,
        "rm -rf data data.bak": TREE,
        "rm -rf data; echo > data.bak/a.csv": TREE,
        "rm src/app.py": EDITS,
    })  # fmt: skip
    marked = {str(project / ".env.backup-1"): marks.SECRET}
    assert not misjudged({"echo B=2 > .env": None}, marked_files=marked)
    (project / "src/app.py.bak").symlink_to("app.py")
    (project / "src/app.py.old").hardlink_to(project / "src/app.py")
    assert not misjudged({": > src/app.py": EDITS})


def test_a_protected_glob_reaches_into_every_disposable_place(project, home, tmp_path, misjudged):
    write_files(
        project, dict.fromkeys(["build/z/keep.csv", "build/y/other.csv", "logs/audit.log", "a/b.tmp"], "x")
    )
    write_files(tmp_path, {"run/keep": "x"})
    globs = [
        "~/project/build/*/keep.csv",
        "~/project/logs/audit.*",
        "~/project/a/*.tmp",
        f"{tmp_path}/run/keep",
    ]
    write_files(home, {".config/shellguard/config.toml": f"protected_paths = {globs}"})
    assert not misjudged({
        "rm -rf build/z": TREE,
        "rm -rf build/*": TREE,
        "rm -rf build": TREE,
        "find . -name '*.tmp' -delete": TREE,
        f"rm -rf {tmp_path}/r*": TREE,
        "rm build/*/*.csv": PROTECTED,
        "rm logs/*.log": PROTECTED,
        "cp README.md build/z/keep.csv": PROTECTED,
        "rsync -a --delete src/ build/": "files.mirror-deletes",
        "python -c \"open('build/z/keep.csv', 'w')\"": PROTECTED,
        "rm -rf build/y build/*.o node_modules": None,
    })  # fmt: skip


def test_a_wildcard_asks_over_only_copies_but_not_over_leftovers(project, misjudged):
    write_files(project, dict.fromkeys(["takes/a.wav", "takes/a.log", "takes/b.tmp", "nest/deep/a.txt"], "x"))
    assert not misjudged({
        "rm takes/*": "files.delete-wildcard",
        "for f in takes/*.wav; do rm $f; done": "files.delete-wildcard",
        "rm takes/*.log takes/*.tmp takes/*.mp3 nest/* *.md takes/a.wav": None,
        "rm -f /not-there/*": None,
        "rm src/*.py": EDITS,
    })  # fmt: skip


def test_a_missing_path_clears_only_in_the_project_and_in_a_known_folder(project, home, misjudged):
    (home / "work/hollow").mkdir(parents=True)
    assert not misjudged({"rm -rf gone": None, "rm -rf ~/work/gone": TREE, "rm -rf ~/work/hollow/*": None})
    unsure = {"rm -rf gone": TREE, "rm .env": PROTECTED, f"rm -rf {project}/gone": None, "rm -rf dist": None}
    assert not misjudged(unsure, cwd_is_certain=False)


def test_symlinks_are_followed_as_the_command_follows_them(project, home, misjudged):
    write_files(home, {"work/photos/a.jpg": "x", "work/real.db": "x"})
    links = {"photos": "work/photos", "up": ".", "target": "work/photos", "store": "work/real.db"}
    for name, destination in links.items():
        (project / name).symlink_to(home / destination)
    (home / "shortcut").symlink_to(home / "work")
    assert not misjudged({
        "rm -rf photos up target store ~/shortcut": None,
        "rm -rf photos/": TREE,
        "rm -rf target/*": TREE,
        "rm -rf up/": "files.delete-home",
        "rm -rf photos/..": TREE,
        "echo x > store": PROTECTED,
        "mv README.md store": None,
    })  # fmt: skip


def test_temp_is_strictly_below_a_temp_folder_and_spares_what_is_kept_there(
    project, home, tmp_path, misjudged, monkeypatch
):
    write_files(tmp_path, {"scratch/only.db": "x"})
    write_files(home, {"work/tmp/run/a.txt": "x"})
    assert not misjudged({
        f"rm -rf {tmp_path}/scratch /var/tmp/a /tmp/run-$RANDOM": None,
        "rm -rf ~/work/tmp/run": TREE,
        f"rm -rf {home.parent}": "files.delete-home",
        f"rm -rf {home.parent}*": "files.delete-home",
        "rm -rf /tmp/../srv/data": TREE,
    })  # fmt: skip
    monkeypatch.setenv("TMPDIR", str(home / "work/tmp"))
    assert not misjudged({"rm -rf ~/work/tmp/run": None, "rm -rf $TMPDIR": TREE})
    monkeypatch.setenv("TMPDIR", str(home))
    assert not misjudged({"rm -rf ~/work/tmp/run": TREE})


def test_unknown_and_unset_values(misjudged):
    assert not misjudged({
        'rm -rf "$UNSET"/*': "files.delete-root",
        "rm -rf ~/$UNSET": "files.delete-home",
        'rm -rf "$UNSET"': "files.delete-unknown",
        'rm -rf "$(tool)/build"': "files.delete-unknown",
        'rm -rf "$(tool)/../.."': "files.delete-unknown",
        'rm -rf "build/$(tool)"; rm -f "$(tool)" "$UNSET"': None,
        'cd "$(tool)" && rm -rf node_modules': None,
        'cd "$(tool)" && rm -rf data': "files.delete-unknown",
    })  # fmt: skip


def test_remote_paths_are_never_judged_by_local_files(project, misjudged):
    assert not misjudged({
        f"ssh web rm -rf {project}/build /tmp/upload": None,
        "ssh web rm -rf /srv/app/gone": TREE,
        f"ssh web rm {project}/src/app.py": None,
        "ssh web 'rm -rf ~'": "files.delete-home",
        "ssh db rm /data/shop.db": PROTECTED,
        "scp README.md web:/etc/passwd": PROTECTED,
    })  # fmt: skip


def test_a_folder_without_git(home, misjudged):
    plain = home / "work/build/site"
    write_files(plain, {"pages/a.html": "x", "node_modules/a.js": "x", "notes.txt": "x"})
    table = {"rm -rf pages": TREE, "rm -rf node_modules notes.txt": None, "rm -rf *": PROJECT}
    assert not misjudged(table | {"git checkout -- .": None}, cwd=plain)


def test_linked_worktrees_belong_to_the_project(project, home, misjudged):
    linked = home / "work/topic"
    git(project, "worktree", "add", "-q", str(linked))
    assert not misjudged({f"rm -rf {linked}": None, f"rm -rf {linked}/src {linked}/gone": None})
    assert not misjudged({"rm -rf .": PROJECT, "rm -rf ~/project": PROJECT}, cwd=linked)
    write_files(linked, {"README.md": "edited"})
    assert not misjudged({f"rm -rf {linked}": TREE})
    assert not misjudged({"rm -rf ~/project/.git": PROJECT, "rm -rf ~/project/src": TREE}, cwd=linked)


def test_a_nested_repository_is_safe_only_once_it_is_pushed(project, misjudged):
    for name in ("pushed", "ahead"):
        git(project, "clone", "-q", ".", f"clones/{name}")
    commit(project / "clones/ahead", {"new.py": "x"})
    assert not misjudged({"rm -rf clones/pushed": None, "rm -rf clones/ahead": TREE, "rm -rf clones": TREE})


def test_the_stake_counts_the_files_and_names_the_only_copies(project, verdict_of):
    commit(project, {"data/schema.json": "x" * 1000})
    write_files(project, dict.fromkeys(["data/a.csv", "data/b.csv", "data/c.csv", "data/z.db"], "x" * 500))
    stake = "deletes 5 files, 3 kB; 4 exist nowhere else: data/z.db, data/a.csv, data/b.csv, …"
    assert stake[1:] in verdict_of("rm -r data").reason


def test_what_a_walk_did_not_see_is_not_taken_as_safe(project, verdict_of, monkeypatch):
    commit(project, {f"docs/{number}.md": "x" for number in range(20)})
    monkeypatch.setattr(walk, "WALK_SECONDS", 0)
    assert verdict_of("rm -rf docs").verdict == "allow"
    monkeypatch.setattr(walk, "ENTRIES_ALWAYS_SEEN", 5)
    verdict = verdict_of("rm -rf docs")
    assert verdict.rule == TREE
    assert "at least 5 files" in verdict.reason


def test_the_users_own_protected_and_disposable_paths(project, home, misjudged):
    write_files(project, {"renders/a.png": "x", "build/keep/model.bin": "x"})
    write_files(home, {"scratch/a.txt": "x"})
    settings = 'protected_paths = ["~/project/build/keep", "~/project/**/*.md"]\n'
    settings += 'disposable_paths = ["~/project/renders", "~/scratch"]\n'
    write_files(home, {".config/shellguard/config.toml": settings})
    assert not misjudged({
        "rm -rf renders ~/scratch build/app.o": None,
        "rm -rf build": TREE,
        "rm README.md": PROTECTED,
        "echo x > build/keep/model.bin": PROTECTED,
    })  # fmt: skip


def test_a_link_that_the_line_makes_is_followed(project, misjudged):
    assert not misjudged({
        "ln -s ~/Documents link && rm -rf link/": "files.delete-home-folder",
        "mkdir -p build && ln -s ../src build/link && rm -rf build/link/*": TREE,
        "ln -s src link && rm -rf link": None,
        "rm -rf link/; ln -s src link": None,
    })  # fmt: skip


def test_unpushed_history_is_named_apart_from_files(project, verdict_of):
    git(project, "clone", "-q", ".", "clone")
    commit(project / "clone", {"new.py": "x"})
    assert verdict_of("rm -rf clone").reason.endswith("; the history in clone/.git is not all pushed.")


def test_a_mkdir_that_will_fail_leaves_the_line_where_it_was(project, misjudged):
    write_files(project, {"results.csv": "x", "old/a": "x"})
    table = {"old": True, "results.csv": True, "-p results.csv": True, "no/new": True}
    table |= {"new": False, "-p old": False, "-p no/new": False, "no no/new": False}
    assert not misjudged({
        f"mkdir {words} && cd {words.split()[-1]}; rm *.csv": "files.delete-wildcard" if fails else None
        for words, fails in table.items()
    })  # fmt: skip


def test_a_wildcard_that_goes_on_through_a_link_reaches_what_is_behind_it(project, home, misjudged):
    write_files(home, {"kit/src/button.js": "x"})
    (project / "node_modules/kit").symlink_to(home / "kit")
    assert not misjudged({
        "rm -rf node_modules/*/src": TREE,
        "rm -rf node_modules/*/": TREE,
        "rm -rf node_modules/*": None,
        "rm -rf node_modules/*/test": None,
    })  # fmt: skip
