"""What started a shell: a build, a person's own command, or anything else, which may be an agent."""

import os
import subprocess
import time
from collections.abc import Container
from contextlib import suppress
from itertools import chain, takewhile
from typing import NamedTuple

import psutil

_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ash", "busybox"})
_BUILDS = frozenset(
    {"make", "gmake", "bmake", "ninja", "cmake", "ctest", "meson", "scons", "just", "task", "npm", "pnpm"}
)
# Whatever runs under these is part of installing a package.
_PACKAGE_MANAGERS = frozenset({"apt", "apt-get", "dpkg", "dnf", "yum", "rpm", "apk", "pacman", "zypper"})
# These hand the terminal over to a command that they run. An agent keeps drawing on it.
_YIELDING_TERMINAL = _BUILDS | {
    *("vi", "vim", "vim.basic", "vim.tiny", "view", "ed", "less", "more", "man"),
    *("git", "find", "xargs", "time", "timeout", "env", "flock"),
}


class Build(NamedTuple):
    name: str
    started: float  # of the outermost, where one build runs another
    installs_packages: bool

    def has_made(self, path: str) -> bool:
        """Whether the file, or the folder with all that is in it, is newer than the build."""
        below = (f"{folder}/{name}" for folder, folders, files in os.walk(path) for name in folders + files)
        try:
            return all(os.lstat(one).st_ctime >= self.started for one in chain([path], below))
        except OSError:
            return False


def build_of(pid: int) -> Build | None:
    """The build whose recipe this shell runs."""
    with suppress(psutil.Error):
        named = [(process, _name(process)) for process in psutil.Process(pid).parents()]
        if managers := [(process, name) for process, name in named if name in _PACKAGE_MANAGERS]:
            return Build(managers[0][1], _start_time(managers[-1][0]), installs_packages=True)
        above = takewhile(lambda one: one[1] in _SHELLS | _BUILDS, named)
        if builds := [(process, name) for process, name in above if name in _BUILDS]:
            return Build(builds[0][1], _start_time(builds[-1][0]), installs_packages=False)
    return None


def _start_time(process: psutil.Process) -> float:
    if not psutil.LINUX:
        return process.create_time()
    # Linux gives the boot time in whole seconds, which would put the start up to a second early.
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + process.create_time() - psutil.boot_time()


def terminal_of(pid: int, terminals: Container[int]) -> int | None:
    """Which of those shells a person typed this one's command into, if it now has the terminal."""
    with suppress(psutil.Error, OSError, subprocess.SubprocessError):
        ancestors = psutil.Process(pid).parents()
        between = list(takewhile(lambda process: process.pid not in terminals, ancestors))
        if between == ancestors or not all(_name(one) in _SHELLS | _YIELDING_TERMINAL for one in between):
            return None
        terminal = ancestors[len(between)]
        if psutil.Process(pid).terminal() == terminal.terminal() and _is_in_foreground(pid):
            return terminal.pid
    return None


def _name(process: psutil.Process) -> str:
    """A script goes by its shell's name. npm adds its arguments to its own."""
    with suppress(psutil.AccessDenied):
        if (program := os.path.basename(process.exe())) in _SHELLS:
            return program
    return process.name().partition(" ")[0]


def _is_in_foreground(pid: int) -> bool:
    if psutil.LINUX:  # a slim image has no `ps`
        with open(f"/proc/{pid}/stat", "rb") as status:
            foreground = status.read().rpartition(b")")[2].split()[5]
    else:
        foreground = subprocess.run(
            ["ps", "-o", "tpgid=", "-p", str(pid)], capture_output=True, timeout=5
        ).stdout
    return foreground.strip() == b"%d" % os.getpgid(pid)
