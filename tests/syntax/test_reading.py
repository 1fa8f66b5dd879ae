import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellguard.syntax import grammar, limits, parse
from tests.syntax.trees import programs, read, walk

FRAGMENTS = [
    *" \n;&|()<>{}[]'\"`\\$#!~=*-a\0\udcff\ud800", "$(", "${", "$((", "$'", "<<", "<<-", "\\\n", "if ",
    "then ", "elif ", "else ", "fi ", "for ", " in ", "do ", "done ", "case ", "esac ", "[[ ", " ]]",
    "function ", "time ", "coproc ", "repeat ", "foreach ", " always ", "(e", "\\x", "\\U", "\\c",
]  # fmt: skip


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), st.sampled_from(["bash", "zsh"]))
def test_any_text_has_a_tree(text, dialect):
    assert parse(text, dialect).tree


@pytest.mark.parametrize("text", ["a b ( ) { c; }", ">f a() { c; }", "coproc", "coproc ;", "! \\\n;"])
def test_rules_of_bashlex_that_no_outline_means_are_not_reached(text):
    assert parse(text).tree


def test_bashlex_decides_what_is_grammatical(monkeypatch):
    monkeypatch.setattr(grammar, "parse_outline", lambda tokens, is_late: 1)
    assert parse("a | b").problem == "`|` is out of place (line 1)."


def test_a_lone_command_does_not_wait_for_bashlex_to_load():
    code = "import sys, shellguard.syntax as s; s.parse('a b'); sys.exit('bashlex' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_bashlex_writes_no_file_as_it_loads():
    code = """if True:
        import os, sys
        sys.addaudithook(lambda event, given: event == "open" and given[2] & os.O_ACCMODE and os._exit(1))
        from shellguard.syntax import parse
        sys.exit(parse("a | b").problem)"""
    subprocess.run([sys.executable, "-B", "-c", code], check=True)


def test_threads_do_not_disturb_each_other():
    lines = [
        f"if a; then {'b $(c | d) | ' * number} e; fi" for number in range(100, 130)
    ]  # too long to cache
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(read, lines)) == list(map(read, lines))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("unit", ["a && ", "a | ", "a | a | a && ", "a\n", "a; ", "a & "])
def test_long_chains_are_read(unit):
    assert programs(read(unit * 3000 + "b")) == {"a", "b"}


def test_large_words_and_documents_are_read():
    text = "a line of $text\n" * 60_000
    assert read(f"cat <<'E'\n{text}E").redirects[0].target.parts[0].text == text
    assert read(f"echo '{text}'").words[1].parts[0].text == text


def test_nesting_is_read_up_to_the_limit():
    depth = limits.MAX_NESTING - 1
    assert parse('a "$(' * depth + "b" + ')"' * depth).problem is None


@pytest.mark.parametrize("opener", ["$(", "(", "( ", "{ ", "${x:-", "$((", '"$(', "! ", "a[$(", "<(", "if "])
def test_deeper_nesting_is_a_problem_that_keeps_what_came_before(opener):
    parsed = parse("first; " + opener * 5000 + "a")
    assert parsed.problem == limits.TOO_DEEP
    assert read("first") in walk(parsed.tree)


def test_the_whole_first_lines_of_an_oversize_text_are_read():
    parsed = parse("first\nsecond " + "a" * limits.MAX_CHARACTERS)
    assert (parsed.problem, programs(parsed.tree)) == (limits.TOO_LONG, {"first"})


def test_running_out_of_time_is_a_problem(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    assert parse("a\n" * 100).problem == limits.TOO_SLOW


@pytest.mark.parametrize("rest", ["(" * 100, "if a; then b; " + "elif a; then b; " * 100 + "fi"])
def test_a_limit_keeps_the_commands_of_a_long_outline(rest):
    parsed = parse("first; " * 200 + rest)
    assert parsed.problem == limits.TOO_DEEP
    assert "first" in programs(parsed.tree)


def test_an_oversize_delimiter_is_a_problem():
    assert parse(f"cat <<{'E' * (limits.MAX_DELIMITER + 1)}\n").problem == limits.DELIMITER_TOO_LONG
