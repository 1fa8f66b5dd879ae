"""Every rule and allowlist entry carries its own examples, which run through the real pipeline."""

from collections import Counter

import pytest

import shellguard
from shellguard.policy.catalogue import shipped_families
from shellguard.policy.decision import Status
from shellguard.policy.validation import validate_format

FAMILIES = shipped_families()


def matched_rules(explanation):
    return {finding.rule.id for finding in explanation.findings if finding.rule}


def rule_faults(rule, project):
    if not (rule.match and rule.not_match):
        yield f"{rule.id} lacks match or not_match lines"
    for line in rule.match:
        explanation = shellguard.explain(line, project)
        verdict = explanation.verdict
        if rule.id not in matched_rules(explanation) or verdict.verdict != rule.verdict:
            yield f"{rule.id} should decide {line!r}, but got {verdict}"
        elif verdict.safer and shellguard.check(verdict.safer, project).verdict == "block":
            yield f"{rule.id} suggests {verdict.safer!r}, which is blocked"
    for line in rule.not_match:
        if rule.id in matched_rules(shellguard.explain(line, project)):
            yield f"{rule.id} should not match {line!r}"


def allowlist_faults(entry, project):
    for line in entry.match + entry.not_match:
        explanation = shellguard.explain(line, project)
        is_allowlisted = all(finding.status is Status.ALLOWLISTED for finding in explanation.findings)
        if (is_allowlisted and bool(explanation.findings)) != (line in entry.match):
            yield f"{line!r} got {explanation.verdict}"


@pytest.mark.parametrize("family", FAMILIES)
def test_examples_hold(family, project):
    file = FAMILIES[family]
    validate_format(file)
    faults = [fault for rule in file.rule for fault in rule_faults(rule, project)]
    faults += [fault for entry in file.allow for fault in allowlist_faults(entry, project)]
    assert not faults, "\n".join(faults)


def test_no_rule_id_or_program_name_is_given_twice():
    names = Counter(rule.id for file in FAMILIES.values() for rule in file.rule)
    for file in FAMILIES.values():
        names.update(name for key, description in file.program.items() for name in (key, *description.also))
    assert [name for name, count in names.items() if count > 1] == []
