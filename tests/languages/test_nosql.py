import pytest

from tests.languages.reading import found


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        (["FlushAll", "ASYNC"], "flushall"),
        (["GET", "a\nflushall"], "read"),
        (["CLIENT", "LIST"], "read"),
        (["CONFIG", "SET", "dir", "/"], "config set"),
        (["EVAL", "return redis.call('FLUSHDB')", "0"], "flushdb"),
    ],
)
def test_a_redis_command_is_named(words, kind):
    assert found("redis", *words) == [f"redis:{kind}"]


def test_redis_takes_one_command_a_line():
    assert found("redis", "select 2\n\nflushdb\n") == ["redis:read", "redis:flushdb"]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("db.users.find({name: 'drop()'}).limit(2)", "read"),
        ("show dbs", "read"),
        ("db.getSiblingDB('a').dropDatabase()", "dropdatabase"),
        ("db.runCommand({dropDatabase: 1})", "runcommand dropdatabase"),
        ("db.users.deleteMany({ })", "deletemany all"),
        ("db.users.deleteMany({age: 3})", "deletemany"),
        ("db.users.aggregate([{$out: 'other'}])", "$out"),
        ("db.users.aggregate([{'$merge' : 'other'}])", "$merge"),
        ("db.users.find({'rain drop': 1}) // drop: all", "read"),
        ("db.users[name]()", "unread"),
    ],
)
def test_mongo_calls_are_named(code, kind):
    assert " ".join(found("mongo", code)).replace("mongo:", "") == kind
