"""What a caller asks the pipeline."""

import os
from collections.abc import Container, Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from shellguard import locations
from shellguard.programs.schema import Action
from shellguard.verdict import Stage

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
    "GIT_DIR",
    "GIT_WORK_TREE",
    "SHELLGUARD_MODE",
    "SHELLGUARD_JUDGE",
    "SHELLGUARD_JUDGE_URL",
    "SHELLGUARD_GGUF",
    "SHELLGUARD_ALLOWLIST",
)


class Mode(StrEnum):
    """From loosest to strictest."""

    OFF = "off"
    WATCH = "watch"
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


class Replacement(NamedTuple):
    old: str
    new: str
    is_everywhere: bool = False


class FileEffect(Struct, frozen=True):
    """What an agent's file tool does to one file."""

    action: Action
    path: str
    source: str | None = None  # of a move
    content: str | None = None  # the whole new text, where the tool gives it
    replacements: tuple[Replacement, ...] = ()  # those of an edit, where the tool gives them


class Approval(Struct, frozen=True):
    """What a person has agreed to."""

    approved: frozenset[Fingerprint] = frozenset()  # a block still stands
    passed: frozenset[Fingerprint] = frozenset()  # by `shellguard pass`, which lifts a block too
    # Stages that judge a line's text and not its commands. For that very line, never for a shell under it.
    waived: frozenset[Stage] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.approved or self.passed or self.waived)

    def __or__(self, other: "Approval") -> "Approval":
        if not (self and other):
            return self or other
        return Approval(
            self.approved | other.approved, self.passed | other.passed, self.waived | other.waived
        )


class Request(Struct, frozen=True):
    # Bytes that are not UTF-8 arrive as surrogate escapes. With `effects`, it only names the call for people.
    line: str
    cwd: str
    # At least the travelling variables that are set; a PROGRAM caller gives its whole environment.
    environment: Mapping[str, str]
    caller: Caller = Caller.PROGRAM
    dialect: Dialect = "bash"
    live: LiveValues = LiveValues()
    arguments: tuple[str, ...] = ()  # $0, $1, ... of a `-c` shell
    cwd_is_certain: bool = True
    marked_files: Mapping[str, str] = {}  # by resolved path: the mark for the secret or download in it
    effects: tuple[FileEffect, ...] = ()  # a file tool's, in place of a line
    session: str = ""  # names the agent's session, or the long-lived shell
    description: str = ""  # what the agent says that the line does
    approval: Approval = Approval()
    script: str = ""  # names the build whose recipe this is; it is then judged as a script's steps are
    typed: str = ""  # where the shell has rewritten the line, the person's own spelling of it
    problem: str | None = None  # why the line did not arrive whole


def from_program(line: str, cwd: str | os.PathLike[str] | None = None) -> Request:
    """A request from this process, with its whole environment."""
    return Request(line, locations.working_folder(cwd), dict(os.environ))
