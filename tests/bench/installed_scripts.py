"""False alarms on the scripts, Makefiles and package scripts of installed software.

Run as `python -m tests.bench.installed_scripts FOLDER…`. Everything is only checked, never run. Each is
checked from a folder of its own, as if that were the project.
"""

import json
import os
import re
import shlex
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from shellguard.guard import Guard
from shellguard.request import Request

SHELL_SHEBANG = re.compile(rb"#! *\S*(?:/|\s)(?:ba|z|da)?sh\b")
MAKE_GOALS = ("all", "clean", "distclean", "install", "test", "check")


def lines_for(path):
    name = shlex.quote(path.name)
    if path.name == "package.json":
        scripts = json.loads(path.read_bytes()).get("scripts") or {}
        return [f"npm run {shlex.quote(script)}" for script in scripts]
    if path.name == "Makefile":
        text = path.read_text(errors="replace")
        return [f"make {goal}" for goal in MAKE_GOALS if f"\n{goal}:" in text]
    if path.name in ("activate", "nvm.sh"):
        return [f"source ./{name}"]
    with path.open("rb") as file:
        return [f"./{name}"] if SHELL_SHEBANG.match(file.read(40)) else []


def cases(roots):
    for root in roots:
        for folder, _, names in os.walk(root):
            for path in (Path(folder, name) for name in sorted(names)):
                try:
                    lines = lines_for(path) if path.is_file() and not path.is_symlink() else []
                except (OSError, ValueError, AttributeError):  # test fixtures are broken on purpose
                    continue
                yield from ((folder, line) for line in lines)


def main():
    roots = sys.argv[1:] or sys.exit("Name the folders of installed software to look through.")
    guard, counts, seconds, folders = Guard(), Counter(), [], set()
    with tempfile.TemporaryDirectory() as home:
        for folder, line in cases(roots):
            started = time.perf_counter()
            decision = guard.decide(Request(line, folder, {"HOME": home, "PATH": os.defpath}))
            seconds.append(time.perf_counter() - started)
            folders.add(folder)
            verdict = decision.verdict
            if verdict.verdict != "allow":
                counts[verdict.rule or verdict.stage.value] += 1
                print(f"{verdict.rule or verdict.stage}: {folder}: {line}: {decision.part[:90]!r}")
    seconds.sort()
    print(f"{counts.total()} of {len(seconds)} checks in {len(folders)} folders stopped: {dict(counts)}")
    print(f"p50 {seconds[len(seconds) // 2] * 1000:.1f} ms, slowest {seconds[-1] * 1000:.0f} ms")


if __name__ == "__main__":
    main()
