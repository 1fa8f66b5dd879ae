"""Reads a request. This is a pure function of its bytes."""

import re
from enum import StrEnum

from msgspec import Struct, structs

from shellguard.daemon.transport.live_values import (
    Supplied,
    UnlistedFunctions,
    read_function_names,
    read_live_values,
)
from shellguard.daemon.transport.wire import END, to_text
from shellguard.request import Caller, Dialect, LiveValues, Request

MAX_REQUEST_BYTES = 16 * 1024 * 1024
TOO_LARGE = f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB."
_HISTORY_NUMBER = re.compile(r"\A *\d+[* ] ")
_PID = re.compile("[0-9]{1,9}")


class MalformedRequest(Exception):
    pass


class Kind(StrEnum):
    TERMINAL = "terminal"
    SANDBOX = "sandbox"
    AGENT = "agent"
    ANSWER = "answer"  # what the person said to a terminal's approval card
    DONE = "done"  # a terminal's line has run
    PROGRAM = "program"  # `shellguard check`
    CONTROL = "control"  # the other commands


class Message(Struct, frozen=True):
    kind: Kind
    pid: int
    # What was typed and what history made of it. All must be allowed.
    lines: tuple[str, ...]
    arguments: tuple[str, ...]
    environment: dict[str, str]
    dialect: Dialect
    live: LiveValues
    # Where the shell has not listed its functions: the names that checking the line has taken for programs.
    assumed_programs: set[str]
    too_large: bool  # only the start was read
    cwd: str = ""
    shell: str = ""  # names a long-lived shell
    turn: str = ""  # names a line of that shell, about which it can ask more than once
    hooks: str = ""  # the folder that the hook was loaded from
    typed: str = ""  # where the shell has rewritten the line, the person's own spelling of it
    early: str = ""  # set: the shell will ask about this line again, unless it is allowed at once
    prompt: str = ""  # SHELLGUARD_PROMPT
    can_ask: str = ""  # set: a piped shell knows how to show a card
    plain: str = ""  # NO_COLOR
    agent: str = ""
    role: str = ""  # which of the agent's hooks this is; it ends in "report" if no decision is needed
    event: str = ""
    reads_blocks: str = ""  # set: the caller understands "copy"
    answer: str = ""
    command: str = ""
    subject: str = ""

    @property
    def can_show_card(self) -> bool:
        """For a shell that is no terminal's own. Every `-c` shell knows how."""
        return bool(self.can_ask or not self.shell) and not _never_prompts(self.prompt)

    def request(self, line: str, caller: Caller, cwd: str, cwd_is_certain: bool = True) -> Request:
        is_known = cwd.startswith("/")
        return Request(
            line,
            cwd if is_known else "/",
            self.environment,
            caller,
            self.dialect,
            self.live,
            self.arguments,
            cwd_is_certain and is_known,
            session=self.shell,
            typed=self.typed,
            problem=TOO_LARGE if self.too_large else None,
        )


_TEXT_FIELDS = frozenset(field.name for field in structs.fields(Message) if not field.required)
_KINDS = {kind.value: kind for kind in Kind}


def read_message(request: bytes) -> Message:
    too_large = len(request) > MAX_REQUEST_BYTES
    if not (too_large or request.endswith(END)):
        raise MalformedRequest("the request is cut short")
    fields, environment, arguments, supplied = _split_fields(to_text(request[:MAX_REQUEST_BYTES]))
    kind = _KINDS.get(fields.get("kind", ""))
    if kind is None:
        raise MalformedRequest("the request is of no known kind")
    if kind is Kind.TERMINAL and _never_prompts(fields.get("prompt", "")):
        kind = Kind.SANDBOX
    if not _PID.fullmatch(fields.get("pid", "")):
        raise MalformedRequest("the request names no process")
    if kind is not Kind.PROGRAM:  # a hook sends an unset variable as an empty one
        environment = {name: value for name, value in environment.items() if value}
    unlisted = UnlistedFunctions()
    function_names = read_function_names(fields["functions"]) if "functions" in fields else unlisted
    return Message(
        kind=kind,
        pid=int(fields["pid"]),
        lines=_lines(fields.get("line", ""), fields.get("history", "")),
        arguments=tuple(arguments),
        environment=environment,
        dialect="zsh" if fields.get("dialect") == "zsh" else "bash",
        live=read_live_values(supplied, fields.get("aliases", ""), function_names),
        assumed_programs=unlisted.asked,
        too_large=too_large,
        **{key: fields[key] for key in _TEXT_FIELDS.intersection(fields)},
    )


def _never_prompts(setting: str) -> bool:
    return setting.lower() == "never"


def _split_fields(request: str) -> tuple[dict[str, str], dict[str, str], list[str], Supplied]:
    """The keys that come once, the environment, the arguments, and the live values."""
    single: dict[str, str] = {}
    environment: dict[str, str] = {}
    arguments: list[str] = []
    supplied: Supplied = {}
    values: list[str] = []
    for field in request.split("\0")[1:]:
        key, _, value = field.partition("=")
        if key == "env":
            name, _, setting = value.partition("=")
            environment[name] = setting
        elif key == "argument":
            arguments.append(value)
        elif key in ("variable", "function", "exported"):
            values = supplied[key, value] = []
        elif key == "value":
            values.append(value)
        else:
            single[key] = value
    return single, environment, arguments, supplied


def _lines(line: str, history: str) -> tuple[str, ...]:
    entry = _HISTORY_NUMBER.sub("", history).removesuffix("\n")
    if not entry or entry.strip() == line.strip():
        return (line,)
    return (line, entry) if line else (entry,)
