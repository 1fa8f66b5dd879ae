"""What started a shell: a build, a person's own command, or anything else, which may be an agent."""

import os
import subprocess
from collections.abc import Container
from contextlib import suppress
from itertools import takewhile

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


def build_of(pid: int) -> str | None:
    """The name of the build whose recipe this shell runs."""
    with suppress(psutil.Error):
        names = [_name(process) for process in psutil.Process(pid).parents()]
        nearest = next((name for name in names if name not in _SHELLS), None)
        return (
            nearest if nearest in _BUILDS else next((one for one in names if one in _PACKAGE_MANAGERS), None)
        )
    return None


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
