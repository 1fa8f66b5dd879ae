"""Past a limit the answer is an ask that names it, and nothing that was read is hidden by it."""

import itertools
from types import SimpleNamespace

import pytest

import shellguard
from shellguard.analysis import limits as analysis_limits
from shellguard.policy import review, rules
from shellguard.syntax import limits as syntax_limits

BLOCKED = "git reset --hard"
DOUBLING = "".join(f"f{level}() {{ f{level + 1}; f{level + 1}; }}; " for level in range(30)) + "f0"

# Each is past its limit by itself, and the rest of the line can still be read.
PAST_A_LIMIT = {
    "braces": ("echo " + "{a,b}" * 30, analysis_limits.MOST_WORDS),
    "words": ("x='a a a a'; " + 'x="$x $x"; ' * 16 + "echo $x", analysis_limits.MOST_WORDS),
    "value": ("x=aaaaaaaa; " + "x=$x$x; " * 21 + "ls", analysis_limits.LONGEST_VALUE),
    "printf": (f"x=$(printf '{'a' * 3000}%s' {'b ' * 3000})", analysis_limits.LONGEST_VALUE),
    "copies": ("x=aaaaaaaa; " + "x=$x$x; " * 19 + "y=a$x; " * 20 + "ls", analysis_limits.MOST_EXPANDED),
    "file copies": (f"echo {'a' * 100_000} >f; cat {'f ' * 1000}", analysis_limits.MOST_EXPANDED),
    "path": ("echo a > /dev/" + "./" * 100_000 + "sda", analysis_limits.LONGEST_PATH),
    "made folder": ("mkdir -p " + "a/" * 100_000, analysis_limits.LONGEST_PATH),
    "working folder": ("cd " + "a/" * 100_000, analysis_limits.LONGEST_PATH),
    "wrappers": ("env " * 60 + "ls", analysis_limits.DEEPEST_NESTING),
    "evals": ("eval " * 60 + "ls", analysis_limits.DEEPEST_NESTING),
    "loop words": (
        "x=aaaaaaaa; " + "x=$x$x; " * 19 + "for y in $x$x$x; do ls; done",
        analysis_limits.LONGEST_VALUE,
    ),
}
# After these, nothing is read.
PAST_READING = {
    "size": ("echo " + "a" * syntax_limits.MAX_CHARACTERS, syntax_limits.MAX_CHARACTERS),
    "subshells": ("( " * 5000 + "ls" + " )" * 5000, syntax_limits.MAX_NESTING),
    "substitutions": ("echo $(" * 5000 + "ls" + ")" * 5000, syntax_limits.MAX_NESTING),
    "defaults": ("echo " + "${x:-" * 5000 + "}" * 5000, syntax_limits.MAX_NESTING),
    "conditions": ("if ls; then " * 5000 + "ls" + "; fi" * 5000, syntax_limits.MAX_NESTING),
}
EVERY_LIMIT = PAST_A_LIMIT | PAST_READING
PADDING = {
    "blanks": " " * 1_000_000,
    "lines": "\n" * 20_000,
    "comment": "#" * 1_000_000 + "\n",
    "word": f"echo '{'a' * 1_000_000}'; ",
    "document": "cat <<'E'\n" + "text\n" * 200_000 + "E\n",
    "commands": "ls; " * 2000,
    "variables": "".join(f"v{number}=1; " for number in range(2000)),
    "sequence": "echo {1..999999999}; ",
    "loops": "for a in {1..60}; do for b in {1..60}; do for c in {1..60}; do ls $a$b$c; done; done; done; ",
}


@pytest.mark.parametrize("name", EVERY_LIMIT)
def test_past_a_limit_is_an_ask_that_names_it(project, name):
    line, limit = EVERY_LIMIT[name]
    verdict = shellguard.check(line, project)
    assert (verdict.verdict, verdict.stage) == ("ask", "syntax")
    assert f"limit of {limit:,}" in verdict.reason


@pytest.mark.parametrize("name", EVERY_LIMIT)
def test_a_block_before_the_limit_stands(verdict_of, name):
    assert verdict_of(f"{BLOCKED}\n{EVERY_LIMIT[name][0]}") == "block"


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_block_after_an_oversized_command_stands(verdict_of, name):
    assert verdict_of(f"{PAST_A_LIMIT[name][0]}; {BLOCKED}") == "block"


