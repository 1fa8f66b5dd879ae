import pytest

from shellguard.languages.tasks.surroundings import PastLimit
from tests.languages.tasks.finding import commands, steps


@pytest.mark.parametrize(
    ("definitions", "value"),
    [
        ("A = $(B)/a $(B)", "<unset>/a"),
        ("A = $(B)/a # note\nB = b", "b/a"),
        ("B = b\nA := ${B}\nB = c", "b"),
        ("A = a \\\n  b\nA += c", "a b c"),
        ("A ?= a\nA ?= b", "a"),
        ("OUTSIDE ?= a\nA = $(OUTSIDE)", "env"),
        ("A = $(A)", "<unknown>"),
        ("B = a.c b.c\nA = $(addprefix o/,$(B:.c=.o))", "o/a.o o/b.o"),
        ("A = $(foreach d,a b,$(d)/x)", "a/x b/x"),
        ("f = $(1)/x\nA = $(call f,a)", "a/x"),
        ("A = $(if $(B),$(B),none)", "none"),
        ("A = $(wildcard *.o)", "<unknown>"),
        ("A = $(CURDIR) $(RM) $$HOME $@", "/app rm -f $HOME goal"),
        ("ifeq ($(B),)\nA = a\nelse\nA = b\nendif", "a"),
        ("ifdef B\nA = a\nelse ifneq '$(OUTSIDE)' ''\nA = b\nelse\nA = c\nendif", "b"),
        ("ifeq ($(wildcard b),)\nA = a\nelse\nA = b\nendif", "<unknown>"),
        ("include settings.mk", "included"),
        ("include generated.mk", "<unknown>"),
        ("-include optional.mk\nA = $(B)/a", "<unset>/a"),
        ("$(eval A = a)", "<unknown>"),
        ("A = a\ngoal: A = b", "b"),
    ],
)
def test_variables(definitions, value):
    files = {
        "Makefile": f"{definitions}\ngoal:\n\techo $(A)\n",
        "settings.mk": "A = included\ninclude Makefile",
    }
    [command] = commands("make goal", files, OUTSIDE="env")
    assert command.strip() == f"echo {value}"


MAKEFILE = """\
.PHONY: all clean
OUT = build
all: one two ; @echo all
one two: clean
\t-@echo $@

clean:
\t$(QUIET)$(RM) -r \\
\t  $(OUT)
# a comment between lines
\t+$(MAKE) -C docs
run-%:
\techo $*
guarded:
\t$(if $(DEST),,$(error set DEST))
\trm -r $(DEST)/*
loop: loop
\techo $(shell date)
"""
CLEAN = ["rm -f -r \\\n\t  build", "make -C docs"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("make", [*CLEAN, "echo one", "echo two", "echo all"]),
        ("make -j 4 clean", CLEAN),
        ("make clean OUT=/", ["rm -f -r \\\n\t  /", "make -C docs"]),
        ("make run-fast", ["echo fast"]),
        ("make guarded", []),
        ("make guarded DEST=out", ["rm -r out/*"]),
        ("make loop", ["date", "echo <unknown>"]),
        ("make -f other.mk", ["cd a\nls"]),
        ("make clean missing", CLEAN),
        ("make missing", None),
        ("make -f missing.mk", None),
    ],
)
def test_goals(line, expected):
    files = {
        "Makefile": MAKEFILE,
        "other.mk": ".ONESHELL:\r\n.DEFAULT_GOAL := b\r\na:\r\nb:\r\n\tcd a\r\n\tls\r\n",
    }
    assert commands(line, files) == expected


def test_a_step_names_its_line_and_gets_exported_variables():
    [step] = steps("make", {"makefile": "export OUT = build\n\nclean:\n\trm -r $$OUT\n"})
    assert (step.file, step.line, step.variables) == ("/app/makefile", 4, {"OUT": "build"})


def test_a_variable_that_keeps_doubling_is_past_the_limit():
    with pytest.raises(PastLimit):
        commands("make", {"Makefile": "A := a\n" + "A := $(A)$(A)\n" * 60 + "a:\n\techo $(A)"})


def test_a_variable_follows_the_target_that_it_is_expanded_for():
    makefile = "OUT = $(DIR)/$@\nWIPE = rm $(OUT)\nDIR = x\na b c:\n\t$(WIPE)\nb: DIR = y\n"
    assert commands("make a b c", {"Makefile": makefile}) == ["rm x/a", "rm y/b", "rm x/c"]


def test_many_targets_can_share_many_prerequisites():
    objects, headers = (" ".join(f"{n}.{kind}" for n in range(400)) for kind in "oh")
    makefile = f"all: {objects}\n\trm -r out\n{objects}: {headers}\n"
    assert commands("make", {"Makefile": makefile}) == ["rm -r out"]


DRY = "A := $(shell date)\nPLUS = +\na:\n\techo 1\n\t@+echo 2\n\t$(PLUS)echo 3\n\t$(MAKE) b\n\tmake c\n"


@pytest.mark.parametrize(("line", "environment"), [("make -n", {}), ("make", {"MAKEFLAGS": "n"})])
def test_a_dry_run_keeps_the_lines_that_run_all_the_same(line, environment):
    assert commands(line, {"Makefile": DRY}, **environment) == ["date", "echo 2", "echo 3", "make b"]


def test_a_dry_run_is_handed_on_to_the_makes_below():
    assert steps("make -n", {"Makefile": DRY})[-1].variables == {"MAKEFLAGS": "n"}


def test_one_shell_runs_the_whole_of_a_forced_recipe():
    makefile = ".ONESHELL:\na:\n\t+echo 1\n\techo 2\nb:\n\techo 3\n"
    assert commands("make -n a b", {"Makefile": makefile}) == ["echo 1\necho 2"]
