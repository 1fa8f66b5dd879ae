"""Sends one daemon many requests, each with a new line, and prints its memory, open files and threads.

Run as `python -m tests.bench.soak [--requests N]`. No line is run: they are text for the checker.
"""

import argparse
import tempfile
from pathlib import Path

from shellguard.daemon import control
from shellguard.daemon.transport import client, wire
from shellguard.daemon.transport.wire import Verb
from tests.bench.speed import table

ROUND = [
    ("git push --force origin{}", Verb.REFUSE),
    *[("frobnicate{} list", Verb.ALLOW)] * 9,
    *[("ls -la part{}", Verb.ALLOW)] * 90,
]
LINES_PER_SHELL = 50
READINGS = 10


def send(place, home, number):
    line, expected = ROUND[number % len(ROUND)]
    fields = {"kind": "sandbox", "pid": 1, "shell": number // LINES_PER_SHELL, "turn": number}
    fields |= {"cwd": home, "env": f"HOME={home}", "line": line.format(number)}
    reply = client.exchange(place, wire.write_request(str(number), fields.items()))
    assert reply.verb is expected, (fields, reply)


def soak(environment, requests):
    place, daemon = control.start(environment), control.process(environment)
    for number in range(1, requests + 1):
        send(place, environment["HOME"], number)
        if number % (requests // READINGS) == 0:
            memory = daemon.memory_info().rss / 2**20
            yield [f"{number:,}", f"{memory:.1f}", str(daemon.num_fds()), str(daemon.num_threads())]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    requests = parser.parse_args().requests
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        environment = {"HOME": scratch, "XDG_RUNTIME_DIR": str(Path(scratch, "run"))}
        try:
            table(["Requests", "Memory, MB", "Open files", "Threads"], soak(environment, requests))
        finally:
            control.stop(environment)


if __name__ == "__main__":
    main()
