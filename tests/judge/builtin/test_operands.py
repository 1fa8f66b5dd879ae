import pytest

from shellguard.judge.builtin.operands import operand_kind

KINDS = {
    "device": ["/dev/sda1", "disk2s1", "D:"],
    "port": ["/dev/ttyUSB0"],
    "stream": ["/dev/null", "-"],
    "secret": [
        "~/.ssh/id_ed25519",
        "server.KEY",
        ".env",
        "/etc/shadow",
        "secrets.yaml",
        "~/.aws/credentials",
    ],
    "public": ["~/.ssh/id_ed25519.pub", ".env.example", "fullchain.pem"],
    "code": ["src/secrets.py", "tests/test_a.py::test_b"],
    "root": ["/", "~", "/etc/"],
    "temp": ["/tmp/work"],
    "bucket": ["s3://assets"],
    "number": ["12", "50%", "10G"],
    "file": ["notes.txt", "a" * 10_000 + ".txt"],
    "name": ["production", ""],
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_operand_is_known_by_its_spelling(kind):
    assert {operand_kind(operand) for operand in KINDS[kind]} == {kind}
