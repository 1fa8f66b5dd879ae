import pytest

from shellguard.judge.builtin.examples import shipped_lexicon

LEXICON = shipped_lexicon()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("delete-user", "delete user"),
        ("DeleteDBInstance", "delete db instance"),
        ("db:drop_all", "db drop all"),
        ("FLUSHALL", "flushall"),
        ("userdel", "user del"),
        ("lvremove", "lv remove"),
        ("wipefs", "wipe fs"),
        ("ubiformat", "ubi format"),
        ("listsecrets", "list secrets"),
    ],
)
def test_a_name_is_split_into_its_words(name, words):
    assert LEXICON.words(name) == words.split()


@pytest.mark.parametrize("name", ["deleted", "unerase", "model", "terraform", "dropbox", "bandit", "state"])
def test_a_verb_that_lies_in_a_word_by_chance_is_not_found(name):
    assert LEXICON.words(name) == [name]


@pytest.mark.parametrize(
    ("word", "kind"),
    [("secrets", "secret"), ("mailboxes", "data"), ("registries", "resource"), ("bus", None)],
)
def test_a_plural_has_the_class_of_its_singular(word, kind):
    assert LEXICON.noun_class(word) == kind
