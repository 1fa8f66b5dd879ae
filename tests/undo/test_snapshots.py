"""Programs whose effects are not known."""

import os

import pytest

from shellguard.undo import only_copies
from shellguard.workspace.watcher import WATCHERS

ADD_SUBMODULE = (
    "git init -q ../up; (cd ../up; echo u > u; git add u; git commit -qm U);"
    "git -c protocol.file.allow=always submodule -q add ../up lib; git commit -qm Lib"
)


@pytest.fixture(params=["rescanning", "watching"])
def project(request, repo):
    repo.program("idle", "true")
    saved = repo.run("idle")
    if request.param == "watching":
        saved.snapshots[0].watch()
        repo.run("idle")
        assert WATCHERS.get(str(repo.path))
    return repo


def test_edited_untracked_and_small_ignored_files_come_back(project):
    project.write_all(
        {"src/a": "edited", "new/deep/file": "untracked", ".env": "KEY=1", "data/notes": "ignored"}
    )
    project.program("wreck", "echo x > src/a; rm -r new .env data")
    before = project.state()
    project.run("wreck")
    project.undo("--yes")
    assert project.state() == before


def test_the_version_just_before_the_line_is_the_one_that_is_kept(project):
    project.program("wreck", "rm notes")
    for version in range(5):
        project.write(notes=f"version {version}")
        project.run("idle" if version < 4 else "wreck")
    assert [entry["line"] for entry in project.entries()] == ["wreck"]
    project.undo("--yes")
    assert (project / "notes").read_text() == "version 4"


def test_a_folder_that_was_moved_between_lines_is_followed(project):
    project.write_all({"old/file": "work"})
    project.run("idle")
    os.rename(project / "old", project / "new")
    project.program("wreck", "rm new/file")
    project.run("wreck")
    project.undo("--yes")
    assert ((project / "new/file").read_text(), (project / "old").exists()) == ("work", False)


def test_appending_and_building_destroy_nothing(project):
    project.write_all({"log": "one\n", "build/out": "a product"})
    project.program("work", "echo two >> log; echo other > build/out")
    project.run("work")
    assert project.entries() == []
    assert b"a product" not in project.stored_bytes()


@pytest.mark.parametrize("line", ["git stash -qu", "git add -A; git commit -qm Work"])
def test_what_git_has_put_away_is_not_destroyed(project, line):
    project.write(notes="new", README="edited")
    project.unguarded("git add README")
    project.run(line)
    assert project.entries() == []


def test_a_renamed_file_is_not_destroyed(repo):
    repo.write_all({"old/notes": "work"})
    repo.program("rename-it", "mv old new")
    repo.run("unknown-program").snapshots[0].watch()
    repo.run("rename-it")
    assert repo.entries() == []


def test_staged_content_and_branches_come_back(project):
    project.unguarded("git checkout -qb topic; git commit -qm Work --allow-empty; git checkout -q main")
    project.unguarded("echo staged > README; git add README; echo edited > README")
    project.program("wreck", "git reset -q; git branch -D topic")
    project.run("wreck")
    project.undo("--yes")
    assert project.unguarded("git show :README; git log -1 --format=%s topic") == "staged\nWork\n"


def test_a_commit_that_is_left_on_a_detached_head_comes_back_on_a_branch(project):
    project.unguarded("git checkout -q --detach; git commit -qm Work --allow-empty")
    project.run("git checkout -q main")
    project.undo("--yes")
    assert project.unguarded("git log -1 --format=%s --branches --not main") == "Work\n"


def test_hidden_edits_and_submodules_are_seen(project):
    project.unguarded(ADD_SUBMODULE)
    project.unguarded("git update-index --skip-worktree README; echo hidden > README; echo inner > lib/u")
    project.program("wreck", "rm README lib/u")
    project.run("wreck")
    project.undo("--yes")
    assert project.unguarded("cat README lib/u") == "hidden\ninner\n"


def test_what_was_forgotten_or_expired_is_saved_again(project):
    project.write(notes="work")
    project.run("idle")
    project.store.trim(0, float("inf"), 0)
    project.program("wreck", "rm notes")
    project.run("wreck")
    assert project.undo("--yes").exit_code == 0


def test_a_folder_without_git_gets_a_budget(here, monkeypatch):
    monkeypatch.setattr(only_copies, "MOST_FILES", 3)
    here.write_all({"top": "near"} | {f"deep/{number}": str(number) for number in range(9)})
    here.program("wreck", "rm -r top deep")
    here.run("wreck")
    taken = [item["path"] for item in here.entries()[0]["items"]]
    assert len(taken) == 3 and str(here / "top") in taken


def test_a_home_folder_is_never_copied(here, home):
    here.path = home
    here.write(notes="private")
    assert here.decide("unknown-program").verdict.saves == ()
    assert here.save("unknown-program") is None


@pytest.mark.parametrize("branch", ["feature/two", "feature/deep/two"])
def test_a_branch_with_a_slash_in_its_name_comes_back(project, branch):
    project.unguarded("git branch feature/one; git branch feature/deep/one")
    project.run("idle")
    project.run("idle")
    project.unguarded(f"git branch {branch} $(git commit-tree -m Work -p main main^{{tree}})")
    project.program("wreck", f"git update-ref -d refs/heads/{branch}")
    project.run("wreck")
    project.undo("--yes")
    assert project.unguarded(f"git log -1 --format=%s {branch}") == "Work\n"


def test_staged_content_and_branches_of_a_submodule_come_back(project):
    project.unguarded(ADD_SUBMODULE)
    project.run("idle")
    project.unguarded(
        "cd lib; git branch topic $(git commit-tree -m Work -p HEAD HEAD^{tree});"
        "echo staged > u; git add u; echo edited > u"
    )
    project.program("wreck", "cd lib; git reset -q; git branch -D topic")
    project.run("wreck")
    project.undo("--yes")
    assert project.unguarded("cd lib; git show :u; git log -1 --format=%s topic") == "staged\nWork\n"
