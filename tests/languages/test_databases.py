import pytest

from tests.languages.reading import found

CASES = [
    ("python", "Base.metadata.drop_all(engine)", ["sql:drop table"]),
    ("python", "engine = create_engine('sqlite://'); Base.metadata.drop_all(engine)", []),
    ("python", "from sqlalchemy import text; link.execute(text('TRUNCATE users'))", ["sql:truncate"]),
    ("python", "redis.Redis().flushall()", ["redis:flushall"]),
    ("python", "db.users.delete_many({})", ["sql:delete all"]),
    ("python", "db.users.delete_many({'name': 'a'})", []),
    ("python", "print('db.drop_all()')", []),
    ("javascript", "await prisma.user.deleteMany()", ["sql:delete all"]),
    ("javascript", "await prisma.user.deleteMany({where: {id: 4}})", []),
    ("javascript", "pool.query(`DROP TABLE users`)", ["sql:drop table"]),
    ("javascript", "console.log('DROP TABLE users')", []),
]


@pytest.mark.parametrize(("language", "code", "kinds"), CASES)
def test_calls_that_empty_a_database(language, code, kinds):
    assert found(language, code) == kinds
