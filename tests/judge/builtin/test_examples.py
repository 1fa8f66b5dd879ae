import tomllib
from collections import Counter

import pytest

from shellguard.judge.builtin.examples import DATA, Example, read_examples, shipped_examples


def repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def test_a_file_is_read_however_it_was_saved(tmp_path):
    path = tmp_path / "rows.txt"
    path.write_bytes(b"\xef\xbb\xbf# Comment\r\n\r\n! foo purge 'a b'\r\n. foo\r\n")
    assert list(read_examples(path)) == [Example(("foo", "purge", "a b"), True), Example(("foo",), False)]


@pytest.mark.parametrize("line", ["foo purge", "!", "! foo 'open"])
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "rows.txt"
    path.write_text(f". foo\n{line}\n")
    with pytest.raises(ValueError, match=r"rows\.txt:2"):
        list(read_examples(path))


def test_no_shipped_command_has_both_labels():
    assert repeated(example.command for example in shipped_examples()) == []


@pytest.mark.parametrize("table", ["verbs", "nouns", "modifiers"])
def test_a_word_has_one_class_in_a_table(table):
    classes = tomllib.loads((DATA / "lexicon.toml").read_text())[table]
    assert repeated(" ".join(classes.values()).split()) == []
