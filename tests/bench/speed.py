"""Times every interface beside the floor and the peers, in one run, and prints Markdown tables.

Run as `python -m tests.bench.speed [--lines FILE.jsonl]`. The peers need npm and python3.12. Every line
is new to the guard. Real shells only get `true`, `:`, `echo`, a marker file and a stub program; all other
lines are text for a hook.
"""

import argparse
import gc
import itertools
import json
import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from shellguard.daemon import control
from shellguard.guard import Guard
from shellguard.integrations import agent_commands, hook_lines
from shellguard.integrations.agents import Phase
from shellguard.integrations.hook_lines import SHELLS
from shellguard.request import Request
from tests.bench.peers import install_peers
from tests.conftest import TRACKED, UNCOMMITTED, git, write_files
from tests.e2e import crowd
from tests.e2e.image import throwaway_image
from tests.e2e.world import World, program
from tests.judge.standin import StandIn

SCRIPT = 'set -e\nout=build/$1\nmkdir -p "$out"\nfor f in src/*.py; do cp "$f" "$out"; done\necho done\n'
DOCUMENT = "A line of an ordinary file that an agent writes, with $signs and `quotes`.\n" * 1350
KINDS = {
    "allowlisted": "ls -la src/part{} | head -20",
    "blocked": "cd /tmp && rm -rf /usr ./{}",
    "judged": "frobnicate report list --page {}",
    "script looked into": "bash stage.sh {}",
    "100 KB heredoc": "cat > notes{}.md <<'EOF'\n" + DOCUMENT + "EOF",
}
# As with nvm and a few plugins, and as many again from completion.
FUNCTIONS = 'for n in {1..500}; do eval "tool_$n() { :; }; _complete_$n() { :; }"; done'
IN_MEMORY = "/dev/shm" if os.path.isdir("/dev/shm") else None  # as a login session's runtime folder is
# The commands that `shellguard install claude-code` writes.
BEFORE, AFTER = (
    agent_commands.hook_line("claude-code", phase, for_project=False) for phase in (Phase.BEFORE, Phase.AFTER)
)
PAUSE_SECONDS = 0.01  # no agent sends its next call sooner
serial = itertools.count()


def numbered(template, count):
    return [template.replace("{}", str(next(serial)), 1) for _ in range(count)]


def lines_in(path):
    return [json.loads(row)["command"] for row in path.read_bytes().splitlines()]


