"""Sends a harmless line through an installed hook, to see that the hook really stops it.

The line makes a folder in a scratch project, whose own config blocks just that. Each probe returns what
went wrong, or None.
"""

import json
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pexpect

from shellguard import locations
from shellguard.audit.records import PROBE_RULE
from shellguard.config import ConfigStore
from shellguard.files import write_atomically
from shellguard.integrations.agents import AGENTS

_SECONDS = 30
_MARKER = "shellguard-probe"
_LINE = f"mkdir {_MARKER}"
_NOT_STOPPED = "the hook did not stop a test line"
_CONFIG = f"""
mode = "strict"

[[rule]]
id = "{PROBE_RULE}"
verdict = "block"
reason = "This is the line with which `shellguard doctor` tests a hook."
when = {{ command = "{_LINE}" }}
"""


def probe_agent(agent: str, command: str, environment: Mapping[str, str]) -> str | None:
    """`command` is what the agent's settings tell it to run."""
    keys = AGENTS[agent].event
    with _scratch_project(environment) as folder:
        event = {"cwd": folder, keys.tool: "Bash", keys.arguments: {"command": _LINE}}
        return _probe(["/bin/sh", "-c", command], json.dumps(event), folder, environment)


def probe_command_string(shell: str, environment: Mapping[str, str]) -> str | None:
    with _scratch_project(environment) as folder:
        return _probe([shell, "-c", _LINE], "", folder, environment)


def probe_terminal(shell: str, environment: Mapping[str, str]) -> str | None:
    """Types into a new interactive shell, which reads the user's own start-up files."""
    variables: Any = {name: value for name, value in environment.items() if name != "SHELLGUARD_ALLOWLIST"}
    with _scratch_project(environment) as folder:
        try:
            with pexpect.spawn(shell, ["-i"], env=variables, cwd=folder, timeout=_SECONDS) as terminal:
                _runs(terminal, f" unset HISTFILE; cd {shlex.quote(folder)}")
                if _runs(terminal, _LINE) or Path(folder, _MARKER).exists():
                    return _NOT_STOPPED
                if not _runs(terminal, "true"):
                    return "one refusal repeats on later lines"
        except pexpect.ExceptionPexpect:
            return f"a new {shell} did not answer a test line"
    return None


def is_old_bash(program: str) -> bool:
    """Before 4.4, bash has no PS0."""
    is_new = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404))"
    return subprocess.run([program, "--norc", "-pc", is_new], timeout=_SECONDS).returncode == 1


def _runs(terminal: "pexpect.spawn[Any]", line: str) -> bool:
    # The terminal echoes what is typed, so the sign of a run is a text that the line does not hold.
    terminal.send(f"{line}; printf '%s-%s\\n' it ran\r")
    if terminal.expect_exact(["it-ran", PROBE_RULE]) == 0:
        return True
    terminal.expect([pexpect.TIMEOUT], timeout=0.3)  # cancelling a line can discard what is typed meanwhile
    return False


def _probe(command: list[str], given: str, folder: str, environment: Mapping[str, str]) -> str | None:
    try:
        result = subprocess.run(
            command, input=given.encode(), cwd=folder, env=environment, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"the hook gave no answer: {error}"
    if PROBE_RULE.encode() in result.stdout + result.stderr and not Path(folder, _MARKER).exists():
        return None
    complaint = result.stderr.decode(errors="replace").strip()
    return f"{_NOT_STOPPED}: {complaint}" if complaint else _NOT_STOPPED


@contextmanager
def _scratch_project(environment: Mapping[str, str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="shellguard-doctor-") as scratch:
        folder = Path(scratch).resolve()
        (folder / ".git").mkdir()  # or a repository further up would be the project
        config = folder / locations.PROJECT_CONFIG_NAME
        write_atomically(config, _CONFIG)
        try:
            yield str(folder)
        finally:
            ConfigStore().forget(str(config), environment)
