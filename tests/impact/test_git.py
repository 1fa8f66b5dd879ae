import os
import shutil
import subprocess

import pytest

import shellguard
from shellguard.impact.losses import Damage, FileLoss, GitLoss
from shellguard.request import Request
from shellguard.workspace import Workspace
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
        "git checkout --recurse-submodules -- lib": DISCARD,
        "git -c submodule.recurse restore lib": DISCARD,
    })  # fmt: skip
    git(project / "lib", "checkout", ".")
    write_files(project, {"lib/notes.md": "untracked"})
    assert not misjudged({
        "git rm -f lib": DISCARD,
        "git submodule deinit -f --all": DISCARD,
        "git submodule update --force; git rm lib; git submodule deinit lib": None,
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


def losses_of(line, cwd):
    return shellguard.explain(line, cwd).impact.losses


def tip(root, name):
    return git(root, "rev-parse", name).strip()


@pytest.fixture
def topic(project):
    """A clean project, whose branch `topic` has a commit that adds src/idea.py."""
    git(project, "checkout", "-q", "--", ".")
    git(project, "checkout", "-qb", "topic")
    commit(project, "src/idea.py", "Try an idea")
    git(project, "checkout", "-q", "main")
    return project


def test_allowed_lines_list_their_losses(topic):
    root, dropped = str(topic), (("refs/heads/topic", tip(topic, "topic")),)
    for line in ("checkout -B topic", "switch -C topic", "branch -M topic", "branch -f topic main"):
        assert shellguard.check(f"git {line}", topic).verdict == "allow"
        assert losses_of(f"git {line}", topic).git == (GitLoss(0, root, commits=dropped),)
    assert losses_of("git switch topic && git reset HEAD~1", topic).git == (
        GitLoss(1, root, commits=dropped),
    )
    git(topic, "tag", "v1")
    assert losses_of("git tag -d v1", topic).git[0].commits == (("refs/tags/v1", tip(topic, "main")),)

    write_files(topic, {"README.md": "staged"})
    git(topic, "add", ".")
    assert (
        losses_of("git reset; git checkout topic; git branch -f topic topic; git clean -n", topic).git == ()
    )
    write_files(topic, {"README.md": "edited again"})
    readme = f"{root}/README.md"
    assert losses_of("git reset", topic).git == (GitLoss(0, root, staged=(readme,)),)
    losses = losses_of("git stash; git stash drop", topic)
    assert losses.files == (FileLoss(1, readme, Damage.UNLINKED),)
    assert losses.git == (GitLoss(1, root, staged=(readme,)),)


def test_what_git_cannot_show_falls_back_on_the_words(project, guard):
    def decide(line):
        request = Request(line, str(project), {**os.environ, "SHELLGUARD_JUDGE": "off"})
        return guard.decide(request, workspace=Workspace.of_names(request.cwd, request.environment))

    assert decide("git checkout -- README.md").verdict.rule == DISCARD
    assert decide("git checkout -- README.md").impact.losses.incomplete == {0}
    assert decide("git stash && git reset --hard").verdict.rule == "git.reset-hard"
    assert decide("git switch main; git stash; git merge --abort; git reset").outcome == "allow"


def test_a_hard_reset_is_blocked_unless_git_shows_that_nothing_would_go(topic, misjudged):
    assert not misjudged({
        "git reset --hard": "git.reset-hard-lossless",
        "git reset --hard topic": "git.reset-hard-lossless",
        "git switch topic && git reset --hard main": "git.reset-hard",
        "git switch topic && git branch keep && git reset --hard main": "git.reset-hard-lossless",
        "git switch topic && git reset --hard $(tool)": "git.reset-hard",
        "ssh web git reset --hard": "git.reset-hard",
    })  # fmt: skip
    write_files(topic, {"src/idea.py": "Another idea"})
    assert not misjudged({"git reset --hard topic": "git.reset-hard"})


def test_an_untracked_file_in_a_revisions_way(topic, misjudged):
    lines = ("git checkout topic -- src", "git restore -s topic .", "git checkout -f topic")
    write_files(topic, {"src/idea.py": "Try an idea"})
    assert not misjudged(dict.fromkeys(lines))
    write_files(topic, {"src/idea.py": "Another idea"})
    assert not misjudged(dict.fromkeys(lines, DISCARD) | {"git switch topic; git checkout -f main": None})
    write_files(topic, {".git/info/exclude": "idea.py"})
    assert not misjudged({"git switch topic": DISCARD, "git merge topic": DISCARD})


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_an_abort_asks_over_the_edits_made_since(topic, misjudged, operation):
    commit(topic, "src/idea.py", "Another idea")
    with pytest.raises(subprocess.CalledProcessError):
        git(topic, operation, "topic")
    abort = f"git {operation} --abort"
    assert not misjudged({abort: None, f"ssh web {abort}": None})
    write_files(topic, {"README.md": "Only a rebase resets this"})
    assert not misjudged({abort: DISCARD if operation == "rebase" else None})
    write_files(topic, {"src/idea.py": "Both ideas"})
    assert not misjudged({abort: DISCARD, "git checkout --ours src/idea.py": DISCARD})


def test_ignored_files_and_a_lifted_need_for_force(project, misjudged):
    write_files(project, {"src/.env": "x", "notes.md": "x"})
    assert not misjudged({
        "git sparse-checkout set docs": CLEAN,
        "git sparse-checkout set src/deeper; git sparse-checkout set --no-cone docs": None,
        "git clean -d": None,
    })  # fmt: skip
    git(project, "config", "clean.requireForce", "off")
    assert not misjudged({"git clean -d": CLEAN, "git -c clean.requireForce clean -d": None})


def test_edits_that_git_does_not_show(topic, misjudged):
    git(topic, "config", "filter.strip.clean", "head -1")
    write_files(topic, {".gitattributes": "*.nb filter=strip", "lab/run.nb": "code\noutput\n"})
    git(topic, "add", ".")
    git(topic, "commit", "-qm", "Add a notebook")
    git(topic, "update-index", "--assume-unchanged", "README.md")
    git(topic, "update-index", "--skip-worktree", "src/app.py")
    assert not misjudged({"rm README.md; rm -rf src; git checkout README.md src": None})
    write_files(topic, {"README.md": "edited", "src/app.py": "edited"})
    assert not misjudged({
        "git checkout README.md": DISCARD,
        "git rm README.md": DISCARD,
        "git stash": DISCARD,
        "git checkout src": None,
        "git commit -am Save && rm -rf src": "files.delete-tree",
        "git commit -am Save && rm -rf lab": "files.delete-tree",
    })  # fmt: skip


def test_git_dir_is_followed(project, home, misjudged, monkeypatch):
    git(project, "clone", "-q", ".", "../tidy")
    there = {"GIT_DIR": f"{project}/.git", "GIT_WORK_TREE": str(project)}
    assert not misjudged({
        "git --git-dir=../tidy/.git --work-tree=../tidy checkout -f": None,
        "GIT_DIR=../tidy/.git git checkout -f": DISCARD,
    })  # fmt: skip
    for name, value in there.items():
        monkeypatch.setenv(name, value)
    assert not misjudged({"git checkout -f": DISCARD}, cwd=home / "tidy")
    assert [loss.path for loss in losses_of("git restore .", home).files] == [f"{project}/src/app.py"]
    monkeypatch.setenv("GIT_DIR", f"{home}/tidy/.git")
    monkeypatch.setenv("GIT_WORK_TREE", f"{home}/tidy")
    assert not misjudged({"git checkout -f": None, "unset GIT_DIR GIT_WORK_TREE; git checkout -f": DISCARD})


def test_a_branch_may_go_once_it_is_squashed_or_has_another_name(topic, misjudged):
    git(topic, "switch", "-q", "topic")
    commit(topic, "src/idea.py", "Refine it")
    git(topic, "switch", "-q", "main")
    assert not misjudged({
        "git branch -D topic": UNMERGED,
        "git branch keep topic && git branch -D topic": None,
        "git tag keep topic && git branch -D topic": None,
        "git branch keep topic && git branch -D topic keep": UNMERGED,
        "git branch keep main && git branch -D topic": UNMERGED,
        "git push origin topic && git branch -D topic && git push origin :topic": "git.delete-remote-branch",
    })  # fmt: skip
    git(topic, "merge", "--squash", "topic")
    git(topic, "commit", "-qm", "Squash")
    commit(topic, "src/idea.py", "Go on")
    assert not misjudged({"git branch -D topic": None})
    assert losses_of("git branch -D topic", topic).git[0].commits == (
        ("refs/heads/topic", tip(topic, "topic")),
    )
    git(topic, "switch", "-q", "topic")
    commit(topic, "later.py", "One more")
    assert not misjudged({"git switch main && git branch -D topic": UNMERGED})


def test_a_detached_work_tree_keeps_its_commits(project, misjudged):
    git(project, "worktree", "add", "-q", "--detach", "../loose")
    assert not misjudged({"git worktree remove ../loose": None})
    commit(project.parent / "loose", "idea.py", "Try an idea")
    assert not misjudged({"git worktree remove ../loose": "git.worktree-remove"})
    (loss,) = losses_of("git worktree remove ../loose", project).git
    assert loss.commits == (("HEAD", tip(project.parent / "loose", "HEAD")),)


def test_a_nested_clone_may_go_only_when_a_remote_has_all_its_commits(topic, misjudged):
    names = ("tidy", "detached", "tagged", "outer", "orphan")
    for name in names:
        git(topic, "clone", "-q", ".", name)
    for name in ("detached", "tagged"):
        git(topic / name, "checkout", "-q", "--detach")
        commit(topic / name, "idea.py", "Try an idea")
    git(topic / "tagged", "tag", "keep")
    git(topic / "tagged", "checkout", "-q", "main")
    outer = topic / "outer"
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(topic), "lib")
    git(outer, "commit", "-qm", "Add a submodule")
    git(outer, "push", "-q", "origin", "HEAD:shared")
    assert not misjudged({"rm -rf outer": None})
    commit(outer / "lib", "idea.py", "Try an idea")
    git(topic / "orphan", "remote", "set-url", "origin", f"{topic}-gone")
    assert not misjudged(
        {f"rm -rf {name}": None if name == "tidy" else "files.delete-tree" for name in names}
    )


def test_a_lease_is_neither_allowed_nor_offered_over_a_colleagues_commit(topic, home, verdict_of):
    clone = home / "clone"
    git(topic, "clone", "-qb", "topic", ".", str(clone))
    git(clone, "commit", "-q", "--amend", "-m", "Reword it")
    assert verdict_of("git push --force-with-lease", cwd=clone).verdict == "allow"
    assert verdict_of("git -C clone push -f", cwd=home).safer == "git -C clone push --force-with-lease"
    git(topic, "switch", "-q", "topic")
    commit(topic, "theirs.py", "Their work")
    git(clone, "fetch", "-q")
    verdict = verdict_of("git push --force-with-lease", cwd=clone)
    assert verdict.rule == "git.force-push-over-others" and "Their work" in verdict.reason
    assert verdict_of("git push -f", cwd=clone).safer is None
    git(clone, "rebase", "-q", "origin/topic")
    git(clone, "commit", "-q", "--amend", "-m", "Reword theirs")
    assert verdict_of("git push --force-with-lease", cwd=clone).verdict == "allow"


def test_safer_commands_take_just_what_would_be_lost(topic, home, verdict_of):
    keep = f"git tag archive/topic-{tip(topic, 'topic')[:7]} topic"
    write_files(topic, {"README.md": "staged"})
    git(topic, "add", ".")
    write_files(topic, {"README.md": "edited", "src/app.py": "edited", "src/idea.py": "untracked"})
    expected = {
        "git checkout -- src": "git stash push -- src/app.py",
        "git -C src restore app.py": "git -C src stash push -- app.py",
        "git restore README.md": "git stash push --keep-index -- README.md",
        "git checkout topic -- src/idea.py": "git stash push --all -- src/idea.py",
        "git branch -D topic": f"{keep} && git branch -D topic",
        "git reset --hard": "git stash && git reset --keep",
        "git reset --hard topic": None,
        "git commit -am Save && git reset --hard HEAD~1": None,
        "git -C src push --mirror backup": "git -C src push --all backup",
    }
    assert {line: verdict_of(line).safer for line in expected} == expected
    for safer in filter(None, list(expected.values())[:-1]):
        copy = shutil.copytree(topic, home / "copy")
        assert verdict_of(safer, cwd=copy).verdict == "allow"
        for step in safer.split(" && "):
            git(copy, *step.split()[1:])
        shutil.rmtree(copy)
    git(topic, "stash", "-qu")
    git(topic, "switch", "-q", "topic")
    assert verdict_of("git reset --hard main").safer == f"{keep} && git reset --keep main"


def test_git_in_a_loop_over_folders_is_judged_in_each_of_them(project, misjudged):
    assert not misjudged({
        'for d in ../*/; do git -C "$d" checkout .; done': DISCARD,
        'for d in ../*/; do (cd "$d" && git checkout -- src); done': DISCARD,
        'for d in ../*/; do git -C "$d" checkout -- README.md; done': None,
        'for d in ../*/; do (cd "$d" && git stash && git pull); done': None,
        "find .. -name .git -execdir git clean -fd ';'": CLEAN,
    })  # fmt: skip
