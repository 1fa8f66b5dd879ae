"""What the agent hook takes in a repository of 100,000 files, with saving.

Run as `python -m tests.bench.large_repository`. The lines are only checked, never run.
"""

import os
import statistics
import time
from functools import partial

from tests.bench.speed import BEFORE, opened_bench, side_by_side, table, timed
from tests.conftest import git, write_files

FOLDERS, FILES_IN_EACH = 1000, 100
LINES = (
    "ls src",
    "rm src/part1/draft.py",
    "rm src/part1/file1.py",
    "frobnicate report",
    "git checkout -- .",
    "git clean -fd",
    "rm -rf node_modules",
    "rm -rf src/part1",
    "rm -rf src",
)


def make_repository(root):
    names = (f"src/part{folder}/file{file}.py" for folder in range(FOLDERS) for file in range(FILES_IN_EACH))
    write_files(root, dict.fromkeys(names, "total = 1\n") | {".gitignore": "node_modules\n"})
    time.sleep(1)  # git compares the content of a file that is as new as the index
    for step in (["init", "-qb", "main"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "Start"]):
        git(root, *step)
    write_files(root, {"src/part0/file0.py": "total = 22\n", "node_modules/pad/index.js": ""})
    write_files(root, {"src/part1/draft.py": "total = 3\n"})


def median(timer, rounds):
    return f"{statistics.median(side_by_side({'': timer}, rounds)['']):.1f}"


def main():
    with opened_bench(rounds=15) as bench:
        project = bench.world.home / "large"
        make_repository(project)
        os.chdir(project)
        status = median(lambda: timed(lambda: git(project, "status")), 3)
        first = [[line, f"{bench.hook(BEFORE, line):.1f}"] for line in ("ls src", "frobnicate report")]
        table(["The first line there", "ms"], [*first, ["`git status` itself", status]])
        time.sleep(2)  # the daemon starts to watch

        def after_an_edit(line):
            write_files(project, {"src/part0/file0.py": f"total = {time.time()}\n"})
            return bench.hook(BEFORE, line)

        timers = partial(bench.hook, BEFORE), after_an_edit
        rows = [
            [f"`{line}`", *(median(partial(one, line), bench.rounds) for one in timers)] for line in LINES
        ]
        table(["Agent hook, median ms", "Nothing has changed", "Just after an edit"], rows)


if __name__ == "__main__":
    main()
