import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from shellguard.audit import database
from shellguard.audit.database import Database
from shellguard.audit.recorder import Log
from shellguard.audit.records import MAX_TEXT_CHARACTERS, Record
from shellguard.cli import main
from tests.conftest import git

HISTORY = [
    ("ask", "git.clean"),
    ("yes", "git.clean"),
    ("ask", "git.clean"),
    ("no", "git.clean"),
    ("block", "disk.wipe"),
    ("ask", None),
]


def record(event, line, rule, cwd="/app", **fields):
    return Record(
        datetime.now(UTC).isoformat(timespec="milliseconds"), event, line, cwd, "terminal", rule, "", **fields
    )


def write(history=HISTORY, line="tool run", **fields):
    with closing(Log()) as log:
        for event, rule in history:
            log.add(record(event, line, rule, **fields), os.environ)


def run(*arguments, input=None):
    return CliRunner().invoke(main, ["log", *arguments], input=input)


def rows(*arguments):
    return [json.loads(row) for row in run(*arguments, "--json").stdout.splitlines()]


def tamper(script):
    with closing(sqlite3.connect(Database(os.environ).path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("", [1, 2, 3, 4, 5, 6]),
        ("--verdict BLOCK --verdict yes", [2, 5]),
        ("--rule git.* --verdict ask", [1, 3]),
        ("--since 1h -n 2", [5, 6]),
        ("--until 1h", []),
        ("--since 2001-01-01 --until 2002-01-01T10:00", []),
    ],
)
def test_filters(options, numbers):
    write()
    assert [row["number"] for row in rows(*options.split())] == numbers


def test_an_unreadable_time_is_a_usage_error():
    result = run("--since", "teatime")
    assert (result.exit_code, "'teatime' is not an age" in result.output) == (2, True)


def test_an_empty_log_can_be_read_and_verified():
    assert [run(*command).exit_code for command in ([], ["stats"], ["verify"], ["export"])] == [0] * 4


def test_the_files_are_private_and_hold_no_secret():
    write(line="TOKEN=hunter2 deploy")
    assert rows()[0]["line"] == "TOKEN=<redacted> deploy"
    for path in Database(os.environ).path.parent.iterdir():
        assert (path.stat().st_mode & 0o777, b"hunter2" in path.read_bytes()) == (0o600, False)


def test_odd_and_long_lines_are_stored_and_shown_as_text():
    write(line="echo \x1b[2J \udcff \0" + "x" * 100_000)
    assert len(rows()[0]["line"]) == MAX_TEXT_CHARACTERS
    assert "echo \\e[2J" in run().output
    assert run("verify").exit_code == 0


def test_stats_rank_the_rules_and_offer_an_exception_for_asks():
    write(HISTORY[:1], exceptions='[{"project": "/app", "rule": "git.clean", "command": "git clean"}]')
    write(HISTORY[1:])
    quiet = "shellguard allow 1  # `git clean` in /app"
    assert rows("stats") == [
        {"rule": "git.clean", "asks": 2, "blocks": 0, "yes": 1, "no": 1, "quiet": quiet},
        {"rule": "disk.wipe", "asks": 0, "blocks": 1, "yes": 0, "no": 0, "quiet": None},
        {"rule": None, "asks": 1, "blocks": 0, "yes": 0, "no": 0, "quiet": None},
    ]
    assert quiet in run("stats").output


def test_filters_by_session_and_project(project, home):
    git(project, "worktree", "add", "-q", "../linked")
    write(HISTORY[:1], session="night-1", project=str(project))
    write(HISTORY[:1], session="day-2", project=str(home / "linked"))
    write(HISTORY[:1], cwd=str(project / "src"))
    write(HISTORY[:1])
    filters = [("--session", "night"), ("--session", "last"), ("--project", str(project / "src"))]
    assert [[row["number"] for row in rows(*one)] for one in filters] == [[1], [2], [1, 2, 3]]