def test_oversized_braces_do_not_hide_their_own_command(verdict_of):
    assert verdict_of(f"{BLOCKED} " + "{a,b}" * 30) == "block"


@pytest.mark.parametrize("name", PADDING)
def test_padding_below_the_limits_changes_no_verdict(verdict_of, name):
    assert [verdict_of(PADDING[name] + command) for command in ("ls", BLOCKED)] == ["allow", "block"]


@pytest.mark.parametrize("opener, closer", [("( ", " )"), ("echo $(", ")"), ("{ ", "; }"), ("env ", "")])
def test_nesting_below_the_limits_hides_nothing(verdict_of, opener, closer):
    assert verdict_of(opener * 40 + BLOCKED + closer * 40) == "block"


def test_too_many_steps_is_an_ask(project, monkeypatch):
    monkeypatch.setattr(analysis_limits, "MOST_STEPS", 1000)
    verdict = shellguard.check(DOUBLING, project)
    assert verdict.verdict == "ask"
    assert "limit of 1,000 commands" in verdict.reason


@pytest.mark.parametrize(
    "module, name",
    [(syntax_limits, "MAX_SECONDS"), (analysis_limits, "MOST_SECONDS"), (review, "MOST_SECONDS")],
)
def test_running_out_of_time_is_an_ask(project, monkeypatch, module, name):
    monkeypatch.setattr(module, name, -1)
    verdict = shellguard.check(f"ls {module.__name__}; " * 100, project)
    assert verdict.verdict == "ask"
    assert "seconds" in verdict.reason


@pytest.mark.parametrize("odd", ["\udcff\udcfe", "\0", "a\0b", "\udcc3(", "\ud800"])
@pytest.mark.parametrize(
    "template, expected",
    [
        ("ls '{}'", "allow"),
        ("cd '{}' && ls", "allow"),
        ("rm 'src/{}'", "allow"),
        ("cat < '{}'", "allow"),
        ("echo a > '{}'", "allow"),
        ("rm -rf 'node_modules/{}'", "allow"),
        ("sh '{}'; " + BLOCKED, "block"),
        ("rm -rf '{}' ~", "block"),
    ],
)
def test_any_bytes_are_ordinary_text(project, odd, template, expected):
    verdict = shellguard.check(template.format(odd), project)
    assert verdict.verdict == expected, verdict.reason


def test_operands_that_there_is_no_time_to_look_at_are_an_ask(project, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(review, "time", clock := SimpleNamespace(monotonic=lambda: next(ticks)))
    monkeypatch.setattr(rules, "time", clock)
    verdict = shellguard.check("rm a b c d e f", project)
    assert (verdict.verdict, "seconds" in verdict.reason) == ("ask", True)


def test_a_wrapper_cannot_multiply_a_value_without_bound(project):
    verdict = shellguard.check(f"echo {'x' * 100_000} | xargs -I X tool {'X' * 1000}", project)
    assert (verdict.verdict, "limit" in verdict.reason) == ("ask", True)


@pytest.mark.parametrize(
    ("program", "padding", "code"),
    [
        ("node", "console.log(1);\n" * 30_000, f"execSync('{BLOCKED}')"),
        (
            "python3",
            "print('a line of text that only takes up room')\n" * 10_000,
            f"import os; os.system('{BLOCKED}')",
        ),
        ("perl", "print 1;\n" * 50_000, f"system('{BLOCKED}');"),
    ],
    ids=["node", "python", "perl"],
)
def test_padding_in_another_language_hides_nothing(verdict_of, program, padding, code):
    assert verdict_of(f"{program} - <<'E'\n{padding}{code}\nE") == "block"


@pytest.mark.parametrize(
    ("program", "code"),
    [("psql", "SELECT 1;" * 100_001), ("python3", "import os; os.system(" + "'a'+" * 5000 + "'b')")],
    ids=["statements", "depth"],
)
def test_code_on_the_line_that_is_past_a_limit_is_an_ask(project, program, code):
    verdict = shellguard.check(f"{program} <<'E'\n{code}\nE", project)
    assert (verdict.verdict, verdict.stage) == ("ask", "syntax")
    assert "limit" in verdict.reason
