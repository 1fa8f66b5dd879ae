"""The calls through which a program empties a database, whatever its language."""

from shellguard.languages.databases.sql import read_quoted_sql
from shellguard.languages.steps import Statement
from shellguard.languages.tables import any_of, by_name

# Methods of database libraries, under the statement that each sends.
METHODS = by_name(
    {
        "sql:drop table": "drop_all",
        "mongo:dropdatabase": "drop_database dropDatabase",
        "redis:flushall": "flushall flushAll",
        "redis:flushdb": "flushdb flushDb",
        "sql:delete all": "deleteMany delete_many",  # unless it is given a filter
        "query": "execute executemany executescript exec_driver_sql query raw $executeRawUnsafe",
    }
)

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
    kind = METHODS[method]
    if kind == "query":
        return read_quoted_sql(query, line)
    return [] if kind == "sql:delete all" and has_filter else [Statement(kind, line)]
