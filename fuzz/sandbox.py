"""Runs a generated line in a real shell, with as little power as a process can be given.

This is the second fence. The first is the generator, which must only write lines that are harmless anyway.
"""

import os
import pwd
import resource
import select
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SECONDS = 10
FILE_BYTES = 1_000_000
PROCESSES = 2_000  # the system counts all of the user's processes, not only the line's

_NO_STARTUP_FILES = {"bash": ("--norc", "--noprofile"), "zsh": ("-f",)}
_NOBODY = pwd.getpwnam("nobody") if os.geteuid() == 0 else None


@dataclass(frozen=True)
class Finished:
    status: int | None  # None: it was stopped at the time limit
    output: str  # standard output and standard error together


@contextmanager
def scratch() -> Iterator[Path]:
    """A fresh folder that the sandbox's user owns, and that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="shellguard-fuzz-", dir="/tmp") as name:
        folder = Path(name).resolve()
        hand_over(folder)
        yield folder


def hand_over(folder: Path) -> None:
    """Give the sandbox's user a folder and all that is in it. Call it after adding files."""
    if _NOBODY:
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, _NOBODY.pw_uid, _NOBODY.pw_gid)


def run(line: str, shell: str, cwd: Path, environment: Mapping[str, str]) -> Finished:
    """Run a line in `bash` or `zsh` with no other environment, and wait for its background jobs too."""
    program = shutil.which(shell)
    if program is None:
        raise FileNotFoundError(f"{shell} is not installed")
    # Every process of the line inherits the writing end, so the pipe closes when the last one has ended.
    watched, inherited = os.pipe()
    with open(watched, "rb") as lifeline, tempfile.TemporaryFile() as output:
        with open(inherited, "wb"):
            process = subprocess.Popen(
                [program, *_NO_STARTUP_FILES[shell], "-c", line],
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[inherited],
                start_new_session=True,
                preexec_fn=_confine,
            )
        try:
            has_ended = bool(select.select([lifeline], [], [], SECONDS)[0])
        finally:  # before the shell is reaped, so the group's id is still its own
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            status = process.wait()
        output.seek(0)
        return Finished(status if has_ended else None, os.fsdecode(output.read()))


def _confine() -> None:
    limits = {
        resource.RLIMIT_CPU: SECONDS,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NPROC: PROCESSES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(kind, (most, most))
    if _NOBODY:
        os.setgroups([])
        os.setgid(_NOBODY.pw_gid)
        os.setuid(_NOBODY.pw_uid)
