import json

from hypothesis import given, settings
from hypothesis import strategies as st

from shellguard.integrations import json_text
from shellguard.languages.agent_settings import without_comments

GAPS = st.sampled_from(["", " ", "\n  ", "\r\n", ' /* a, ] " */ ', ' // b, }"\n'])
VALUES = st.sampled_from(["1", '"// \\" ,]"', "[]", '{"a": [1, 2]}'])
ITEMS = st.lists(st.tuples(GAPS, VALUES, GAPS).map("".join), max_size=3)


def read(text):
    return json.loads(without_comments(text))["list"]


def comments(text):
    return text.count("/* a"), text.count("// b")


@settings(max_examples=300)
@given(ITEMS, GAPS, st.integers(0, 3))
def test_edits_keep_all_else(items, gap, index):
    text = f'{{"list": [{",".join(items)}{gap}]}}'
    added = json_text.add(text, ("list",), None, {"new": [1]})
    expected = [*read(text), {"new": [1]}]
    assert (read(added), comments(added)) == (expected, comments(text))
    index %= len(expected)
    del expected[index]
    removed = json_text.remove(added, ("list", index))
    assert (read(removed), comments(removed)) == (expected, comments(text))
