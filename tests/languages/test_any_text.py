import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellguard import marks
from shellguard.languages import read_code
from shellguard.languages.steps import Step

LANGUAGES = ["python", "javascript", "perl", "ruby", "php", "sql", "redis", "mongo", "awk", "sed"]
PIECES = [
    *"()[]{}'\"`/\\|>,;.=+$#% \n\0\ud800",
    *("system", "shutil.rmtree", "eval", "exec", "print", "delete from", "with", "s/", "ENV", "a", "1"),
    marks.UNKNOWN,
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_broken_code_is_read_without_an_error(code):
    for language in LANGUAGES:
        assert all(isinstance(step, Step) for step in read_code(language, code, "/home/sam"))


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_value_that_keeps_doubling_becomes_unknown(language):
    code = "a = 'a'\n" + "a = a + a\n" * 100 + "os.unlink(a)"
    assert read_code(language, code, "/home/sam") == []
