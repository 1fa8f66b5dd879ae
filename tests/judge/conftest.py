from contextlib import closing

import pytest

from shellguard.judge import Judge
from tests.judge.standin import StandIn


@pytest.fixture
def server(monkeypatch):
    standin = StandIn()
    monkeypatch.setenv("SHELLGUARD_JUDGE_URL", standin.url)
    yield standin
    standin.stop()


@pytest.fixture
def judge():
    with closing(Judge()) as opened:
        yield opened
