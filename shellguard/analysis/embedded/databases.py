"""The calls through which a program empties a database, whatever its language."""

import re

from shellguard.analysis.embedded.sql import read_quoted_sql
from shellguard.analysis.steps import Statement, Step

# Methods of database libraries, with the statement that each sends.
WIPING_METHODS = {
    "drop_all": "sql:drop table",
    **dict.fromkeys(("drop_database", "dropDatabase"), "mongo:dropdatabase"),
    **dict.fromkeys(("flushall", "flushAll"), "redis:flushall"),
    **dict.fromkeys(("flushdb", "flushDb"), "redis:flushdb"),
}
# These take every row only where they are given no filter.
FILTERED_METHODS = dict.fromkeys(("deleteMany", "delete_many"), "sql:delete all")
QUERY_METHODS = ("execute", "executescript", "exec_driver_sql", "query", "raw", "$executeRawUnsafe")
METHODS = frozenset({*WIPING_METHODS, *FILTERED_METHODS, *QUERY_METHODS})

# Each starts with a literal, which `re` finds quickly.
HINTS = (
    r"drop(?:_all|_database|Database)",
    r"flush(?i:all|db)",
    r"delete(?:_m|M)any",
    r"\(\s*\w?['\"`][\s'\"]*(?i:drop|delete|truncate)\s",
)

# Tests and experiments drop tables all day.
is_scratch_code = re.compile(r":memory:|sqlite://['\"]|/tmp/|tempfile|pytest|unittest|fakeredis").search

_LOSING = ("sql:drop table", "sql:truncate", "sql:delete all")


def loses_rows(steps: list[Step]) -> bool:
    return any(isinstance(step, Statement) and step.kind in _LOSING for step in steps)


def read_method(method: str, query: str, line: int, *, has_filter: bool) -> list[Step]:
    """`query` is the text of its first argument."""
    if method in QUERY_METHODS:
        return read_quoted_sql(query, line)
    kind = WIPING_METHODS.get(method) or (None if has_filter else FILTERED_METHODS.get(method))
    return [Statement(kind, line)] if kind else []
