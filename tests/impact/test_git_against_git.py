"""What is predicted for a git command is compared with what real git destroys, in a scratch repository."""

import os
import random
import shlex
import shutil
import subprocess

import pytest

import shellguard
from tests.conftest import git, write_files

STATES = int(os.environ.get("GIT_STATES_TRIED", "6"))
COMMANDS_IN_EACH = 10
FILES = ["a", "b", "src/c", "src/d", "only-topic", "src/only-topic", "new", "src/new", "x.ign", "src/y.ign"]
SETUPS = ["add {}", "add {}", "add -N {}", "update-index --assume-unchanged {}", "rm -q --cached {}"]
FIRST_STEPS = ["status", "status", "merge topic", "rebase topic", "cherry-pick topic"]
COMMANDS = [
    "checkout -- .", "checkout src", "checkout topic -- src", "checkout HEAD .", "checkout -f",
    "checkout -f topic", "checkout topic", "switch topic", "switch -f topic", "checkout -B topic",
    "restore .", "restore -s topic .", "restore -SW src", "restore --staged .", "reset", "reset --hard",
    "reset --hard topic", "reset --merge", "reset --keep topic", "read-tree -u --reset topic",
    "checkout-index -fa", "rm -rf src", "rm -r src", "rm -rf --cached .", "clean -f", "clean -fd",
    "clean -fdx", "clean -fX src", "merge --abort", "rebase --abort", "rebase --skip", "cherry-pick --abort",
    "merge topic", "stash", "sparse-checkout set other", "branch -D topic", "branch -M topic",
    "branch -f topic main", "stash; stash drop", "stash -u; stash clear", "add -A; checkout HEAD .",
]  # fmt: skip
# These are saved without a question.
QUIET = ("reset", "restore --staged", "rm -rf --cached", "checkout -B", "branch -M", "branch -f")


def attempt(root, command):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in command.split("; "):
        subprocess.run(["git", *identity, *shlex.split(step)], cwd=root, capture_output=True)


@pytest.fixture
def start(home):
    root = home / "start"
    write_files(root, dict.fromkeys(FILES[:4], "base") | {".gitignore": "*.ign", "other/e": "base"})
    attempt(root, "init -qb main --template=; add .; commit -m Start; switch -c topic")
    write_files(root, dict.fromkeys(["a", "src/c", *FILES[4:6], "x.ign"], "topic"))
    attempt(root, "add -f .; commit -m Topic; switch main")
    write_files(root, {"a": "main"})
    attempt(root, "commit -am Main")
    return root


def random_state(root, chance):
    attempt(root, chance.choice(FIRST_STEPS))
    for number in range(chance.randrange(2, 9)):
        name = chance.choice(FILES)
        if chance.random() < 0.3:
            attempt(root, chance.choice(SETUPS).format(name))
        write_files(root, {name: f"mark{number}.\n"})
        if chance.random() < 0.3:
            attempt(root, f"add {name}")


def marks_in(root):
    """Each marked text, with the places that hold it."""
    found = {}
    for name in FILES:
        if (root / name).is_file():
            found.setdefault((root / name).read_text().strip(), set()).add(("file", f"{root}/{name}"))
    grep = ["git", "grep", "--cached", "mark"]
    for line in subprocess.run(grep, cwd=root, capture_output=True, text=True).stdout.splitlines():
        name, text = line.split(":")
        found.setdefault(text, set()).add(("staged", f"{root}/{name}"))
    return {text: places for text, places in found.items() if text.startswith("mark")}


@pytest.mark.parametrize("seed", range(STATES))
def test_every_real_loss_is_predicted(start, home, seed):
    chance = random.Random(seed)
    random_state(start, chance)
    topic = git(start, "rev-parse", "topic").strip()
    for command in chance.sample(COMMANDS, COMMANDS_IN_EACH):
        root = shutil.copytree(start, home / "copy", symlinks=True)
        before = marks_in(root)
        decision = shellguard.explain("; ".join(f"git {step}" for step in command.split("; ")), root)
        losses = decision.impact.losses
        predicted = {("staged", file) for loss in losses.git for file in loss.staged}
        for loss in losses.files:
            predicted |= {
                ("file", f"{root}/{name}") for name in FILES if (root / name).is_relative_to(loss.path)
            }

        attempt(root, command)
        history, left = git(root, "log", "--all", "-p", "-m", "--format=%H"), marks_in(root)
        lost = {text: places for text, places in before.items() if text not in left and text not in history}
        assert all(places & predicted for places in lost.values()), (command, lost, predicted)
        if topic not in history:
            assert any(("refs/heads/topic", topic) in loss.commits for loss in losses.git), command
        takes_file = any(kind == "file" for places in lost.values() for kind, _ in places)
        if takes_file or (lost and not command.startswith(QUIET)):
            assert decision.verdict.verdict != "allow", (command, lost)
        shutil.rmtree(root)
