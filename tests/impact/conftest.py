import os

import pytest

from shellguard.guard import Guard
from shellguard.request import Request


@pytest.fixture(scope="package")
def guard():
    return Guard()


@pytest.fixture
def verdict_of(guard, project):
    """Judges a line in the project by the rules alone."""

    def judge(line, cwd=project, **request):
        environment = {**os.environ, "SHELLGUARD_JUDGE": "off"}
        return guard.decide(Request(line, str(cwd), environment, **request)).verdict

    return judge


@pytest.fixture
def misjudged(verdict_of):
    """The lines of a table that another rule stops than the table says; None stands for no stop."""

    def compare(table, **request):
        verdicts = {line: verdict_of(line, **request) for line in table}
        stops = {
            line: None if got.verdict == "allow" else got.rule or got.reason for line, got in verdicts.items()
        }
        return {line: rule for line, rule in stops.items() if rule != table[line]}

    return compare
