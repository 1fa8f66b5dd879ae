"""The commands that agents' settings name as our hook."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from functools import cache

from shellguard import locations
from shellguard.errors import UserError
from shellguard.integrations import replies
from shellguard.integrations.agents import AGENTS, Phase
from shellguard.integrations.changes import Change, read_text
from shellguard.integrations.hook_lines import IS_STRICT
from shellguard.verdict import Outcome

CLIENT = locations.HOOKS / "agent.bash"

# Each script runs the client, which exits if it has reached a checker. The last argument is the reply
# for when it has not. Gemini CLI fills in `$NAME` and `${NAME:-x}` as it reads its settings, so no variable
# of the environment is written in those ways.
_RUN_CLIENT = '[ -r "$0" ] && . "$0"'
_RUN_LAUNCHER = 'sg=${XDG_DATA_HOME:=~/.local/share}/shellguard/agent.bash; [ -r "$sg" ] && . "$sg"'
_MAKE_LAUNCHER = 'shellguard install --launcher >/dev/null 2>&1 && . "$sg"'
_REFUSE_IF_STRICT = "if {condition}; then echo {message}; exit 2; fi"
_QUICK_START = "LC_ALL=C exec "  # spares the agent's shell a fork, and bash the loading of a locale
_REPLY = 'echo "${!#}"'

_GONE = "shellguard is gone or cannot start, so this call {}. Install it again, or take its hook out."
_NOT_INSTALLED = (
    "This project uses shellguard, which is not on your PATH, so this call {}. "
    "To get it, run pipx install . in a clone of shellguard."
)


def agent_command(agent: str) -> list[str]:
    """The client alone, as 0.2.0 installed it. The event goes to its standard input."""
    # With -p, bash reads no BASH_ENV and takes no functions or options from the environment.
    return [_bash(), "-p", str(CLIENT), locations.PYTHON, AGENTS[agent].reply.no_opinion, agent]


def hook_command(agent: str, phase: Phase, *, for_project: bool) -> list[str]:
    """Follows the mode when the client is gone. A project's names nothing on this machine."""
    spec = AGENTS[agent].reply
    steps = [_RUN_LAUNCHER if for_project else _RUN_CLIENT]
    if phase is Phase.BEFORE:
        message = _NOT_INSTALLED if for_project else _GONE
        refusal = _REFUSE_IF_STRICT.format(condition=IS_STRICT, message=_refusal(agent, message))
        steps += [_MAKE_LAUNCHER, refusal] if for_project else [refusal]
        role, usual = "check", spec.no_opinion
        unchecked = replies.verdict(agent, Outcome.ALLOW, message.format("runs unchecked"))
    else:
        role, usual, unchecked = "report", spec.acknowledgement, spec.acknowledgement
    # One line with no single quotes stays readable inside the settings file.
    script = " ".join("; ".join([*steps, _REPLY]).replace("'", '"').split())
    # Without --norc, `bash -c` reads .bashrc when its standard input is a socket.
    if for_project:
        return ["bash", "--norc", "-pc", script, "shellguard", usual, agent, f"project-{role}", unchecked]
    return [_bash(), "--norc", "-pc", script, str(CLIENT), locations.PYTHON, usual, agent, role, unchecked]


def hook_line(agent: str, phase: Phase, *, for_project: bool) -> str:
    """`hook_command` for an agent that gives it to a shell."""
    return _QUICK_START + shlex.join(hook_command(agent, phase, for_project=for_project))


def _refusal(agent: str, message: str) -> str:
    """Arguments for `echo`. Status 2 is a denial to every agent, and most take its reason from stderr."""
    reason = message.format("is refused")
    if AGENTS[agent].reply.shows_stderr:
        return f'"{reason}" >&2'
    return json.dumps(replies.verdict(agent, Outcome.BLOCK, reason))


def launcher_change(environment: Mapping[str, str]) -> Change:
    """The launcher tells a project's hook where this user's shellguard is."""
    path, client = locations.data_folder(environment) / "agent.bash", shlex.quote(str(CLIENT))
    text = (
        "# Written by `shellguard install`, for the hooks in projects' agent settings.\n"
        f'[ -r {client} ] && . {client} {shlex.quote(locations.PYTHON)} "$@"\n'
    )
    return Change(path, read_text(path), text)


def is_hook_command(line: str) -> bool:
    """An agent may start its hook through a guarded shell. Refusing that would switch the hook off."""
    return "agent.bash" in line and line.removeprefix(_QUICK_START) in _hook_lines()


@cache
def _hook_lines() -> frozenset[str]:
    commands = [
        hook_command(agent, phase, for_project=for_project)
        for agent in AGENTS
        for phase in Phase
        for for_project in (False, True)
    ]
    packaged = str(locations.SHIPPED / "shell/agent.bash")  # what 0.2.0 named
    for bash, option, client, _, *rest in map(agent_command, AGENTS):
        pythons = (locations.PYTHON, sys.executable)
        commands += [[bash, option, path, python, *rest] for path in (client, packaged) for python in pythons]
    return frozenset(map(shlex.join, commands))


def _bash() -> str:
    bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
    if bash is None:
        raise UserError("The agent hook needs bash, which is not installed.")
    return bash
