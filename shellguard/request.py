"""What a caller asks the pipeline, and what it gets back."""

import os
from collections.abc import Container, Mapping
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from shellguard import locations
from shellguard.verdict import Verdict

Dialect = Literal["bash", "zsh"]
# One command that a line runs, as its folder and then its words. Only the pipeline looks inside.
Fingerprint = tuple[str, ...]

# These belong to the calling shell, so they travel with every request.
TRAVELLING_VARIABLES = (
    "HOME",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "SHELLGUARD_MODE",
    "SHELLGUARD_JUDGE",
    "SHELLGUARD_JUDGE_URL",
    "SHELLGUARD_GGUF",
    "SHELLGUARD_ALLOWLIST",
)


class Mode(StrEnum):
    """From loosest to strictest."""

    OFF = "off"
    ON = "on"
    STRICT = "strict"
    GUARDED = "guarded"


class Caller(StrEnum):
    TERMINAL = "terminal"  # a person typed the line at a prompt
    SANDBOX = "sandbox"  # `bash -c`, or a shell fed through a pipe
    AGENT = "agent"  # a coding agent's hook, which cannot see the variables of the agent's shell
    PROGRAM = "program"  # `shellguard check`, the Python API, MCP: they see exported variables only


class LiveValues(Struct, frozen=True):
    """What the calling shell holds. None of it reaches a log or a judge."""

    variables: Mapping[str, str | tuple[str, ...] | None] = {}  # None: unset; a tuple: an array
    aliases: Mapping[str, str] = {}  # those that the shell has yet to expand in the line
    functions: Mapping[str, str | None] = {}  # whole definitions, as `typeset -f` prints; None: no such
    function_names: Container[str] | None = ()  # which commands are worth asking about; None: any
    exported_names: tuple[str, ...] | None = None
    can_supply_more: bool = False  # the caller answers `Decision.wanted` by asking again


class Wanted(Struct, frozen=True):
    """The live values that could change the verdict."""

    variables: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    exported_names: bool = False


class Request(Struct, frozen=True):
    line: str  # bytes that are not UTF-8 arrive as surrogate escapes
    cwd: str
    # At least the travelling variables that are set; a PROGRAM caller gives its whole environment.
    environment: Mapping[str, str]
    caller: Caller = Caller.PROGRAM
    dialect: Dialect = "bash"
    live: LiveValues = LiveValues()
    arguments: tuple[str, ...] = ()  # $0, $1, ... of a `-c` shell
    cwd_is_certain: bool = True
    approved: frozenset[Fingerprint] = frozenset()  # a person said yes to these; a block still stands
    passed: frozenset[Fingerprint] = frozenset()  # granted by `shellguard pass`, which lifts a block too


class Decision(Struct, frozen=True):
    """A verdict, with what the hooks need to act on it."""

    verdict: Verdict
    mode: Mode
    part: str = ""  # the source text of the command at fault
    commands: frozenset[Fingerprint] = frozenset()  # what an approval of this line covers
    notices: tuple[str, ...] = ()  # standing problems, such as a broken config; say each once
    wanted: Wanted | None = None  # set: the verdict is provisional; ask again with these values
    config_error: str | None = None  # a config file is broken; this is among the notices too


def from_program(line: str, cwd: str | os.PathLike[str] | None = None) -> Request:
    """A request from this process, with its whole environment."""
    return Request(line, locations.working_folder(cwd), dict(os.environ))
