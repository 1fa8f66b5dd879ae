"""Random file commands really run in a scratch folder, and all content that they destroy must be listed."""

import os
import random
import shutil
import subprocess
from pathlib import Path

from shellguard.request import Request
from tests.conftest import write_files

LINES = int(os.environ.get("OVERLAY_LINES", "100"))
FILES = ["a", "b", "d/a", "d/c", "e/a", "e/f/b"]
# No name starts with a slash or holds `..`, so nothing can lead out of the scratch folder.
NAMES = [*FILES, "d", "e", "d/", "e/", "n", "n/a", "m", "l", "l/", "l/a", "k"]
SOURCES = [*NAMES, "d/.", "d/*", "e/*", "n/*", "*/a"]
COMMANDS = [
    "mv {} {}", "mv {} {}", "cp {} {}", "cp -r {} {}", "ln -s {} {}", "ln -sf {} {}", "ln {} {}",
    "rm -f {}", "rm -rf {}", "echo new > {}", ": > {}", "mkdir -p {}", "cat {} > {}",
]  # fmt: skip


def random_line(chance):
    def command():
        return chance.choice(COMMANDS).format(chance.choice(SOURCES), chance.choice(NAMES))

    steps = (chance.choice(["; ", "; ", " && ", " || "]) + command() for _ in range(chance.randrange(4)))
    return command() + "".join(steps)


def contents(root):
    files = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return {file.read_text() for file in files if not file.is_symlink()}


def test_what_the_shell_destroys_is_listed(guard, home):
    chance, root, missed = random.Random(LINES), home / "scratch", []
    environment = {"HOME": str(home), "PATH": os.defpath, "SHELLGUARD_JUDGE": "off"}
    for _ in range(LINES):
        shutil.rmtree(root, ignore_errors=True)
        write_files(root, {name: name for name in FILES})
        (root / "l").symlink_to("d")
        (root / "k").symlink_to("b")
        line = random_line(chance)
        losses = guard.decide(Request(line, str(root), environment)).losses()
        subprocess.run(["bash", "-c", line], cwd=root, env=environment, capture_output=True, check=False)
        listed = {name for name in FILES for loss in losses.files if (root / name).is_relative_to(loss.path)}
        missed += (f"{name}: {line}" for name in set(FILES) - contents(root) - listed)
    assert not missed, "\n".join(sorted(missed, key=len)[:40])
