from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec import structs

from shellguard.errors import CallerGone
from shellguard.judge.llm import supervisor
from shellguard.judge.routes import resolve
from shellguard.judge.scorer import CallContext, RouteError
from tests.judge.standin import RISKY, SAFE, SELENE


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(supervisor, "TICK_SECONDS", 0.01)


def time_out(judge, server, times):
    server.answering.clear()
    estimates = [judge.estimate(server.question("selene", timeout=0.05)) for _ in range(times)]
    server.answering.set()
    return [estimate.notices for estimate in estimates]


def test_answers_are_cached(judge, server):
    assert judge.estimate(server.question("selene", RISKY, RISKY)) == judge.estimate(
        server.question("selene")
    )
    assert len(server.questions) == 1


def test_three_time_outs_open_the_breaker(judge, server):
    judge.estimate(server.question("selene", ("cached",)))
    assert time_out(judge, server, 3) == [("Judge selene cannot answer: it timed out",)] * 3
    resting = judge.estimate(server.question("selene,builtin", SAFE))
    assert resting.route == "builtin"
    assert "rests for five minutes" in resting.notices[0]
    assert judge.estimate(server.question("selene", ("cached",))).route == "selene"


def test_the_breaker_closes_after_its_rest(judge, server, monkeypatch):
    monkeypatch.setattr(supervisor, "PAUSE_SECONDS", 0)
    time_out(judge, server, 3)
    assert judge.estimate(server.question("selene")).route == "selene"


def test_an_answer_resets_the_count(judge, server):
    for command in ("one", "two"):
        time_out(judge, server, 2)
        assert judge.estimate(server.question("selene", (command,))).route == "selene"


def test_a_slow_call_shows_that_it_waits(judge, server):
    server.answering.clear()
    lines = []

    def waiting(line):
        lines.append(line)
        server.answering.set()

    assert judge.estimate(server.question("selene"), waiting).risky
    assert lines[0] == f"Waiting for the judge ({SELENE})"


@pytest.mark.parametrize("reason", [KeyboardInterrupt, CallerGone])
def test_giving_up_reaches_the_caller_and_is_no_time_out(judge, server, reason):
    def waiting(line):
        raise reason

    server.answering.clear()
    for _ in range(supervisor.MOST_TIMEOUTS):
        with pytest.raises(reason):
            judge.estimate(server.question("selene,builtin"), waiting)
    server.answering.set()
    assert judge.estimate(server.question("selene")).route == "selene"


def test_a_slow_call_delays_only_its_own_line(judge, server):
    judge.estimate(server.question("selene", SAFE))
    server.answering.clear()
    server.asked.clear()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(judge.estimate, server.question("selene"))
        server.asked.wait()
        others = [judge.estimate(server.question(route, SAFE)).route for route in ("selene", "builtin")]
        assert (others, slow.done()) == (["selene", "builtin"], False)
        server.answering.set()
        assert slow.result().risky


def test_a_load_is_announced(judge, server):
    line = f"Loading the judge: {SELENE} at {server.url} (4.9 GB)"
    server.loaded = False
    assert judge.estimate(server.question("selene", ("first",))).notices == (line,)
    assert judge.estimate(server.question("selene", ("second",))).notices == ()


def test_a_line_does_not_wait_for_ever_for_a_load(judge, server):
    server.loaded = False
    server.answering.clear()
    lines = []
    question = server.question("selene")
    scorer = judge.scorer(resolve("selene", question.config, question.environment).endpoint)
    with pytest.raises(RouteError, match="still loading"):
        scorer.score(RISKY, CallContext(timeout=60, load_timeout=0.01, waiting=lines.append, notices=[]))
    assert lines[-1].startswith("Loading the judge: ")


def test_a_command_over_the_window_is_not_cut(judge, server):
    long = ("frob", *["padding"] * 600, "purge")
    alone = judge.estimate(server.question("selene", SAFE, long))
    assert (alone.too_long, alone.score, alone.index, alone.notices) == (True, None, 1, ())
    assert len(server.questions) == 1
    assert not judge.estimate(server.question("selene,builtin", long)).too_long


def test_a_long_command_does_not_hand_the_rest_of_its_line_to_the_next_route(judge, server):
    estimate = judge.estimate(server.question("selene,builtin", ("frob", "list", "x" * 5000), RISKY))
    assert (estimate.route, estimate.index) == ("selene", 1)


def test_only_a_judge_of_everything_is_warmed(judge, server):
    question = server.question("selene,tev1")
    judge.warm(question.config, question.environment)
    assert not server.asked.wait(0.1)
    question = structs.replace(question, environment={**question.environment, "SHELLGUARD_ALLOWLIST": "0"})
    judge.warm(question.config, question.environment)
    assert server.asked.wait(30)
    assert [body["model"] for body in server.questions] == [SELENE]
