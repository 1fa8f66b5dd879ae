import pytest

from shellguard import marks
from tests.languages.reading import found


@pytest.mark.parametrize(
    "program",
    [
        "{ print $1 }",
        "$3 > 100 || $4 >= 2 { print }",
        "{ print ($1 > 2 ? $1 : 2) }",
        "{ print $1; if ($2 > m) m = $2 }",
        "{ print\n big = $2 > 3 }",
        '{ printf "%s | %s -> system\\n", $1, $2 }',
        "/a|b>/ && $1 ~ /[/|]/ { n++ } # a | b",
        "{ if (a) print /a|b/ }",
        '{ while ((getline line < "names") > 0) print line }',
        '{ print "bad" > "/dev/stderr" }',
        "/inet addr/ { print $2 }",
        "{ filesystem = $1 }",
    ],
)
def test_reading_programs(program):
    assert found("awk", program) == ["awk:read"]


@pytest.mark.parametrize(
    ("program", "commands"),
    [
        ('{ print > "out" }', []),
        ('{ printf("%s", $1) >> $2 }', []),
        ('{ print $1,\n $2 > "out" }', []),
        ('{ print > "/dev/stderr" ".log" }', []),
        ('{ print a++ / 2 > "out"; b = 1 / 2 }', []),
        ('{ if (a) /"/; print > "out" }', []),
        ('@load "filefuncs"', []),
        (f"{{ {marks.UNKNOWN} }}", []),
        ("{ system($0) }", []),
        ('BEGIN { system("git clean -fd") }', ["$ git clean -fd"]),
        ('{ system("rm -r " $1) }', ["$ rm -r <unknown>"]),
        ('{ print | "sort -u" }', ["$ sort -u"]),
        ('BEGIN { "date" | getline now }', ["$ date"]),
    ],
)
def test_acting_programs(program, commands):
    assert found("awk", program) == ["awk:acts", *commands]