def test_a_log_of_format_1_opens_whole_and_verifies_before_and_after_it_grows():
    old, path = Path(__file__).with_name("format1"), Database(os.environ).path
    path.parent.mkdir(parents=True)
    tamper((old / "log.sql").read_text())
    shutil.copy(old / "throwaway-signing-key.txt", path.with_name("log.key"))
    assert "Entries: 2" in run("verify").stdout
    assert "Entries: 2" in run("verify", str(old / "receipts.jsonl")).stdout
    write(HISTORY[:1], session="new")
    assert [row["line"] for row in rows()] == ["git clean -fd", 'echo "é"', "tool run"]
    assert "Entries: 3" in run("verify", "-", input=run("export").stdout).stdout
    tamper("UPDATE entries SET session = 'other'")
    assert "entry 1 was changed" in run("verify").output


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("UPDATE entries SET line = 'ls' WHERE number = 3", "entry 3 was changed"),
        ("UPDATE entries SET line = x'00' WHERE number = 3", "a row was changed"),
        ("UPDATE entries SET signature = '00' WHERE number = 6", "entry 6 was changed"),
        ("DELETE FROM entries WHERE number = 3", "entry 3 was removed"),
        ("DELETE FROM entries WHERE number = 1", "entry 1 was removed"),
        (
            "UPDATE entries SET number = -number WHERE number IN (2, 3);"
            "UPDATE entries SET number = 5 + number WHERE number < 0",
            "entry 2 was changed or moved",
        ),
        (
            "INSERT INTO checkpoint SELECT number, hash, signature FROM entries WHERE number = 2;"
            "DELETE FROM entries WHERE number <= 2",
            "the checkpoint was changed",
        ),
    ],
    ids=["edited", "retyped", "unsigned", "removed", "first-removed", "swapped", "forged-checkpoint"],
)
def test_verify_finds_tampering(script, finding):
    write()
    assert run("verify").exit_code == 0
    tamper(script)
    result = run("verify")
    assert (result.exit_code, finding in result.output) == (1, True)


def test_pruning_bounds_the_log_and_leaves_a_checkpoint_that_verifies(monkeypatch):
    monkeypatch.setattr(database, "MAX_ENTRIES", 10)
    for _ in range(5):
        write()
    numbers = [row["number"] for row in rows()]
    assert (len(numbers) <= 10, numbers[-1]) == (True, 30)
    assert run("verify").exit_code == run("verify", "-", input=run("export").stdout).exit_code == 0
    tamper("DELETE FROM checkpoint")
    assert run("verify").exit_code == 1


def test_receipts_verify_with_the_public_key_alone():
    write()
    receipts, key = run("export").stdout, run("key").stdout.strip()
    shutil.rmtree(Database(os.environ).path.parent)
    from_windows = "\ufeff" + receipts.replace("\n", "\r\n\r\n")
    assert "Entries: 6" in run("verify", "-", "--key", key, input=from_windows).stdout
    assert run("verify", "-", "--key", key, input=receipts.replace("disk", "dusk")).exit_code == 1
    assert run("verify", "-", "--key", key, input="").exit_code == 1
    assert run("verify", "-", "--key", run("key").stdout.strip(), input=receipts).exit_code == 1
    assert run("verify", "-", "--key", "nonsense", input=receipts).exit_code == 2


def test_each_caller_has_its_own_log_and_a_broken_one_spoils_no_other(tmp_path):
    places = [{"XDG_STATE_HOME": str(tmp_path / f"state{number}")} for number in range(12)]
    (tmp_path / "state0").write_text("not a folder")
    with closing(Log()) as log:
        for number, place in enumerate(places):
            log.add(record("ask", f"tool {number}", None), place)
    logged = [[entry.line for entry in Database(place).read()[1]] for place in places]
    assert logged == [[], *([f"tool {number}"] for number in range(1, 12))]


def test_several_writers_make_one_chain():
    logs = [Log() for _ in range(4)]
    for log in logs * 10:
        log.add(record("ask", "tool", None), os.environ)
    for log in logs:
        log.close()
    assert "Entries: 40" in run("verify").stdout


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_text("no database" * 20), "not a database"),
        (lambda path: tamper("PRAGMA user_version = 3"), "needs a later release"),
    ],
    ids=["corrupt", "later-format"],
)
def test_an_unusable_file_is_left_alone_and_named(damage, cause):
    write()
    path = Database(os.environ).path
    damage(path)
    damaged = path.read_bytes()
    write()
    result = run()
    assert (path.read_bytes(), result.exit_code, cause in result.output) == (damaged, 2, True)


def test_a_receipt_verifies_by_the_documented_recipe():
    write([("ask", None)], line='echo "é"\n')
    header, entry = map(json.loads, run("export").stdout.splitlines())
    text = f'[1,"{"0" * 64}","{entry["time"]}","ask","echo \\"é\\"\\n","/app","terminal",null,""]'
    assert entry["hash"] == hashlib.sha256(text.encode()).hexdigest()
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(header["public_key"]))
    key.verify(bytes.fromhex(entry["signature"]), f"shellguard log 1 entry 1 {entry['hash']}".encode())
