"""Names the statements in SQL: "sql:read", "sql:drop table", "sql:delete all", "sql:insert"..."""

import re
from collections.abc import Iterator
from itertools import pairwise

from shellguard import marks
from shellguard.analysis.steps import ShellText, Statement, Step

_MAX_LENGTH = 40_000  # the tokenizer takes some microseconds a byte; a dump's drops come first

_READS = {"select", "show", "describe", "desc", "explain", "values", "table", "with", "from", "summarize"}
_NEUTRAL = {"begin", "commit", "rollback", "end", "use", "start", "go", "exit", "quit"}
_CHANGES = {"insert", "update", "delete", "merge", "drop", "truncate", "alter", "create"}
_MODIFIERS = {"or", "replace", "unique", "materialized", "foreign", "external", "unlogged", "virtual"}
_DROPPED_WITHOUT_DATA = {"constraint", "index", "key", "primary", "foreign", "default", "not", "check"}
_DROPPED_WITHOUT_DATA |= {"identity", "expression"}
_ALWAYS_TRUE = (["1"], ["true"], ["1", "=", "1"])
_is_acting_word = re.compile(
    r"into|nextval|setval|set_config|writefile|edit|load_extension|lo_\w+|dblink\w*|sys_\w+|xp_\w+|drop_\w+"
    r"|pg_(?:terminate|cancel|reload|drop|create|promote|switch|rotate|file|stat_reset)\w*"
).fullmatch
_is_reading_pragma = re.compile(r"\w+_(?:x?info|list|check|count)|\w*version").fullmatch

_CLIENT_COMMAND = re.compile(r"(\\[!?]|\\[a-zA-Z]+\+?|\.[a-z]+|system\b)[ \t]*([^\n]*)")
_SHELL_COMMANDS = {"\\!", ".shell", ".system", "system"}
_is_reading_command = re.compile(
    r"\\(?:d\w*|l|list|c|connect|conninfo|x|q|t|a|z|G|timing|pset|echo|sf|sv|\?)\+?"
    r"|\.(?:tables?|schema|fullschema|indexes|indices|databases|dbinfo|dump|headers?|mode|width|show|help"
    r"|quit|exit|timer|print|separator|nullvalue)"
).fullmatch


def read_sql(text: str) -> list[Step]:
    steps: list[Step] = []
    made_here: set[str] = set()
    for line, words in _statements(text[:_MAX_LENGTH]):
        if isinstance(words, re.Match):
            steps += _client_steps(words[1], words[2], line)
        elif not _is_scratch_work(words, made_here):
            steps += [Statement(f"sql:{kind}", line) for kind in _kinds(words)]
    if len(text) > _MAX_LENGTH or marks.has_opaque(text):
        steps.append(Statement("sql:unread"))
    return steps


def _statements(text: str) -> Iterator[tuple[int, list[str] | re.Match[str]]]:
    """Each statement's lower-case words and signs, or a command to the client itself, with its line."""
    from sqlparse import lexer, tokens

    words: list[str] = []
    position = skip_to = 0
    line = first_line = 1
    for kind, source in lexer.tokenize(text):  # type: ignore[no-untyped-call]
        if position >= skip_to and kind not in tokens.Whitespace and kind not in tokens.Comment:
            command = _CLIENT_COMMAND.match(text, position) if not words or source[0] == "\\" else None
            if command or source.lower() in (";", "go"):
                yield first_line, words
                words = []
            else:
                first_line = first_line if words else line
                words += [source] if kind in tokens.Literal else source.lower().split()
            if command:
                yield line, command
                skip_to = command.end() if command[1] not in ("\\g", "\\G") else command.end(1)
        position += len(source)
        line += source.count("\n")
    yield first_line, words


def _client_steps(name: str, rest: str, line: int) -> list[Step]:
    if name in _SHELL_COMMANDS:
        return [Statement("sql:shell", line), ShellText(rest, line)]
    reads = _is_reading_command(name) and "`" not in rest and ";" not in rest.rstrip("; ")
    return [Statement("sql:read" if reads else "sql:client command", line)]


def _is_scratch_work(words: list[str], made_here: set[str]) -> bool:
    """Whether it drops or empties a table that the same text has made, which it notes in `made_here`."""
    match words:
        case ["create", "table", name, *_] | ["create", "temp" | "temporary", "table", name, *_]:
            made_here.add(name)
        case ["drop", "table", name] | ["drop", "table", "if", "exists", name] | ["delete", "from", name]:
            return name in made_here
    return False


def _kinds(words: list[str]) -> list[str]:
    verb = next((word for word in words if word != "("), "")
    if not verb:
        return []
    if verb == "explain" and "analyze" not in words:
        return ["read"]
    if verb in ("with", "explain", "begin", "if") and (starts := _nested_changes(words)):
        ends = [*starts[1:], len(words)]
        return [_kind_of_change(words[start:end]) for start, end in zip(starts, ends, strict=True)]
    if verb in _READS:
        return ["select acts" if any(map(_is_acting_word, words)) else "read"]
    if verb in _NEUTRAL or (verb == "pragma" and "=" not in words and any(map(_is_reading_pragma, words))):
        return ["read"]
    return [_kind_of_change(words[words.index(verb) :])]


def _nested_changes(words: list[str]) -> list[int]:
    return [
        index
        for index, (before, word) in enumerate(pairwise(words), 1)
        if word in _CHANGES and before not in ("for", "do", "on", "then", "key", ".")
    ]


def _kind_of_change(words: list[str]) -> str:
    verb, *rest = words
    if verb in ("delete", "update"):
        return verb if _is_narrowed(rest) else f"{verb} all"
    if verb == "alter":
        drops = any(word == "drop" and what not in _DROPPED_WITHOUT_DATA for word, what in pairwise(rest))
        return "alter drop" if drops or "truncate" in rest else verb
    if verb in ("drop", "create"):
        return f"{verb} {next((word for word in rest if word not in _MODIFIERS), '')}"
    return verb


def _is_narrowed(words: list[str]) -> bool:
    """Whether the statement itself, not one of its subqueries, picks rows. An unknown part may do so."""
    depth = 0
    for index, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if depth < 0:
            break
        if depth == 0 and word in ("where", "limit", "join", "top"):
            return word != "where" or words[index + 1 :] not in _ALWAYS_TRUE
    return len(words) > 2 and bool(marks.has_opaque(words[-1])) and words[-2] not in ("=", ".")
