import random
import string

import pytest

import shellguard


@pytest.fixture
def key():
    """Made at run time, so that no scanner takes this repository to hold one."""
    return "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


@pytest.fixture
def wrong(project, monkeypatch):
    """The lines of a table that another rule stops than the table says; None stands for no stop."""
    monkeypatch.setenv("SHELLGUARD_JUDGE", "off")

    def compare(table):
        verdicts = {line: shellguard.check(line, project) for line in table}
        stops = {line: None if got.verdict == "allow" else got.rule for line, got in verdicts.items()}
        return {line: rule for line, rule in stops.items() if rule != table[line]}

    return compare
