"""What looking at the disk and git costs in a repository of 100,000 files.

Run as `python -m tests.bench.large_repository`. The lines are only checked, never run.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from shellguard.guard import Guard
from shellguard.request import Request
from shellguard.workspace.watcher import WATCHERS
from tests.conftest import git, write_files

FOLDERS, FILES_IN_EACH = 1000, 100
RUNS = 9
LINES = (
    "ls src",
    "echo done > notes.txt",
    "rm src/part1/file1.py",
    "rm src/part1/draft.py",
    "rm -rf node_modules",
    "rm -rf src/part1",
    "rm -rf src/part0",
    "rm -rf src",
    "find . -name __pycache__ -exec rm -rf {} +",
    "find . -name '*.log' -delete",
    "git checkout main",
    "git checkout -- src/part1/file1.py",
    "git checkout -- .",
    "git stash && git checkout -- .",
    "git clean -fd",
)


def make_repository(root):
    names = (f"src/part{folder}/file{file}.py" for folder in range(FOLDERS) for file in range(FILES_IN_EACH))
    write_files(root, dict.fromkeys(names, "total = 1\n") | {".gitignore": "node_modules\n"})
    time.sleep(1)  # git compares the content of a file that is as new as the index
    for step in (["init", "-qb", "main"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "Start"]):
        git(root, *step)
    write_files(root, {"src/part0/file0.py": "total = 22\n", "node_modules/pad/index.js": ""})
    write_files(root, {"src/part1/draft.py": "total = 3\n"})


def measure(guard, request, edits=False):
    milliseconds = []
    for run in range(RUNS):
        if edits:
            write_files(Path(request.cwd), {"src/part0/file0.py": f"total = 1{run}\n"})
        start = time.perf_counter()
        verdict = guard.decide(request).verdict
        milliseconds.append((time.perf_counter() - start) * 1000)
    return statistics.median(milliseconds), verdict.verdict


def main():
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        make_repository(project)
        environment = {"HOME": home, "PATH": os.environ["PATH"], "SHELLGUARD_JUDGE": "off"}
        guard = Guard()
        print(f"median of {RUNS} checks, {FOLDERS * FILES_IN_EACH:,} tracked files")
        requests = [Request(line, str(project), environment) for line in LINES]
        alone = [measure(guard, request) for request in requests]
        WATCHERS.start(str(project.resolve()), lambda folder: folder.endswith("/node_modules"))
        print("unwatched    watched  after an edit")
        for request, (median, verdict) in zip(requests, alone, strict=True):
            medians = median, measure(guard, request)[0], measure(guard, request, edits=True)[0]
            print(*(f"{each:7.1f} ms" for each in medians), f" {verdict:5} ", request.line)


if __name__ == "__main__":
    main()
