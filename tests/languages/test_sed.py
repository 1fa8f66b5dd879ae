import pytest

from shellguard import marks
from tests.languages.reading import found


@pytest.mark.parametrize(
    "script",
    [
        "",
        "10,20p",
        "$!d; 0~4{p;q}",
        "s/w e/new; w x/gI",
        "s|a\\|b|c|2; y/we/ew/",
        "s/[/]w/e/",
        "s/[[:space:]]*$//",
        "/^new/,+2 { /e/!p }",
        "\\,/w,d",
        ":a;N;$!ba;s/\\n/ /g",
        "1i\\\nw is text\n$a e is text too",
        "s/a/b/w /dev/stdout",
        "# w note",
    ],
)
def test_reading_scripts(script):
    assert found("sed", script) == ["sed:read"]


@pytest.mark.parametrize(
    "script",
    ["w out", "/a/W out", "s/a/b/gw out", "s/a/b/e", "1{p;e\n}", ":a;w out", "s/a/b", f"{marks.UNKNOWN}p"],
)
def test_acting_scripts(script):
    assert found("sed", script) == ["sed:acts"]


def test_a_literal_command_is_handed_on():
    assert found("sed", "1e git clean -fd") == ["sed:acts", "$ git clean -fd"]
