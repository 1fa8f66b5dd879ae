import os

import pytest

PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"
TOPIC = "git checkout -qb topic; echo work > src/a; git commit -qam Work; git checkout -q main"


def test_what_is_committed_costs_only_a_reference(repo):
    content = os.urandom(500_000)
    repo.write_all({"src/large": content})
    repo.unguarded("git add -A; git commit -qm Large")
    before = repo.state()
    repo.run("rm -rf src")
    assert content[:64] not in repo.stored_bytes()
    repo.undo("--yes")
    assert repo.state() == before


def test_an_edit_that_git_is_told_to_overlook_is_copied(repo):
    repo.write_all({"src/large": b"a" * 500_000})
    repo.unguarded("git add -A; git commit -qm Large; git update-index --assume-unchanged src/large")
    repo.write_all({"src/large": b"b" * 500_000})
    repo.run("rm -rf src")
    repo.undo("--yes")
    assert (repo / "src/large").read_bytes() == b"b" * 500_000


@pytest.mark.parametrize(
    "line",
    [
        "git branch -D topic",
        f"git branch -D topic; {PRUNE}",
        "git branch -f topic main",
        "git checkout -B topic",
    ],
)
def test_commits_come_back_on_a_branch_after_git_has_pruned_them(repo, line):
    commit = repo.unguarded(f"{TOPIC}; git rev-parse topic").strip()
    repo.run(line)
    head = repo.unguarded(f"{PRUNE}; git symbolic-ref HEAD; git rev-parse HEAD")
    assert repo.unguarded(f"git cat-file -t {commit}") == ""
    assert repo.undo("--yes").exit_code == 0
    assert "topic" in repo.unguarded(f"git branch --contains {commit}")
    assert repo.unguarded("git symbolic-ref HEAD; git rev-parse HEAD; git fsck || echo broken") == head


def test_saving_adds_nothing_to_the_repository(repo):
    repo.unguarded(f"{TOPIC}; echo staged > README; git add README")
    listing = "find .git -type f -exec cksum {} + | sort"
    before = repo.unguarded(listing)
    repo.save("git branch -D topic; git checkout -f; unknown-program")
    assert repo.unguarded(listing) == before


def test_stashes_come_back_as_stashes(repo):
    repo.unguarded("echo one > README; git stash -q; echo two > README; echo new > n; git stash -qu")
    before = repo.unguarded("git rev-list -g refs/stash").split()
    repo.run("git stash clear")
    repo.unguarded(PRUNE)
    repo.undo("--yes")
    assert repo.unguarded("git rev-list -g refs/stash").split() == before


def test_staged_content_and_the_edit_over_it_both_come_back(repo):
    repo.unguarded("echo staged > README; git add README; echo edited > README")
    repo.run("git reset -q --hard")
    repo.unguarded(PRUNE)
    repo.undo("--yes")
    assert repo.unguarded("git show :README; cat README") == "staged\nedited\n"


def test_newer_staged_content_stays(repo):
    repo.unguarded("echo staged > README; git add README; echo edited > README")
    entry = repo.run("git reset -q --hard").entry
    repo.unguarded("echo newest > README; git add README")
    repo.undo("--yes")
    names = f"README README.undo-{entry.id} README.staged.undo-{entry.id}"
    assert repo.unguarded(f"git show :README; cat {names}") == "newest\nnewest\nedited\nstaged\n"


@pytest.fixture
def nested(repo):
    repo.unguarded(
        "git init -qb main in; cd in; echo x > f; git add f; git commit -qm Own; git branch build/x"
    )
    return repo


def test_a_deleted_repository_comes_back_whole(nested):
    before = nested.unguarded("git -C in for-each-ref")
    nested.run("rm -rf in")
    nested.undo("--yes")
    assert (
        nested.unguarded("cd in; git for-each-ref; git status --porcelain; git fsck || echo broken") == before
    )


def test_a_repository_is_never_mixed_with_one_that_took_its_place(nested):
    entry = nested.run("rm -rf in").entry
    nested.unguarded("git init -qb other in")
    nested.undo("--yes")
    assert nested.unguarded("cd in; git symbolic-ref HEAD; git for-each-ref") == "refs/heads/other\n"
    assert nested.unguarded(f"git --git-dir in/.git.undo-{entry.id} log --format=%s") == "Own\n"


def test_what_a_loop_over_repositories_discards_comes_back(repo):
    repo.unguarded("echo staged > src/a; git add src/a; echo new > draft")
    before = repo.state()
    repo.run('for d in ../her*/; do git -C "$d" checkout -f; git -C "$d" clean -fd; done')
    assert not (repo / "draft").exists()
    repo.undo("--yes")
    assert repo.state() == before
    assert repo.unguarded("git show :src/a") == "staged\n"


def test_a_tag_that_a_fetch_prunes_comes_back(repo):
    repo.unguarded(f"git init -q --bare ../hub; git remote add origin ../hub; {TOPIC}")
    commit = repo.unguarded("git tag spike topic; git branch -qD topic; git rev-parse spike")
    repo.run("git fetch --prune --prune-tags origin")
    assert repo.unguarded("git tag") == ""
    repo.undo("--yes")
    assert repo.unguarded("git rev-parse spike") == commit
