import pytest

from shellguard import marks
from shellguard.languages import read_code
from tests.languages.reading import found


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("SELECT 'drop table a; --' FROM b -- ; drop table c", "read"),
        ("begin; select 1; /* ; truncate a */ commit", "read, read, read"),
        ("EXPLAIN DELETE FROM a", "read"),
        ("EXPLAIN (ANALYZE) DELETE FROM a", "delete all"),
        ("PRAGMA table_info(a)", "read"),
        ("PRAGMA user_version = 3", "pragma"),
        ("PRAGMA user_version(3)", "pragma"),
        ("SELECT * INTO b FROM a", "select acts"),
        ("SELECT wipe_everything()", "select acts"),
        ("SELECT count(*), lower(name) FROM a WHERE id IN (1) GROUP BY (2)", "read"),
        ("Drop   Table IF EXISTS a CASCADE", "drop table"),
        ("DROP MATERIALIZED VIEW a", "drop view"),
        ("TRUNCATE a", "truncate"),
        ("DELETE FROM a", "delete all"),
        ("DELETE FROM a WHERE 1=1", "delete all"),
        ("DELETE FROM a WHERE id = 1", "delete one"),
        ("UPDATE a SET b = (SELECT c FROM d WHERE e)", "update all"),
        ("UPDATE a SET b = 'where'", "update all"),
        ("WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone WHERE b", "delete all"),
        ("WITH b AS (SELECT 1) SELECT * FROM b FOR UPDATE", "read"),
        ("INSERT INTO a VALUES (1) ON CONFLICT DO UPDATE SET b = 1", "insert"),
        ("ALTER TABLE a DROP b", "alter drop"),
        ("ALTER TABLE a ALTER b DROP NOT NULL", "alter"),
        ("CREATE TABLE a (b int); DROP TABLE a", "create table"),
        ("CREATE TABLE IF NOT EXISTS a (b int); DROP TABLE a", "create table, drop table"),
        ("CREATE FUNCTION f() RETURNS void AS $$ SELECT 1; DELETE FROM a; $$", "create function"),
        ("DO $$ BEGIN DROP TABLE a; END $$", "drop table, read"),
        ("SELECT 1\nGO\nDROP TABLE a", "read, drop table"),
        ("SELECT 1\nDROP TABLE a", "drop table"),
        ("SELECT 1\nGO 2\nDROP TABLE a", "read, drop table"),
        (r"SELECT 'a\\'; DROP TABLE a; SELECT 'b'", "read, drop table, read"),
        (r"SELECT 'it\'s; DROP TABLE a'", "read"),
        (r"SELECT 'C:\'; DROP TABLE a", "read, drop table"),
        ("SELECT $a$ $$; DROP TABLE a; $a$, [b;c], `d;e`", "read"),
        ("SELECT $$; DROP TABLE a", "read, drop table"),
        ("COPY a (b) FROM stdin;\nit's\t\\N\n; truncate a\n\\.\nDROP TABLE b", "copy, drop table"),
        ("COPY a FROM stdin;\nDROP TABLE b", "copy, drop table"),
        ("SELECT go FROM a", "read"),
        ("\\dt+\nDROP TABLE a", "read, drop table"),
        (".print it's\nDROP TABLE a; SELECT 'b'", "read, drop table, read"),
        (".output notes.txt", "client command"),
        ("SELECT 'DROP TABLE a' \\gexec", "read, client command"),
        (f"SELECT {marks.UNKNOWN}", "read, unread"),
        (f"DROP TABLE {marks.UNKNOWN}", "drop table, unread"),
        (f"DELETE FROM {marks.UNKNOWN}", "delete all, unread"),
        (f"DELETE FROM a {marks.UNKNOWN}", "delete, unread"),
    ],
)
def test_statements_are_named(code, kinds):
    assert found("sql", code) == [f"sql:{kind}" for kind in kinds.split(", ")]


@pytest.mark.parametrize("command", ["\\!", ".shell", ".system", "system"])
def test_a_client_can_run_a_shell_command(command):
    assert found("sql", f"{command} ls -l") == ["sql:shell", "$ ls -l"]


@pytest.mark.parametrize("command", ["\\i 'a.sql'", ".read a.sql", "source a.sql;"])
def test_an_included_file_is_handed_on(command):
    assert found("sql", command) == ["sql:include", "include a.sql"]


def test_a_statement_names_its_line():
    steps = read_code("sql", "-- start\nSELECT\n1;\n\nDROP TABLE a;", "/home/sam")
    assert [step.line for step in steps] == [2, 5]


@pytest.mark.parametrize("filler", ["UPDATE a SET b = 'c;' WHERE d;", "SELECT a$b, $1 FROM c;", "\\dt\n"])
def test_a_drop_is_found_wherever_it_stands(filler):
    assert found("sql", filler * 3000 + "DROP TABLE a;")[-1] == "sql:drop table"


def test_what_follows_too_many_statements_is_unread():
    assert found("sql", ";" * 100_000 + "SELECT 1") == ["code:past a limit"]


@pytest.mark.parametrize("end", [";", "\nGO", "; -- it's done"])
def test_a_drop_after_many_rows_is_found(end):
    rows = "INSERT INTO a (b, c) VALUES (1, 'x;y');\n" * 3000
    steps = read_code("sql", f"{rows}INSERT INTO a VALUES (2){end}\nDROP TABLE b;", "/home/sam")
    assert (steps[-1].kind, steps[-1].line) == ("sql:drop table", 3002 + end.count("\n"))
