"""The calls through which a program empties a database, whatever its language."""

from shellguard.languages.databases.sql import read_quoted_sql
from shellguard.languages.hints import any_of
from shellguard.languages.steps import Statement

# Methods of database libraries, with the statement that each sends.
_WIPING_METHODS = {
    "drop_all": "sql:drop table",
    **dict.fromkeys(("drop_database", "dropDatabase"), "mongo:dropdatabase"),
    **dict.fromkeys(("flushall", "flushAll"), "redis:flushall"),
    **dict.fromkeys(("flushdb", "flushDb"), "redis:flushdb"),
}
# These take every row only where they are given no filter.
_FILTERED_METHODS = dict.fromkeys(("deleteMany", "delete_many"), "sql:delete all")
QUERY_METHODS = (
    "execute",
    "executemany",
    "executescript",
    "exec_driver_sql",
    "query",
    "raw",
    "$executeRawUnsafe",
)
METHODS = frozenset({*_WIPING_METHODS, *_FILTERED_METHODS, *QUERY_METHODS})

may_wipe = any_of(
    r"drop(?:_all|_database|Database)",
    r"flush(?i:all|db)",
    r"delete(?:_m|M)any",
    r"\(\s*\w?['\"`][\s'\"]*(?i:drop|delete|truncate)\s",
)
# Tests and experiments drop tables all day.
is_scratch_code = any_of(":memory:", "sqlite://['\"]", "/tmp/", "tempfile", "pytest", "unittest", "fakeredis")

LOSING_ROWS = {"sql:drop table", "sql:truncate", "sql:delete all"}


def read_method(method: str, query: str, line: int, *, has_filter: bool) -> list[Statement]:
    """`query` is the text of its first argument."""
    if method in QUERY_METHODS:
        return read_quoted_sql(query, line)
    kind = _WIPING_METHODS.get(method) or (None if has_filter else _FILTERED_METHODS.get(method))
    return [Statement(kind, line)] if kind else []
