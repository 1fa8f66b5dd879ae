from hypothesis import given
from hypothesis import strategies as st

from shellguard.display import visible


def test_ordinary_text_is_kept_and_the_rest_spelled_out():
    assert visible("café 日本 \\n") == "café 日本 \\n"
    assert visible("a\x1b[0m\r\n\x9b\u200b\udcff") == r"a\e[0m\r\n\x9b\u200b\xff"


@given(st.text(st.characters()))
def test_the_result_is_always_printable(text):
    assert visible(text).isprintable()
