"""Reads a request. This is a pure function of its bytes."""

import functools
import re
from enum import StrEnum

from msgspec import Struct, structs

from shellguard.daemon.wire import END, to_text
from shellguard.request import Dialect, LiveValues

MAX_REQUEST_BYTES = 16 * 1024 * 1024
_HISTORY_NUMBER = re.compile(r"\A *\d+[* ] ")
_LISTED_WORD = re.compile(r"(?:\$'(?:[^'\\]|\\.)*+'|'[^']*+'|\\.|[^\s'\\])++", re.DOTALL)
_PID = re.compile("[0-9]{1,9}")


class MalformedRequest(Exception):
    pass


class Kind(StrEnum):
    TERMINAL = "terminal"
    SANDBOX = "sandbox"
    AGENT = "agent"
    ANSWER = "answer"  # what the person said to a terminal's approval card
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
    too_large: bool  # only the start was read
    cwd: str = ""
    shell: str = ""  # names a long-lived shell
    turn: str = ""  # names a line of that shell, about which it can ask more than once
    hooks: str = ""  # the folder that the hook was loaded from
    typed: str = ""  # where the shell has rewritten the line, the person's own spelling of it
    early: str = ""  # set: the shell will ask about this line again, unless it is allowed at once
    plain: str = ""  # NO_COLOR
    agent: str = ""
    event: str = ""
    answer: str = ""
    command: str = ""
    subject: str = ""


_TEXT_FIELDS = [field.name for field in structs.fields(Message) if not field.required]


def read_message(request: bytes) -> Message:
    too_large = len(request) > MAX_REQUEST_BYTES
    if not (too_large or request.endswith(END)):
        raise MalformedRequest("the request is cut short")
    fields: dict[str, list[str]] = {}
    supplied: dict[tuple[str, str], list[str]] = {}
    values: list[str] = []
    for field in to_text(request[:MAX_REQUEST_BYTES]).split("\0")[1:]:
        key, _, value = field.partition("=")
        if key in ("variable", "function", "exported"):
            values = supplied[key, value] = []
        elif key == "value":
            values.append(value)
        else:
            fields.setdefault(key, []).append(value)
    last = {key: found[-1] for key, found in fields.items()}
    try:
        kind = Kind(last.get("kind", ""))
    except ValueError as error:
        raise MalformedRequest("the request is of no known kind") from error
    if not _PID.fullmatch(last.get("pid", "")):
        raise MalformedRequest("the request names no process")
    settings = (setting.partition("=") for setting in fields.get("env", ()))
    return Message(
        kind=kind,
        pid=int(last["pid"]),
        lines=_lines(last.get("line", ""), last.get("history", "")),
        arguments=tuple(fields.get("argument", ())),
        # A hook sends an unset variable as an empty one.
        environment={name: value for name, _, value in settings if value or kind is Kind.PROGRAM},
        dialect="zsh" if last.get("dialect") == "zsh" else "bash",
        live=_live_values(supplied, last.get("aliases", ""), last.get("functions", "")),
        too_large=too_large,
        **{key: last[key] for key in _TEXT_FIELDS if key in last},
    )


def _lines(line: str, history: str) -> tuple[str, ...]:
    entry = _HISTORY_NUMBER.sub("", history).removesuffix("\n")
    if not entry or entry.strip() == line.strip():
        return (line,)
    return (line, entry) if line else (entry,)


def _live_values(supplied: dict[tuple[str, str], list[str]], aliases: str, functions: str) -> LiveValues:
    exported = supplied.get(("exported", ""))
    return LiveValues(
        variables={
            name: tuple(values) if len(values) > 1 else next(iter(values), None)
            for (key, name), values in supplied.items()
            if key == "variable"
        },
        aliases=_read_aliases(aliases),
        functions={
            name: "".join(values) or None for (key, name), values in supplied.items() if key == "function"
        },
        function_names=_read_function_names(functions),
        exported_names=None if exported is None else tuple("".join(exported).split()),
        can_supply_more=True,
    )


# A shell sends the same two listings with every line.
@functools.lru_cache(maxsize=16)
def _read_aliases(listing: str) -> dict[str, str]:
    """From what `alias` prints."""
    found = (word.partition("=") for word in _LISTED_WORD.findall(listing))
    return {_unquoted(name): _unquoted(value) for name, is_alias, value in found if is_alias}


def _unquoted(word: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        return {"n": "\n", "t": "\t"}.get(found[1], found[1])

    if word.startswith("$'"):  # zsh's way of listing a value that holds a newline
        return re.sub(r"\\(.)", unescaped, word[2:-1])
    return re.sub(r"'([^']*)'|\\(.)", r"\1\2", word)


class _FunctionNames(frozenset[str]):
    """A shell leaves out the names that start with "_", since completion defines hundreds."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or str(name).startswith("_")


@functools.lru_cache(maxsize=16)
def _read_function_names(listing: str) -> _FunctionNames:
    """Each row is a name, or "declare -f NAME"."""
    return _FunctionNames(row.rpartition(" ")[2] for row in listing.splitlines())
