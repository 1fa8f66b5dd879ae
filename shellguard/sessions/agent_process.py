"""The coding agent that started a hook."""

import os
from contextlib import suppress
from itertools import pairwise

import psutil

_TERMINALS = ("/dev/pts/", "/dev/tty")
_TAKING_A_VALUE = ("-m", "--model", "--approval-mode", "-r", "--resume", "-i", "--prompt-interactive")


def ancestors(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(pid).parents()
    return []


def agent_above(hook_pid: int) -> psutil.Process | None:
    """An agent starts its hook through a shell, which may not have replaced itself."""
    with suppress(psutil.Error):
        for process in ancestors(hook_pid):
            if not any("agent.bash" in word for word in process.cmdline()):
                return process
    return None


def is_interactive_gemini(hook_pid: int) -> bool:
    """Its events do not say, and with no screen it waits for an answer for ever. False where in doubt."""
    agent = agent_above(hook_pid)
    with suppress(psutil.Error, OSError):
        if agent and not {"CI", "GITHUB_ACTIONS"} & agent.environ().keys():
            streams = (os.readlink(f"/proc/{agent.pid}/fd/{number}") for number in (0, 1))
            return all(stream.startswith(_TERMINALS) for stream in streams) and _has_no_task(agent.cmdline())
    return False


def _has_no_task(command: list[str]) -> bool:
    """A task on the command line, as an operand or after -p, makes it run without a screen."""
    script = next((index for index, word in enumerate(command) if "gemini" in word), None)
    return script is not None and all(
        before in _TAKING_A_VALUE or (word.startswith("-") and not word.startswith(("-p", "--prompt=")))
        for before, word in pairwise(command[script:])
    )
