"""Starts, stops and finds the daemon."""

import fcntl
import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shellguard.daemon.transport import client, folder
from shellguard.errors import UserError

if TYPE_CHECKING:
    import psutil

_START_SECONDS = 20
_STOP_SECONDS = 7  # the log may take five to close
_POLL_SECONDS = 0.01
# The daemon serves every shell, so it keeps only the variables that programs, TLS and `notify` need.
_KEPT_VARIABLES = (
    "HOME",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
)


class Status(NamedTuple):
    pid: int
    folder: Path
    answers: bool


def start(environment: Mapping[str, str] = os.environ) -> Path:
    """Returns the folder once a daemon listens there. Of many callers at once, one starts it."""
    path = folder.prepare(environment)
    deadline = time.monotonic() + _START_SECONDS
    has_tried = False
    try:
        if (path / folder.PID).exists() and not client.is_current(path):
            _end_if_outdated(path, environment)
        while not client.is_listening(path):
            if time.monotonic() > deadline:
                raise UserError(f"The daemon did not start in {_START_SECONDS} seconds.")
            with (path / folder.LOCK).open("ab") as lock, suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if has_tried:
                    raise UserError(f"The daemon failed to start: see {path / folder.ERRORS}.")
                has_tried = True
                _spawn(path, lock.fileno(), environment)
            time.sleep(_POLL_SECONDS)
    except OSError as error:
        raise UserError(f"The daemon cannot start in {path}: {error.strerror}.") from error
    return path


def stop(environment: Mapping[str, str] = os.environ) -> bool:
    """Whether there was a daemon to stop."""
    daemon = process(environment)
    if daemon:
        end(daemon)
    return daemon is not None


def status(environment: Mapping[str, str] = os.environ) -> Status | None:
    """None if no daemon is running."""
    path, daemon = folder.existing(environment), process(environment)
    if path is None or daemon is None:
        return None
    try:
        return Status(daemon.pid, path, client.command("ping", environment))
    except client.NoDaemon:
        return None
    except OSError:
        return Status(daemon.pid, path, False)


def process(environment: Mapping[str, str]) -> "psutil.Process | None":
    """The daemon, if the process with its id also has its start time."""
    import psutil

    if path := folder.existing(environment):
        with suppress(OSError, ValueError, psutil.Error):
            pid, started = (path / folder.PID).read_text().split()
            daemon = psutil.Process(int(pid))
            if started == start_time(daemon) and daemon.status() != psutil.STATUS_ZOMBIE:
                return daemon
    return None


def start_time(daemon: "psutil.Process") -> str:
    import psutil

    # Linux counts it from boot, so there it moves when the clock is set. Elsewhere it is fixed.
    return f"{daemon.create_time() - (psutil.boot_time() if psutil.LINUX else 0):.2f}"


def is_suspended(daemon: "psutil.Process") -> bool:
    import psutil

    with suppress(psutil.NoSuchProcess):
        return daemon.status() == psutil.STATUS_STOPPED
    return False


def end(daemon: "psutil.Process") -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        daemon.terminate()
        daemon.resume()
        deadline = time.monotonic() + _STOP_SECONDS
        while daemon.is_running() and daemon.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                daemon.kill()
                return
            time.sleep(_POLL_SECONDS)


def _end_if_outdated(path: Path, environment: Mapping[str, str]) -> None:
    daemon = process(environment)
    if daemon and not (path / folder.ready_name(daemon.pid)).exists():
        end(daemon)


def _spawn(path: Path, lock: int, environment: Mapping[str, str]) -> None:
    variables = {name: environment[name] for name in _KEPT_VARIABLES if name in environment}
    # The starter's PATH comes last, so that a project's own `git` is never the one that runs.
    search = [*os.defpath.split(os.pathsep), *environment.get("PATH", "").split(os.pathsep)]
    variables["PATH"] = os.pathsep.join(filter(os.path.isabs, search))
    with (path / folder.ERRORS).open("wb") as errors:
        subprocess.run(
            [sys.executable, "-E", "-P", "-X", "utf8", "-m", "shellguard.daemon", path],
            input=json.dumps(dict(environment)).encode(),  # it says which config and judge to preload
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd="/",
            env=variables,
            pass_fds=[lock],
            start_new_session=True,
            umask=0o077,
            check=False,
        )
