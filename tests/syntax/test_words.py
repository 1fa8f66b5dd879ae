import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellguard import marks
from shellguard.syntax.tree import Arithmetic, Assignment, Literal, Parameter, Tilde, Word
from tests.syntax.trees import literal, programs, read, run_shell

PIECES = [
    "a", "é", "=", "%", "\r", "''", '""', "' '", "'\\'", "'\"'", "'$(a)'", "'\\\n'", "\\ ", "\\\\",
    "\\'", "\\$",
    "\\\n", "\\a", '"\\a"', '"\\$"', '"\\""', '"\\\\"', '"\\`"', '"a\\\nb"', "\"'\"", '"$"', '"a$ b"', '"#"',
    "$'\\n\\t\\e'", "$'\\''", "$'\\x41\\101'", "$'\\u00e9'", "$'\\xc3\\xa9'", "$'\\xff'", "$'\\q'", "$'\\\\'",
]  # fmt: skip
BASH_PIECES = ['$"a b"', "$'\\cA'", "$'a\\0b'", "$'\\x{41}'", "$'\\x'", "$'\\777'", "}"]


def parts(word, dialect="bash"):
    return read(f"echo {word}", dialect).words[1].parts


def word(text, quoted=False):
    return Word((Literal(text, quoted),))


@pytest.mark.parametrize(("shell", "pieces"), [("bash", PIECES + BASH_PIECES), ("zsh", PIECES)])
def test_quoting_is_decoded_as_the_shell_decodes_it(shell, pieces, tmp_path):
    @settings(max_examples=25)
    @given(st.lists(st.lists(st.sampled_from(pieces), max_size=5), min_size=5, max_size=20))
    def compare(words):
        line = "printf '%s\\0' " + " ".join("x" + "".join(pieces) for pieces in words)
        decoded = [os.fsencode(literal(word)) for word in read(line, shell).words[2:]]
        assert decoded == run_shell(shell, line, tmp_path).stdout.split(b"\0")[:-1]

    compare()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a'b'\"c\"\\d*", (Literal("a"), Literal("bcd", True), Literal("*"))),
        ('""', (Literal("", True),)),
        ('"$@"', (Parameter("@", True),)),
        ("$10", (Parameter("1"), Literal("0"))),
        ("$HO\\\nME", (Parameter("HOME"),)),
        ("~", (Tilde(),)),
        ("~root/a", (Tilde("root"), Literal("/a"))),
        ("~'a'", (Literal("~"), Literal("a", True))),
        ("a~", (Literal("a~"),)),
        ("of=~/a", (Literal("of="), Tilde(), Literal("/a"))),
        ("--of=~/a", (Literal("--of=~/a"),)),
        ("${10}", (Parameter("10"),)),
        ("${#}", (Parameter("#"),)),
        ("${#a}", (Parameter("a", operator="length"),)),
        ("${!a}", (Parameter("a", operator="indirect"),)),
        ("${!a[@]}", (Parameter("a", operator="other", index=word("@", True)),)),
        ("${a:-b c}", (Parameter("a", False, ":-", (word("b c"),)),)),
        ("${a:-~}", (Parameter("a", False, ":-", (Word((Tilde(),)),)),)),
        ("\"${a:-'b'}\"", (Parameter("a", True, ":-", (word("'b'", True),)),)),
        ('"${a%%.*}"', (Parameter("a", True, "%%", (word(".*"),)),)),
        ("${a//b/c/d}", (Parameter("a", False, "//", (word("b"), word("c/d"))),)),
        ("${a: -1:2}", (Parameter("a", False, ":", (word(" -1", True), word("2", True))),)),
        ("${a@Q}", (Parameter("a", False, "other", (word("@Q"),)),)),
        ("$(((1) + 2))", (Arithmetic(word("(1) + 2", True)),)),
        ("$[1]", (Arithmetic(word("1", True)),)),
        ("a/!(b|c)", (Literal("a/"), Parameter("", False, "except", (word("b|c"),)))),
        ("a!(b|c)", (Literal("a"), Parameter("", False, "other", (word("b|c"),)))),
        (f"a\0\udcff\r{marks.STAR}", (Literal(f"a\0\udcff\r{marks.STAR}"),)),
        (f"$'\\ufdd0{marks.UNKNOWN}'", (Literal(f"\ufffd{marks.UNKNOWN}", True),)),
    ],
)
def test_parts(text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("${a:h}", (Parameter("a", operator=":h"),)),
        ("$a:t", (Parameter("a", operator=":t"),)),
        ("${a:h:t}", (Parameter("a", False, "other", (word(":h:t"),)),)),
        ("${(f)a}", (Parameter("a", operator="other"),)),
        ("${=a}", (Parameter("a", operator="other"),)),
        ("$+a[b]", (Parameter("a", operator="other", index=word("b", True)),)),
        ("${a:-{b}}", (Parameter("a", False, ":-", (word("{b}"),)),)),
        ("$#a", (Parameter("a", operator="length"),)),
        ("**/*(.om[1,3]N)", (Literal("**/*"),)),
        ("a<1-10>", (Literal("a[0-9]*"),)),
        ("*.(c|h)", (Literal("*."), Parameter("", False, "other", (word("c|h"),)))),
    ],
)
def test_zsh_parts(text, expected):
    assert parts(text, "zsh") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=", Assignment("a", Word(()))),
        ("a+=~:~/b", Assignment("a", Word((Tilde(), Literal(":"), Tilde(), Literal("/b"))), append=True)),
        ("a[1 + 2]=b", Assignment("a", word("b"), index=word("1 + 2", True))),
        ("a=(b # c\n 'd')", Assignment("a", (word("b"), word("d", True)))),
    ],
)
def test_assignments(text, expected):
    assert read(f"{text} run").assignments == (expected,)


def test_only_a_declaration_takes_assignments_as_arguments():
    assert read("export a=b c").words[1:] == (Assignment("a", word("b")), word("c"))
    assert read("make a=b").words[1:] == (word("a=b"),)


@pytest.mark.parametrize(
    "text", ["'$(a)'", '"\\$(a)"', "\\`a\\`", "$'$(a)'", "${x:-'$(a)'}", '"<(a)"', "b #$(a)"]
)
def test_quoted_substitutions_are_text(text):
    assert programs(read(f"echo {text}")) == {"echo"}
