"""Sends one daemon many calls of agents in ten projects, and prints its memory, open files and threads.

Run as `python -m tests.bench.soak [--calls N]`. No line is run: they are text for the checker.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

from shellguard.daemon import control
from shellguard.daemon.transport import client, wire
from tests.bench.speed import table
from tests.conftest import git, write_files

ROUND = [
    "git push --force origin{}",
    "rm src/0/1.py # {}",
    *["frobnicate{} list"] * 18,
    *["ls -la part{} && grep -n total src/1/10.py | head"] * 80,
]
PROJECTS, FILES_IN_EACH = 10, 2000
CALLS_PER_SESSION = 200
READINGS = 5
IDLE_SECONDS = 10


def make_project(root):
    write_files(root, {f"src/{n // 10}/{n}.py": f"total = {n}\n" for n in range(FILES_IN_EACH)})
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(root, *step)
    return root


def call(place, home, project, number):
    line = ROUND[number % len(ROUND)].format(number)
    write_files(project, {"src/0/1.py": f"total = {number}\n"})
    event = {"tool_name": "Bash", "tool_input": {"command": line}, "cwd": str(project)}
    event |= {"session_id": str(number // CALLS_PER_SESSION), "tool_use_id": str(number)}
    for name in ("PreToolUse", "PostToolUse"):
        fields = {"kind": "agent", "agent": "claude-code", "pid": os.getpid(), "env": f"HOME={home}"}
        fields["event"] = json.dumps(event | {"hook_event_name": name})
        reply = client.exchange(place, wire.write_request(str(number), fields.items()))
        assert ("deny" in reply.text) == (name == "PreToolUse" and "--force" in line), (line, reply)


def soak(environment, calls):
    home = environment["HOME"]
    projects = [make_project(Path(home, f"project{number}")) for number in range(PROJECTS)]
    place, daemon = control.start(environment), control.process(environment)
    rows = []
    for number in range(1, calls + 1):
        call(place, home, projects[number // CALLS_PER_SESSION % PROJECTS], number)
        if number % (calls // READINGS) == 0:
            memory = daemon.memory_info().rss / 1e6
            rows.append([f"{number:,}", f"{memory:.1f}", str(daemon.num_fds()), str(daemon.num_threads())])
    table(["Calls", "Memory, MB", "Open files", "Threads"], rows)
    time.sleep(1)
    before = sum(daemon.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    print(f"{(sum(daemon.cpu_times()[:2]) - before) * 1000:.0f} ms of CPU in {IDLE_SECONDS} idle seconds")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20_000)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        environment = {"HOME": scratch, "XDG_RUNTIME_DIR": str(Path(scratch, "run")), "PATH": os.defpath}
        try:
            soak(environment, calls)
        finally:
            control.stop(environment)


if __name__ == "__main__":
    main()
