import shlex

import pytest

from shellguard.judge.builtin.action import find_verbs, main_verb
from shellguard.judge.builtin.examples import shipped_lexicon
from shellguard.judge.builtin.outline import outline

LEXICON = shipped_lexicon()


@pytest.mark.parametrize(
    ("line", "verb"),
    [
        ("foo volumes purge --force", "purge"),
        ("foo --region eu delete web", "delete"),
        ("foo backup delete nightly", "delete"),
        ("foo run db:drop", "drop"),
        ("foo ecto.drop", "drop"),
        ("foo stop --remove-data", "remove"),
        ("foo -delete", "delete"),
        ("foo /erase", "erase"),
        ("foo -c 'DROP TABLE shop.users'", "drop"),
        ("foowipe disk", "wipe"),
        ("python3 tools/purge_users.py", "purge"),
        ("foo purge list", "purge"),
        ("foo list --deleted", "list"),
        ("foo help delete", "help"),
        ("Get-Help Remove-Item", "help"),
        ("foo test delete_user", "test"),
        ("foo snapshot create pre_delete", "create"),
        ("foo build --format json", "build"),
        ("foo build --no-delete", "build"),
        ("foo build --delete=false", "build"),
        ("foo --erase=0", "erase"),
        ("foo delete.txt", ""),
    ],
)
def test_the_main_verb_is_the_one_that_acts(line, verb):
    parts = outline(tuple(shlex.split(line)), LEXICON)
    assert main_verb(list(find_verbs(parts, LEXICON))).word == verb
