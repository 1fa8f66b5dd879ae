"""What saving and restoring cost. Run as `python -m tests.bench.saving`.

Lines are checked and saved for as in the daemon. Only this script's own files are deleted.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from shellguard.guard import Guard
from shellguard.request import Request
from shellguard.undo import history
from shellguard.undo.restore import Restorer
from shellguard.undo.saver import Saver
from tests.bench.large_repository import make_repository
from tests.conftest import write_files

SMALL_FILES, BUILT_FILES = 1000, 100_000


class Daemon:
    def __init__(self, home):
        self.environment = {"HOME": home, "PATH": os.environ["PATH"]}
        self.guard, self.saver = Guard(), Saver(is_lasting=True)

    def before(self, line, cwd):
        selection = self.guard.decide(Request(line, str(cwd), self.environment)).selection
        return selection and self.saver.save(selection, line)[0]

    def after(self, saved):
        if saved:
            self.saver.end(saved)
        wait_until_idle()


def wait_until_idle():
    process = psutil.Process()
    while True:
        used = time.process_time()
        time.sleep(0.03)
        if time.process_time() - used < 0.001 and not process.children():
            return


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - start) * 1000, result


def report(what, *milliseconds):
    print(f"{statistics.median(milliseconds):9.2f} ms  {what}", flush=True)


def small_files(daemon, project):
    times = {"check": [], "save": [], "rm -rf": [], "restore": [], "cp -a": []}
    for _ in range(5):
        write_files(project, {f"notes/{n // 50}/{n}.txt": os.urandom(500).hex() for n in range(SMALL_FILES)})
        times["cp -a"].append(timed(subprocess.run, ["cp", "-a", project / "notes", project / "copy"])[0])
        request = Request("rm -rf notes", str(project), daemon.environment)
        milliseconds, decision = timed(daemon.guard.decide, request)
        times["check"].append(milliseconds)
        milliseconds, (saved, _) = timed(daemon.saver.save, decision.selection, request.line)
        times["save"].append(milliseconds)
        times["rm -rf"].append(timed(subprocess.run, ["rm", "-rf", project / "notes"])[0])
        daemon.after(saved)
        times["restore"].append(timed(restore, saved)[0])
        for name in ("notes", "copy"):
            shutil.rmtree(project / name)
    for what, milliseconds in times.items():
        report(f"{what}, {SMALL_FILES:,} small files", *milliseconds)


def restore(saved):
    entry, taken = next(history.losses(saved.store, saved.environment))
    restorer = Restorer(saved.store, entry, saved.config, saved.environment)
    assert not any(step.error for step in restorer.run(restorer.plan(taken), entry.cwd))


def large_build(daemon, project):
    make_repository(project)
    daemon.after(daemon.before("unknown-program", project))
    saved = daemon.before("unknown-program", project)
    for where, folder in (("elsewhere", project.parent / "other"), ("in the project", project)):
        names = (f"node_modules/{n // 100}/{n}.js" for n in range(BUILT_FILES))
        report(
            f"writing {BUILT_FILES:,} files {where}", timed(write_files, folder, dict.fromkeys(names, ""))[0]
        )
    report("the end of that line", timed(daemon.saver.end, saved)[0])
    milliseconds, saved = timed(daemon.before, "unknown-program", project)
    report("the next line", milliseconds)
    daemon.after(saved)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = os.path.realpath(scratch)
        daemon = Daemon(home)
        small_files(daemon, Path(home, "small"))
        large_build(daemon, Path(home, "large"))
        daemon.saver.close()


if __name__ == "__main__":
    main()
