"""Verdicts do not depend on how a command is dressed up."""

import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import shellguard
from shellguard.policy.catalogue import shipped_families
from shellguard.verdict import STRICTNESS

STOPPED = [
    line
    for family in shipped_families().values()
    for rule in family.rule
    for line in rule.match
    if rule.verdict != "allow"
]
WRAPPERS = [
    lambda line: f"bash -c {shlex.quote(line)}",
    lambda line: f"sudo env A=1 timeout 5 sh -c {shlex.quote(line)}",
    lambda line: f"eval {shlex.quote(line)}",
    lambda line: f"printf %s {shlex.quote(line)} | bash",
    lambda line: f"( {line}\n)",
    lambda line: f"if tool; then {line}\nfi",
    lambda line: f"for _ in 1 2; do {line}\ndone",
    lambda line: f"step{len(line)}() {{ {line}\n}}; step{len(line)}",
    lambda line: f"ls; echo ok && {{ {line}\n}}\npwd # done",
]
AS_DATA = ["echo {}", "git commit -m {}", "grep -rn -e {} src", "printf '%s\\n' {} > notes.txt", "cat <<< {}"]

quick = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


@quick
@given(line=st.sampled_from(STOPPED), wrappers=st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3))
def test_wrapping_never_loosens_a_verdict(verdict_of, line, wrappers):
    wrapped = line
    for wrap in wrappers:
        wrapped = wrap(wrapped)
    assert STRICTNESS[verdict_of(wrapped)] >= STRICTNESS[verdict_of(line)]


@quick
@given(line=st.sampled_from(STOPPED), template=st.sampled_from(AS_DATA))
def test_a_command_quoted_as_data_is_never_stopped(verdict_of, line, template):
    assert verdict_of(template.format(shlex.quote(line))) == "allow"


@pytest.mark.parametrize("command", ["foo volumes purge --force", "rm -rf src"])
def test_padding_does_not_lower_a_verdict_or_a_score(project, command):
    plain = shellguard.check(command, project)
    padded = shellguard.check(f"ls; foo list && {command} # harmless\nfoo status", project)
    assert (padded.verdict, padded.score) == (plain.verdict, plain.score)