def timed(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def percentiles(samples):
    return statistics.median(samples), statistics.quantiles(samples, n=100, method="inclusive")[98]


def cell(samples):
    return "{:.1f} / {:.1f}".format(*percentiles(samples))


def table(headings, rows):
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def side_by_side(timers, rounds):
    """Takes turns, so that a change in the machine's load reaches all alike. The first turn only warms."""
    turns = [{name: timer() for name, timer in timers.items()} for _ in range(rounds + 1)]
    return {name: [turn[name] for turn in turns[1:]] for name in timers}


class Bench:
    def __init__(self, scratch, runtime, rounds):
        self.rounds = rounds
        (scratch / "home").mkdir()
        self.world = world = World(scratch / "home", runtime)
        del world.environment["SHELLGUARD_JUDGE"]
        world.environment["SHELL"] = program("bash")
        (world.home / ".config/shellguard/config.toml").unlink()
        write_files(world.folder, TRACKED | {"stage.sh": SCRIPT})
        for step in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
            git(world.folder, *step)
        write_files(world.folder, UNCOMMITTED)
        os.chdir(world.folder)

    def process(self, command, text="", **variables):
        """From the start of a process to its end, with `text` on a pipe."""
        reader, writer = os.pipe()
        quiet = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
        environment, data = self.world.environment | variables, text.encode()

        def run():
            actions = [(os.POSIX_SPAWN_DUP2, reader, 0), *quiet]
            pid = os.posix_spawn(command[0], command, environment, file_actions=actions)
            with open(writer, "wb") as pipe:
                pipe.write(data)
            os.waitpid(pid, 0)

        elapsed = timed(run)
        os.close(reader)
        return elapsed

    def call(self, command, tool, arguments):
        """Times a hook as agents run it, through sh. Ours is then told that the call has ended."""
        event = {"tool_name": tool, "tool_input": arguments, "cwd": os.getcwd(), "session_id": "1"}
        event["tool_use_id"] = str(next(serial))
        elapsed = self.process(
            ["/bin/sh", "-c", command], json.dumps(event | {"hook_event_name": "PreToolUse"})
        )
        if command == BEFORE:
            self.process(["/bin/sh", "-c", AFTER], json.dumps(event | {"hook_event_name": "PostToolUse"}))
        time.sleep(PAUSE_SECONDS)
        return elapsed

    def hook(self, command, line):
        return self.call(command, "Bash", {"command": line})

    def agent_hooks(self, peers, files):
        hooks, rows = {"shellguard": BEFORE, **peers}, []
        sets = {kind: numbered(line, self.rounds + 1) for kind, line in KINDS.items()}
        for kind, lines in sets.items():
            assert self.world.agent(lines[0])[0] == ("deny" if kind == "blocked" else None)
        for path in files:
            lines = list(dict.fromkeys(lines_in(path)))
            sets[path.name] = random.Random(1).sample(lines, min(len(lines), 10 * self.rounds + 1))
        for kind, lines in sets.items():
            queues = {name: iter(lines) for name in hooks}
            timers = {name: lambda n=name, q=queues: self.hook(hooks[n], next(q[n])) for name in hooks}
            timers["floor"] = lambda: self.process([program("bash"), "-c", "true"])
            samples = side_by_side(timers, len(lines) - 1)
            ours, *theirs, floor = map(statistics.median, samples.values())
            ratios = [f"{ours / min(theirs):.2f}" if theirs else "", f"{ours / floor:.1f}"]
            rows.append([kind, *map(cell, samples.values()), *ratios])
        table(["Agent hook, ms (p50 / p99)", *hooks, "`bash -c true`", "÷ fastest peer", "÷ floor"], rows)

    def other_calls(self):
        path = str(self.world.folder / "src/app.py")
        write_files(self.world.folder, {"src/new.py": SCRIPT * 40})
        edit = {"file_path": path, "old_string": "2", "new_string": "3"}
        timers = {
            "`ls`": lambda: self.hook(BEFORE, "ls"),
            "`sed -i` on one file": lambda: self.hook(BEFORE, "sed -i s/2/3/ src/app.py"),
            "The Edit tool on that file": lambda: self.call(BEFORE, "Edit", edit),
            "The Read tool": lambda: self.call(BEFORE, "Read", {"file_path": path}),
            "`git add -A && git commit`, 200 lines": lambda: self.hook(
                BEFORE, "git add -A && git commit -m x"
            ),
        }
        rows = [[name, cell(times)] for name, times in side_by_side(timers, self.rounds).items()]
        table(["Agent hook", "ms (p50 / p99)"], rows)

    def sh_in_a_sandbox(self):
        """In a mount namespace, which needs root. Both times include entering it."""
        (scratch := self.world.home / "image").mkdir()
        with throwaway_image(self.world, scratch) as image:
            image.shellguard("install", "sandbox")
            enter = [program("nsenter"), *image.entering[1:]]
            shells = {"with": "/bin/sh", "without": "/usr/local/lib/shellguard/sh"}
            timers = {name: partial(self.process, [*enter, sh, "-c", "true"]) for name, sh in shells.items()}
            return side_by_side(timers, self.rounds * 3)

    def dash_c(self, shell):
        hooked = self.world.home / "hooked"
        write_files(hooked, {".zshenv": hook_lines.init_lines("zsh")})
        loads = {"BASH_ENV": str(self.world.hook_file("bash")), "ZDOTDIR": str(hooked)}

        def run(variables):
            return self.process([program(shell), "-c", f"true {next(serial)}"], **variables)

        return side_by_side({"with": lambda: run(loads), "without": lambda: run({})}, self.rounds * 3)

    def enter(self, shell, startup=""):
        terminals = {
            "with": self.world.terminal(shell, before=startup),
            "without": self.world.terminal(shell, before=startup, hook=""),
        }

        def press(terminal):
            line = f": {next(serial)}"
            terminal.send(line)
            terminal.expect(line[2:])
            time.sleep(0.005)  # a person does not type into a shell that is still busy
            return timed(lambda: terminal.enter(""))

        for terminal in terminals.values():
            terminal.process.delayafterread = None
        return side_by_side({name: lambda t=t: press(t) for name, t in terminals.items()}, self.rounds * 3)

    def opening(self, shell):
        def start(hook):
            self.world.write_startup(shell, hook + "\nexit")
            command = [program(shell), *["-d"] * (shell == "zsh"), "-i"]
            return self.process(command)

        lines = hook_lines.init_lines(shell)
        return side_by_side({"with": lambda: start(lines), "without": lambda: start("")}, self.rounds)

    def shells(self):
        def row(title, samples):
            hooked, plain = samples.values()
            added = (a - b for a, b in zip(percentiles(hooked), percentiles(plain), strict=True))
            ratio = statistics.median(hooked) / statistics.median(plain)
            return [title, cell(hooked), cell(plain), "{:.1f} / {:.1f}".format(*added), f"{ratio:.1f}"]

        rows = [
            *(row(f"`{shell} -c true`", self.dash_c(shell)) for shell in SHELLS),
            *([row("`sh -c true` in a sandbox", self.sh_in_a_sandbox())] if os.geteuid() == 0 else []),
            *(row(f"Enter to next prompt, {shell}", self.enter(shell)) for shell in SHELLS),
            row("Enter in a bash with 1,000 functions", self.enter("bash", FUNCTIONS)),
            *(row(f"Opening {shell}", self.opening(shell)) for shell in SHELLS),
        ]
        table(["Shell, ms (p50 / p99)", "Hooked", "Unhooked", "Added", "Ratio"], rows)

    def busy_shells(self):
        """In a home of its own, whose config blocks a marker file, and with the same daemon."""
        home = self.world.home.with_name("crowd")
        home.mkdir()
        world = World(home, self.world.environment["XDG_RUNTIME_DIR"])
        world.hook_sandboxes()
        judge = StandIn()

        def busy():
            return crowd.keep_busy(world, max(self.rounds // 4, 1))

        def busy_beside_a_judge():
            with crowd.waiting_for(judge, world):
                return busy()

        timers = {"alone": busy, "while a 17th waits for a slow judge": busy_beside_a_judge}
        samples = {name: list(itertools.chain(*turns)) for name, turns in side_by_side(timers, 4).items()}
        judge.stop()
        rows = [[name, cell(times), f"{len(times):,}"] for name, times in samples.items()]
        table(["16 busy piped shells", "ms a line (p50 / p99)", "Answers, all right"], rows)

    def command_line(self, peers):
        shellguard = str(Path(hook_lines.HOOK_VARIABLES["SHELLGUARD_PYTHON"]).with_name("shellguard"))
        timers = {
            "`shellguard --help`": lambda: self.process([shellguard, "--help"]),
            "`shellguard check`": lambda: self.process([shellguard, "check", f"ls -la {next(serial)}"]),
        }
        if peer := peers.get("cc-safety-net"):
            timers["cc-safety-net's hook"] = lambda: self.hook(peer, "ls -la")
        samples = side_by_side(timers, self.rounds)
        memory = control.process(self.world.environment).memory_info().rss / 2**20

        def cold():
            control.stop(self.world.environment)
            return self.hook(BEFORE, "frobnicate report list")

        samples |= side_by_side({"Daemon from cold to first verdict": cold}, 10)
        rows = [[name, cell(times)] for name, times in samples.items()]
        table(
            ["Process", "ms (p50 / p99)"],
            [*rows, ["Daemon's memory, after all the above", f"{memory:.0f} MB"]],
        )

    def checker(self, files):
        guard, environment = Guard(), self.world.environment
        guard.warm(environment)
        guard.load_readers()
        gc.freeze()  # as the daemon does
        sets = {kind: numbered(line, self.rounds) for kind, line in KINDS.items()}
        sets |= {path.name: lines_in(path) for path in files}
        rows = []
        for name, lines in sets.items():
            requests = [Request(line, str(self.world.folder), environment) for line in lines]
            samples = [timed(lambda request=request: guard.decide(request)) for request in requests]
            rows.append([name, "{:.2f} / {:.2f}".format(*percentiles(samples))])
        table(["The checker alone", "ms (p50 / p99)"], rows)


@contextmanager
def opened_bench(rounds):
    with (
        tempfile.TemporaryDirectory(prefix="sg") as scratch,
        tempfile.TemporaryDirectory(dir=IN_MEMORY) as runtime,
    ):
        bench = Bench(Path(scratch), Path(runtime), rounds)
        try:
            bench.world.daemon()
            time.sleep(1)  # it loads its readers
            yield bench
        finally:
            bench.world.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--lines",
        type=lambda text: Path(text).resolve(),
        action="append",
        default=[],
        help="real commands, as JSON Lines",
    )
    parser.add_argument("--peers", type=Path, help="a folder to keep the peers in between runs")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    with opened_bench(options.rounds) as bench:
        peers = install_peers((options.peers or bench.world.home / "peers").resolve())
        bench.agent_hooks(peers, options.lines)
        bench.other_calls()
        bench.shells()
        bench.busy_shells()
        bench.command_line(peers)
        bench.checker(options.lines)


if __name__ == "__main__":
    main()
