import re
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellguard import locations
from shellguard.daemon.transport import wire
from shellguard.daemon.transport.message import MAX_REQUEST_BYTES, MalformedRequest, read_message
from shellguard.daemon.transport.wire import Reply, Verb
from shellguard.request import TRAVELLING_VARIABLES

HEAD = [("kind", "sandbox"), ("pid", "7")]
KEYS = ["kind", "pid", "line", "history", "env", "aliases", "functions", "variable", "function", "value"]
shell_bytes = st.binary().map(lambda data: data.replace(b"\0", b""))


def read(*fields):
    return read_message(wire.write_request("1.1", [*HEAD, *fields]))


@given(shell_bytes)
def test_any_bytes_make_a_line(data):
    assert wire.to_bytes(read(("line", wire.to_text(data))).lines[0]) == data


@given(st.lists(st.tuples(st.sampled_from(KEYS), st.text("ab=$'\"\\ \n1"))))
def test_any_fields_are_read_or_called_malformed(fields):
    with suppress(MalformedRequest):
        assert read(*fields).lines


def test_a_request_that_is_cut_short_is_malformed():
    request = wire.write_request("1.1", [*HEAD, ("line", "true; touch BLOCKED")])
    for length in range(len(request)):
        with pytest.raises(MalformedRequest):
            read_message(request[:length])


def test_a_request_over_the_limit_says_so():
    assert read(("line", "x" * MAX_REQUEST_BYTES)).too_large


@pytest.mark.parametrize(
    ("line", "history", "lines"),
    [
        ("ls\n", "   12  ls\n", ("ls\n",)),
        ("", "   12* ls\n", ("ls",)),
        ("a\nb\n", "12345  a; b\n", ("a\nb\n", "a; b")),
    ],
)
def test_history_adds_a_line_only_where_it_differs(line, history, lines):
    assert read(("line", line), ("history", history)).lines == lines


def test_live_values():
    live = read(
        *[("variable", "unset"), ("variable", "one"), ("value", "a=b")],
        *[("variable", "list"), ("value", ""), ("value", "c")],
        *[("function", "gone"), ("value", ""), ("exported", ""), ("value", "A\nB\n")],
        ("functions", "declare -f one\ndeclare -fx two\nthree\n"),
    ).live
    assert live.variables == {"unset": None, "one": "a=b", "list": ("", "c")}
    assert (live.functions, live.exported_names) == ({"gone": None}, ("A", "B"))
    assert live.function_names == {"one", "two", "three"}


@pytest.mark.parametrize("shell", [["bash", "--norc"], ["zsh", "-f"]])
def test_aliases_are_read_as_each_shell_lists_them(shell):
    aliases = {
        "a": "echo 'it'\"s\" \\n",
        "-": "cd -",
        "..": "x=y",
        "b": "one\n\t'two' \\",
        "c": "",
        "d": "ls",
    }
    definitions = [f"{name}={value}" for name, value in aliases.items()]
    command = [*shell, "-c", 'unalias -a; alias -- "$@"; alias', "_", *definitions]
    listing = subprocess.run(command, env={}, capture_output=True, text=True, check=True).stdout
    assert read(("aliases", listing)).live.aliases == aliases


@given(st.text("a\\n\n %"))
def test_a_reply_is_one_line_that_reads_back(text):
    line, end, rest = wire.write_reply(b"1.1", Reply(Verb.REFUSE, text)).partition(b"\n")
    assert (end, rest) == (b"\n", b"")
    assert wire.read_reply(b"1.1", line) == Reply(Verb.REFUSE, text)
    assert wire.read_reply(b"1.", line).verb is Verb.DOWN


def test_the_hooks_send_every_travelling_variable():
    sent = re.findall(r"env=(\w+)=\$\{\1-\}", (locations.HOOKS / "request.sh").read_text())
    assert sorted(sent) == sorted(TRAVELLING_VARIABLES)
