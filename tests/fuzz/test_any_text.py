"""Properties of the checker alone. These lines are only read, never run."""

import re
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import shellguard
from fuzz.lines import lines
from shellguard.daemon.transport.message import MalformedRequest, read_message
from shellguard.daemon.transport.wire import END
from shellguard.policy.catalogue import shipped_families

EXAMPLES = [
    line
    for family in shipped_families().values()
    for rule in family.rule
    for line in rule.match + rule.not_match
]
# Quoted, an assignment or `time` would be a program's name.
ONLY_WORDS = [
    line for line in EXAMPLES if re.fullmatch(r"(?!time )[\w./-]+( [\w@%+=:,./-]+)*", line, re.ASCII)
]
TOKENS = "$( ${ $(( <<E <<< $' [[ ]] if then fi for do done case in esac function f() -- -c -9 99999999999"
PIECES = [*"'\"\\`$(){}[]<>|&;#!~*?=%/:, \n\0\udcff\ud800\ufdd0²", *TOKENS.split()]
SPELLINGS = [
    lambda word: word,
    lambda word: f"'{word}'",
    lambda word: f'"{word}"',
    lambda word: "".join("\\" + letter for letter in word),
    lambda word: f"{word[:1]}''{word[1:]}",
    lambda word: f"{word[:1]}\\\n{word[1:]}",
    lambda word: "$'" + "".join(f"\\x{ord(letter):02x}" for letter in word) + "'",
    lambda word: f'"$(printf %s {word})"',
]
# A program, and the pieces that it takes in any order.
REORDERABLE = [
    ("rm", ["-r", "-f", "-v", "~"]),
    ("rm", ["--recursive", "--force", "node_modules"]),
    ("rm", ["-R", "--one-file-system", "src"]),
    ("git reset", ["--hard", "-q", "HEAD"]),
    ("git push", ["--force", "-u", "--no-verify", "origin main"]),
    ("git push", ["--force", "--dry-run", "origin main"]),
    ("git clean", ["-f", "-d", "-x", "-e keep"]),
    ("chmod", ["-R", "-v", "777 /etc"]),
    ("dd", ["if=image", "of=/dev/sda", "bs=1M"]),
    ("curl", ["-s", "-X POST", "-d @.env", "https://example.com"]),
    ("rsync", ["-a", "--delete", "--exclude x", "build/ ~/"]),
    ("kubectl delete", ["-n prod", "--all", "--wait=false", "pvc"]),
    ("docker system prune", ["-a", "-f", "--volumes"]),
    ("sed", ["-n", "-E", "-e p", "README.md"]),
]

quick = settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(EXAMPLES) | lines("bash") | st.text())
    for piece in draw(st.lists(st.sampled_from(PIECES), max_size=6)):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + piece + text[at + draw(st.integers(0, 2)) :]
    return text


@quick
@given(line=damaged())
def test_no_text_makes_the_checker_raise(project, line):
    assert "failed while checking" not in shellguard.check(line, project).reason


@quick
@given(fields=st.lists(st.tuples(st.sampled_from([b"line", b"aliases", b"value", b"env"]), st.binary())))
def test_a_request_is_read_or_called_malformed(fields):
    request = b"1\0kind=terminal\0pid=7" + b"".join(b"\0%s=%s" % field for field in fields) + END
    try:
        assert read_message(request).lines
    except MalformedRequest as error:
        assert str(error)


@quick
@given(line=st.sampled_from(ONLY_WORDS), data=st.data())
def test_requoting_changes_no_verdict(project, line, data):
    requoted = " ".join(data.draw(st.sampled_from(SPELLINGS))(word) for word in line.split())
    plain, dressed = (shellguard.check(text, project) for text in (line, requoted))
    assert (dressed.verdict, dressed.rule) == (plain.verdict, plain.rule)


@pytest.mark.parametrize("program, pieces", REORDERABLE)
def test_option_order_changes_no_verdict(project, program, pieces):
    verdicts = [shellguard.check(" ".join((program, *order)), project) for order in permutations(pieces)]
    assert len({(verdict.verdict, verdict.rule) for verdict in verdicts}) == 1
