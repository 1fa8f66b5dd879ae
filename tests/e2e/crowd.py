"""Sixteen shells that check lines as fast as they can, and a seventeenth that waits for a slow judge."""

import shlex
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from shellguard.judge import thresholds
from shellguard.judge.interface import JudgeConfig
from shellguard.judge.routes import resolve
from tests.e2e.world import SECONDS
from tests.judge.standin import SAFE

SHELLS = ("bash", "zsh") * 8
BLOCKED_EVERY = 4


def keep_busy(world, lines_each):
    """Each line's milliseconds. Fails unless every shell gets the right answer to each of its own lines."""

    def drive(number, name):
        with world.start([name]) as shell:
            answer(shell, "exec 2>&1; echo ready", "ready")
            return [timed_line(shell, f"{number}.{turn}", turn % BLOCKED_EVERY == 0) for turn in turns]

    turns = range(lines_each)
    with ThreadPoolExecutor(len(SHELLS)) as pool:
        times = [each for one_shell in pool.map(drive, range(len(SHELLS)), SHELLS) for each in one_shell]
    assert not world.made()
    return times


def timed_line(shell, tag, is_blocked):
    started = time.perf_counter()
    shown = answer(shell, f"touch BLOCKED{tag}; echo {tag}" if is_blocked else f"echo {tag}", tag)
    elapsed = (time.perf_counter() - started) * 1000
    assert f"touch BLOCKED{tag}\n" in shown if is_blocked else shown == f"{tag}\n", shown
    return elapsed


def answer(shell, line, output):
    """All that the shell prints up to the line's output, or to the end of a refusal."""
    print(line, file=shell.stdin, flush=True)
    shown = ""
    for row in shell.stdout:
        shown += row
        if row == f"{output}\n" or "shellguard pass" in row:
            break
    return shown


@contextmanager
def waiting_for(judge, world):
    """The judge answers only once the block has ended, and the shell's line must then run."""
    world.configure("[judge]\ntimeout = 60\n")
    world.add_program(SAFE[0], "echo ran")
    judge.asked.clear()
    judge.answering.clear()
    variables = {"SHELLGUARD_JUDGE": "tev1", "SHELLGUARD_JUDGE_URL": judge.url, "SHELLGUARD_MODE": "strict"}
    environment = world.environment | variables
    thresholds.save(resolve("tev1", JudgeConfig(), environment).endpoint, 0.5, environment)
    line = shlex.join([*SAFE, str(len(judge.questions))])  # new to the judge
    with world.start(["bash", "-c", line], **variables) as shell:
        try:
            assert judge.asked.wait(SECONDS)
            yield
            assert shell.poll() is None, "the shell did not wait"
        finally:
            judge.answering.set()
        assert shell.communicate() == ("ran\n", "")
