import subprocess

import pytest

from tests.conftest import git, write_files

DISCARD = "git.discard-edits"
CLEAN = "git.clean"
UNMERGED = "git.delete-unmerged-branch"
DROP = "git.stash-drop"
DEFAULT = "git.force-push-default-branch"


def commit(root, name, subject):
    write_files(root, {name: subject})
    git(root, "add", name)
    git(root, "commit", "-qm", subject)


def test_a_discard_asks_only_over_the_edits_that_it_reaches(project, misjudged):
    git(project, "branch", "src")
    write_files(project, {"README.md": "staged"})
    git(project, "add", "README.md")
    (project / "src/clean.py").unlink()
    assert not misjudged({
        "git checkout -- src": DISCARD,
        "git checkout '*.py'": DISCARD,
        "git -C src restore app.py": DISCARD,
        "cd src && git checkout :/": DISCARD,
        'git checkout -- "$(tool)"': DISCARD,
        "git checkout HEAD -- README.md": DISCARD,
        "git restore --staged README.md && git restore README.md": DISCARD,
        "git -C /srv/missing checkout -- a.py": None,
        "mv ../other /srv/missing && git -C /srv/missing checkout -- a.py": DISCARD,
        "git --git-dir=../other/.git checkout -- README.md": DISCARD,
        "git checkout src": None,
        'git checkout "$(tool)"; git checkout -': None,
        "git checkout -- README.md src/clean.py": None,
        "git checkout -f -- .gitignore": None,
        "git clone ../other new && cd new && git checkout v1 -- a.py": None,
    })  # fmt: skip


def test_earlier_git_commands_save_or_expose_work(misjudged):
    assert not misjudged({
        "git commit -am Save && git checkout -f": None,
        "git add src && git commit -m Save && rm -rf src": None,
        "git stash -q; git switch -f main": None,
        "git commit -am Save; git checkout .": DISCARD,
        "git commit -am Save && git checkout .; git checkout .": DISCARD,
        "git commit -m Save && git checkout .": DISCARD,
        "git add README.md && git checkout .": DISCARD,
        "git add . && git checkout HEAD .": DISCARD,
        "git add . && git reset && git checkout .": DISCARD,
        "git stash && git stash pop && git checkout .": DISCARD,
        "git stash push README.md && git checkout .": DISCARD,
    })  # fmt: skip


def test_taking_one_side_of_a_conflict_is_quiet(project, misjudged):
    git(project, "checkout", "-qb", "topic")
    commit(project, "README.md", "Theirs")
    git(project, "checkout", "-q", "main")
    commit(project, "README.md", "Ours")
    with pytest.raises(subprocess.CalledProcessError):
        git(project, "merge", "topic")
    quiet = "git checkout --ours README.md; git restore --theirs README.md; git merge --abort"
    assert not misjudged({quiet: None, "git checkout --ours .": DISCARD})


def test_clean(project, misjudged):
    assert not misjudged({"git clean -fdx": None})
    write_files(project, {"drafts/plan.md": "x", ".env": "x"})
    assert not misjudged({
        "git clean -fd": CLEAN,
        "git clean -f drafts": CLEAN,
        "git clean -fX": CLEAN,
        "git stash && git clean -fd": CLEAN,
        "git stash -u && git clean -fdx": CLEAN,
        "git clean -f; git clean -fd src; git clean -fd -e drafts; git clean -ndx": None,
        "cd src && git clean -fdx": None,
        "git stash -u && git clean -fd": None,
        "git add -A && git clean -fd": None,
        "git clean -fdx node_modules/pad": None,
    })  # fmt: skip


def test_a_stash_may_be_dropped_once_its_work_is_back(project, misjudged):
    git(project, "stash")
    assert not misjudged({
        "git stash drop": DROP,
        "git stash clear": DROP,
        "git stash pop && git checkout .": DISCARD,
        "git stash drop stash@{1}": None,
        "git stash apply && git stash drop": None,
    })  # fmt: skip
    git(project, "stash", "apply")
    assert not misjudged({"git stash drop": None, "git stash && git stash drop": DROP})


def test_a_branch_may_go_when_its_commits_are_elsewhere(project, misjudged, verdict_of):
    git(project, "branch", "merged")
    git(project, "checkout", "-qb", "spike")
    commit(project, "idea.py", "Try an idea")
    git(project, "checkout", "-q", "main")
    assert "Try an idea" in verdict_of("git branch -D spike").reason
    git(project, "branch", "twin", "spike")
    assert not misjudged({
        "git branch -D merged spike": None,
        "git branch -D spike twin": UNMERGED,
        "git branch -D spike && git branch -D twin": UNMERGED,
        "git switch -c new && git commit -am Try && git switch main && git branch -D new": UNMERGED,
        "git commit -am Save && git switch -c new && git switch - && git branch -D new": None,
        "git switch -c new && git commit -am Try && git push && git switch - && git branch -D new": None,
        "git merge spike && git branch -D spike twin": None,
    })  # fmt: skip


def test_worktree_remove(project, misjudged):
    for name in ("tidy", "edited", "configured"):
        git(project, "worktree", "add", "-q", f"../trees/{name}")
    write_files(
        project.parent / "trees", {"edited/README.md": "x", "configured/.env": "x", "tidy/build/a": "x"}
    )
    assert not misjudged({
        "git worktree remove -f ../trees/tidy; git worktree remove ../trees/edited": None,
        "git worktree remove --force edited": "git.worktree-remove",
        "git worktree remove ../trees/configured": "git.worktree-remove",
    })  # fmt: skip


def test_a_submodule_is_judged_by_its_own_repository(project, misjudged):
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(project), "lib")
    git(project, "commit", "-qam", "Add a submodule")
    assert not misjudged({"rm -rf lib; git submodule deinit -f lib": None})
    write_files(project, {"lib/README.md": "edited"})
    assert not misjudged({
        "rm -rf lib": "files.delete-tree",
        "git submodule update --force": DISCARD,
        "git -C lib checkout .": DISCARD,
        "git submodule foreach git checkout .": DISCARD,
        "git submodule update; git checkout -- lib": None,
    })  # fmt: skip


def test_pushes_and_resets_name_what_would_go(project, home, misjudged, verdict_of):
    git(project, "branch", "-m", "develop")
    commit(project, "shared.py", "Share the work")
    clone = home / "work/clone"
    git(project, "clone", "-q", ".", str(clone))
    reason = verdict_of("git reset --hard HEAD~1").reason
    assert "src/app.py" in reason and "Share the work" in reason
    git(clone, "reset", "-q", "HEAD~1")
    assert "1 commit from origin/develop" in verdict_of("git push -f", cwd=clone).reason
    table = {
        "git push --force-with-lease": DEFAULT,
        "git push --force-with-lease origin HEAD": DEFAULT,
        "git push --force-with-lease origin topic:refs/heads/develop": DEFAULT,
        "git push --force-with-lease origin topic": None,
        "git checkout -b topic && git push --force-with-lease -u origin HEAD": None,
    }
    assert not misjudged(table, cwd=clone)


def test_a_block_stands_with_no_repository(home, misjudged):
    assert not misjudged({"git reset --hard": "git.reset-hard", "git push -f": "git.force-push"}, cwd=home)
