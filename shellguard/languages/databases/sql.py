"""Names the statements in SQL: "sql:read", "sql:drop table", "sql:delete all", "sql:insert"..."""

import re
from collections.abc import Iterable
from itertools import pairwise

from shellguard import marks
from shellguard.languages.databases.sql_statements import ClientCommand, statements
from shellguard.languages.steps import TOO_INTRICATE, Include, ShellText, Statement, Step

_READS = {"select", "show", "describe", "desc", "explain", "values", "table", "with", "from", "summarize"}
_NEUTRAL = {"begin", "commit", "rollback", "end", "use", "start", "exit", "quit"}
_CHANGES = {"insert", "update", "delete", "merge", "drop", "truncate", "alter", "create"}
_IN_DATABASE = {*_CHANGES, "replace", "vacuum", "analyze", "reindex", "pragma"}
_MODIFIERS = {"or", "replace", "unique", "materialized", "foreign", "external", "unlogged", "virtual"}
_DROPPED_WITHOUT_DATA = {"constraint", "index", "key", "primary", "foreign", "default", "not", "check"}
_DROPPED_WITHOUT_DATA |= {"identity", "expression"}
_ALWAYS_TRUE = (["1"], ["true"], ["1", "=", "1"], ["id", ">", "0"], ["id", "is", "not", "null"])
# What may stand before a parenthesis in a query that only reads: keywords, types and built-in functions.
_is_harmless_call = re.compile(
    r"select|from|where|and|or|not|in|as|on|by|using|join|exists|any|all|values|over|filter|union|when|then"
    r"|else|having|distinct|lateral|group|between|like|explain|analyze|cast|extract|numeric|decimal"
    r"|count|sum|avg|min|max|total|round|floor|ceil|abs|trunc(?:ate)?|coalesce|nullif|ifnull|if|iif|greatest"
    r"|least|lower|upper|length|[lr]?trim|substr(?:ing)?|replace|concat|left|right|instr|split_part|printf"
    r"|format|hex|md5|random|typeof|now|age|date\w*|strftime|julianday|to_\w+|row_number|(?:dense_)?rank|lag|lead"
    r"|\w+_agg|group_concat|unnest|generate_series|jsonb?_\w+|array_\w+|regexp_\w+|version|database|user"
    r"|current_\w+|sqlite_version|pragma_table_info|pg_\w*size\w*|pg_get_\w+|pg_is_\w+"
    r"|read_(?:csv|json|parquet)\w*|(?:var)?char|\W+"
).fullmatch
_is_reading_pragma = re.compile(
    r"[a-z_]+_(?:x?info|list|check|count)(?:\(.*\))?|[a-z_]*version|journal_mode"
).fullmatch

_NOT_CHANGING = {"sql:read", "sql:include", "sql:shell"}

_BLOCK = re.compile(r"\$\w*\$([^$]*)\$\w*\$")
_SHELL_COMMANDS = {"\\!", ".shell", ".system", "system"}
_INCLUDE_COMMANDS = {"\\i", "\\include", ".read", "source"}
_is_reading_command = re.compile(
    r"\\(?:d\w*|l|list|c|connect|conninfo|x|q|t|a|z|G|timing|pset|echo|sf|sv|\?)\+?"
    r"|\.(?:tables?|schema|fullschema|indexes|indices|databases|dbinfo|dump|headers?|mode|width|show|help"
    r"|quit|exit|timer|print|separator|nullvalue)"
).fullmatch


def read_sql(text: str) -> list[Step]:
    steps: list[Step] = []
    made_here: set[str] = set()
    for line, words in statements(text):
        if words is None:
            steps.append(TOO_INTRICATE)
        elif isinstance(words, ClientCommand):
            steps += _client_steps(words.name, words.rest, line)
        elif words[:1] == ["do"] and (block := _BLOCK.fullmatch(words[-1])):
            steps += read_quoted_sql(block[1], line)
        elif not _empties_own_table(words, made_here):
            steps += [Statement(f"sql:{kind}", line) for kind in _kinds(words)]
    if marks.has_opaque(text):
        steps.append(Statement("sql:unread"))
    return steps


def changes_database(kinds: Iterable[str]) -> bool:
    return not _NOT_CHANGING.issuperset(kinds)


def in_memory(kinds: list[str]) -> list[str]:
    """The kinds of the statements, given that their database has no file. They may still open one."""
    if "sql:attach" in kinds or "sql:client command" in kinds:
        return kinds
    return [
        "sql:in memory" if kind.removeprefix("sql:").split()[0] in _IN_DATABASE else kind for kind in kinds
    ]


def database_file(name: str) -> str | None:
    """The file behind a SQLite database's name or URI. None: the database lasts only while it is open."""
    path, _, query = name.removeprefix("file:").partition("?") if name.startswith("file:") else (name, "", "")
    return None if path in ("", ":memory:") or "mode=memory" in query else path


def read_quoted_sql(text: str, line: int) -> list[Statement]:
    """SQL in a string on that line, which goes straight to the server, so no client command counts."""
    return [Statement(step.kind, line) for step in read_sql(text) if isinstance(step, Statement)]


def _client_steps(name: str, rest: str, line: int) -> list[Step]:
    if name in _SHELL_COMMANDS:
        return [Statement("sql:shell", line), ShellText(rest, line)]
    if name in _INCLUDE_COMMANDS:
        return [Statement("sql:include", line), Include(rest.strip("'\"; "))]
    reads = _is_reading_command(name) and "`" not in rest and ";" not in rest.rstrip("; ")
    return [Statement("sql:read" if reads else "sql:client command", line)]


def _empties_own_table(words: list[str], made_here: set[str]) -> bool:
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
    if verb in ("with", "explain", "begin", "if", "select") and (starts := _nested_changes(words)):
        ends = [*starts[1:], len(words)]
        return [_kind_of_change(words[start:end]) for start, end in zip(starts, ends, strict=True)]
    if verb in _READS:
        calls = (word for word, following in pairwise(words) if following == "(")
        return ["read" if "into" not in words and all(map(_is_harmless_call, calls)) else "select acts"]
    if verb in _NEUTRAL or (verb == "pragma" and _is_reading_pragma("".join(words[1:]))):
        return ["read"]
    return [_kind_of_change(words[words.index(verb) :])]


def _nested_changes(words: list[str]) -> list[int]:
    if _CHANGES.isdisjoint(words):
        return []
    return [
        index
        for index, (before, word) in enumerate(pairwise(words), 1)
        if word in _CHANGES
        and before not in ("for", "do", "on", "then", "key", ".", "as")
        and words[index + 1 : index + 2] != ["("]
    ]


def _kind_of_change(words: list[str]) -> str:
    verb, *rest = words
    if verb in ("delete", "update"):
        if _names_one_row(rest):
            return f"{verb} one"
        return verb if _is_narrowed(rest) else f"{verb} all"
    if verb == "alter":
        drops = any(word == "drop" and what not in _DROPPED_WITHOUT_DATA for word, what in pairwise(rest))
        return "alter drop" if drops or "truncate" in rest else verb
    if words[:4] == ["create", "or", "replace", "table"]:  # which is more than adding one
        return "create or replace"
    if verb in ("drop", "create"):
        return f"{verb} {next((word for word in rest if word not in _MODIFIERS), '')}".rstrip()
    return verb


def _names_one_row(words: list[str]) -> bool:
    match words:
        case [*before, "where", "id" | "uuid" | "rowid", "=", value] if "(" not in before:
            return value.isdecimal() or value.startswith("'")
    return False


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
