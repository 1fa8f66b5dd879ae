"""The generated lines are harmless by construction. Nothing here runs one."""

import re
from random import Random

import pytest

from fuzz.grammar import DIALECTS, PLAIN, REAL_PROGRAMS, SHARED, STUBS
from fuzz.lines import PLACEHOLDER, line
from shellguard.syntax import parse, tree
from tests.syntax.trees import walk

TEMPLATES = [
    text for grammar in (SHARED, PLAIN, *DIALECTS.values()) for texts in grammar.values() for text in texts
]
BUILTINS = """: [ break cd command continue declare echo eval exec exit export false let local mapfile
    noglob popd printf pushd read readonly return set setopt shift shopt source test trap true typeset
    unset unsetopt wait"""
KEYWORDS = "always case do done elif else esac fi for function if in repeat then time until while"
DATA = """one two sub other missing out note a1 su ab aAb1ab x70 alpha EXIT IFS
    name type maxdepth nomatch pipefail ec eu ne n2 ra rA nb tb cb b2 ERR nullglob lastpipe dotglob glob
    sh_word_split err_exit ksh_arrays null_glob glob_subst rc_expand_param"""
VOCABULARY = {*STUBS, *REAL_PROGRAMS, *BUILTINS.split(), *KEYWORDS.split(), *DATA.split()}


def sample(shell):
    return [line(shell, Random(seed)) for seed in range(200)]


def test_every_word_is_on_the_closed_list():
    words = {word for text in TEMPLATES for word in re.findall(r"[A-Za-z]\w+", PLACEHOLDER.sub(" ", text))}
    assert words <= VOCABULARY


def test_no_template_leaves_the_scratch_folder():
    for text in TEMPLATES:
        outside_expansions = re.sub(r"\$\{[^{}]*\}|\{\w+(\.\.\w+)+\}", "x", text)
        assert "~" not in text
        assert ".." not in outside_expansions
        assert text in SHARED["replace"] or not re.search(r"(?<![\w*/])/", outside_expansions), text


def test_data_holds_no_path_and_no_operator():
    assert not re.search(r"[/.;&|<>()`]", "".join(SHARED["value"]))


def test_redirects_name_only_scratch_files():
    redirecting = [text for text in TEMPLATES if text not in SHARED["sum"]]
    targets = {target for text in redirecting for target in re.findall(r">+ ?([^\s;>]+)", text)}
    assert targets == {"out", "note", "&1", "&2", "&3"}


def derived(derivation):
    yield derivation
    for child in derivation.children:
        yield from derived(child)


def test_nothing_but_its_body_is_derived_inside_a_function():
    for text in SHARED["define"]:
        assert re.findall(r"\b([fg])\b[(){ ]+«in-\1 body»", text) == re.findall(r"«(?:in-)?(\w+)", text)


@pytest.mark.parametrize("shell", DIALECTS)
def test_no_function_can_reach_itself(shell):
    definitions = [
        part for whole in sample(shell) for part in derived(whole) if part.place.symbol == "define"
    ]
    assert definitions
    for body in (body for definition in definitions for body in definition.children):
        calls = " ".join(part.template for part in derived(body) if part.place.symbol == "call")
        assert set(re.findall(r"\b[fg]\b", calls)) <= set(body.place.may_call) <= {"g"}


@pytest.mark.parametrize("shell", DIALECTS)
def test_commands_are_named_by_the_closed_list_or_by_a_stub_variable(shell):
    names = set()
    for derivation in sample(shell):
        parsed = parse(str(derivation), shell)
        for node in walk(parsed.tree):
            if isinstance(node, tree.Simple) and node.words:
                names.add("".join(map(spelled, node.words[0].parts)))
    assert names <= {*STUBS, *REAL_PROGRAMS, *BUILTINS.split(), "f", "g", "$c", "$(echo p)"}


def spelled(part):
    match part:
        case tree.Literal(text):
            return text
        case tree.Parameter(name):
            return f"${name}"
        case tree.Substitution(body):
            return f"$({body.source})"
