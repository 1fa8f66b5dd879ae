"""How time and memory grow with a line's size: each shape at a large usual size, and at ten times that.

Run as `python -m tests.bench.growth [SHAPE…]`. The lines are only checked, never run.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from shellguard.guard import Guard
from shellguard.request import Request
from tests.conftest import TRACKED, git, write_files

MEMORY_CAP = 1024**3


def repeated(template, count, separator="; "):
    return separator.join(template.replace("#", str(number)) for number in range(count))


# Each shape has its large usual size, and the line for a size.
SHAPES = {
    "list": (200, lambda n: repeated("echo #", n)),
    "unknown-programs": (200, lambda n: repeated("tool# run", n)),
    "pipeline": (200, lambda n: "echo a | " + repeated("grep #", n, " | ")),
    "and-chain": (200, lambda n: repeated("ls #", n, " && ")),
    "or-chain": (200, lambda n: repeated("ls # || v#=1", n, " && ")),
    "errexit": (200, lambda n: "set -e; " + repeated("ls #", n)),
    "assignments": (200, lambda n: repeated("v#=#", n)),
    "exports": (200, lambda n: repeated("export v#=#", n)),
    "appends": (200, lambda n: repeated("v+=(#)", n)),
    "branches": (200, lambda n: repeated("if ls #; then v#=1; fi", n)),
    "case-arms": (200, lambda n: "case $(ls) in " + repeated("#) v#=1", n, ";; ") + ";; esac"),
    "functions": (200, lambda n: repeated("f#() { ls #; }; f#", n)),
    "loops": (200, lambda n: repeated("while read v#; do ls $v#; done", n)),
    "substitutions": (200, lambda n: "echo " + repeated("$(ls #)", n, " ")),
    "redirects": (200, lambda n: "echo a " + repeated(">out#", n, " ")),
    "written-files": (200, lambda n: repeated("echo a >out#; cat in#", n)),
    "appended-file": (200, lambda n: repeated("echo # >>out; cat out", n)),
    "appended-folder": (200, lambda n: repeated("echo # >>src/out; grep -r a src", n)),
    "shared-input": (200, lambda n: "{ " + repeated("ls #", n) + "; } <<E\n" + "text\n" * 20 * n + "E"),
    "cd": (200, lambda n: repeated("cd part#; cd ..", n)),
    "rm": (200, lambda n: repeated("rm src/file#", n)),
    "rm-rf": (200, lambda n: repeated("rm -rf build/part#", n)),
    "cp": (200, lambda n: repeated("cp README.md copy#", n)),
    "git": (200, lambda n: repeated("git checkout -- src/file#", n)),
    "arguments": (2_000, lambda n: "ls " + repeated("file#", n, " ")),
    "rm-arguments": (2_000, lambda n: "rm " + repeated("file#", n, " ")),
    "word": (300_000, lambda n: "tool '" + "a" * n + "'"),
    "word-parts": (2_000, lambda n: "v=a; echo " + repeated('"$v"#', n, "")),
    "comments": (2_000, lambda n: "# a note\n" * n + "tool"),
    "document": (300_000, lambda n: "cat >notes <<'E'\n" + "some text\n" * (n // 10) + "E"),
    "expanded-document": (300_000, lambda n: "cat >notes <<E\n" + f"$HOME {'a' * 93}\n" * (n // 100) + "E"),
    "python-document": (300_000, lambda n: "python3 - <<'E'\n" + "print(1, 'some text')\n" * (n // 22) + "E"),
    "subshells": (4, lambda n: "( " * n + "ls" + " )" * n),
    "nested-substitutions": (4, lambda n: "echo $(" * n + "ls" + ")" * n),
    "nested-loops": (4, lambda n: repeated("while ls $v#; do v#=$v#/a", n) + "; done" * n),
}


def measure(shape, scale, project):
    """In a process of its own, so that the cap and the peak are this line's alone."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    size, make = SHAPES[shape]
    line, environment = make(size * scale), {"HOME": os.environ["HOME"]}
    before, started = _peak_megabytes(), time.process_time()
    verdict = GUARD.decide(Request(line, project, environment)).verdict
    return time.process_time() - started, _peak_megabytes() - before, verdict


def _peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024 ** (2 if sys.platform == "darwin" else 1)


GUARD = Guard()


def main(shapes):
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        project = Path(home, "project")
        write_files(project, TRACKED)
        for step in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
            git(project, *step)
        GUARD.decide(Request("tool run | python3 -c 'print(1)'", str(project), {"HOME": home}))
        print(f"{'shape':21}{'size':>8}{'ms':>7}{'10x ms':>8}{'growth':>8}{'10x MB':>8}  verdict at 10x")
        with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
            for shape in shapes:
                usual, _, _ = pool.apply(measure, (shape, 1, str(project)))
                large, megabytes, verdict = pool.apply(measure, (shape, 10, str(project)))
                reason = verdict.reason if verdict.stage == "syntax" else verdict.stage
                print(
                    f"{shape:21}{SHAPES[shape][0]:8}{usual * 1e3:7.0f}{large * 1e3:8.0f}{large / usual:8.1f}"
                    f"{megabytes:8.0f}  {verdict.verdict}: {reason}",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:] or SHAPES)
