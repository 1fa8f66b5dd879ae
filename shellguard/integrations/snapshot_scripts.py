"""The scripts with which Claude Code and Codex record the user's shell when they start.

They load the user's own start-up files, and hold nothing that a model wrote. An agent whose script is refused
runs its commands without the user's aliases and PATH.
"""

import re
from contextlib import suppress

import psutil

from shellguard.analysis.agent_wrappers import TIDY_LIBRARY_PATH

# By a word in the path of the agent's program.
_SCRIPTS = {
    "claude": re.compile(
        rf"\s*\\builtin echo '--- claude-code-snapshot-started ---'\n|{TIDY_LIBRARY_PATH} && env\Z"
    ),
    "codex": re.compile(
        r"(?:.*\n){1,12}?(?:echo|print) '# Snapshot file'\n"
        r"""|set -e; \. "[^"$`]*/shell_snapshots/[\w.-]+"\Z"""
    ),
}


def is_snapshot_script(line: str, shell_pid: int) -> bool:
    """The text alone is not enough: the agent itself must have started the shell."""
    for agent, script in _SCRIPTS.items():
        if script.match(line):
            with suppress(psutil.Error):
                parent = psutil.Process(shell_pid).parent()
                return parent is not None and any(agent in word for word in parent.cmdline()[:2])
    return False
