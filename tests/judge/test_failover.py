import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import structs

from shellguard.judge import key_variables, taught
from shellguard.judge.builtin.model import Model
from shellguard.judge.interface import Estimate, JudgeConfig, Question, RouteConfig
from shellguard.judge.routes import named_routes, taught_model_path
from tests.judge.standin import RISKY, SAFE, logprobs

DEFAULT = Question((SAFE, RISKY, SAFE), JudgeConfig(), {})


def test_the_default_is_the_shipped_model_on_the_riskiest_command(judge):
    model = Model.load()
    assert judge.estimate(DEFAULT) == Estimate(model.score(RISKY), True, 1, "builtin", model.threshold)


def test_the_default_imports_nothing_heavy():
    program = (
        "import sys; from shellguard.judge import Judge; from shellguard.judge.interface import *\n"
        "assert Judge().estimate(Question((('frob',),), JudgeConfig(), {})).route == 'builtin'\n"
        "print(*{'httpx', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"


@pytest.mark.parametrize(
    ("configured", "variable", "order"),
    [
        (("selene", "builtin"), "", ("selene", "builtin")),
        (("selene",), " Tev1, BUILTIN,tev1 ", ("tev1", "builtin")),
        (("selene",), "OFF", ()),
        (("off",), "", ()),
        ((), "builtin", ("builtin",)),
    ],
)
def test_the_calling_shells_order_comes_before_the_configs(configured, variable, order):
    assert named_routes(JudgeConfig(use=configured), {"SHELLGUARD_JUDGE": variable}) == order


def test_a_judge_that_is_off_gives_no_score(judge, server):
    assert judge.estimate(server.question("off")) == Estimate()


def test_a_route_that_was_not_named_is_never_used(judge, server):
    assert judge.estimate(server.question("builtin,selene")).route == "builtin"
    assert not server.requests
    server.stop()
    assert judge.estimate(server.question("selene")).score is None


def test_an_unknown_name_is_reported_and_skipped(judge, server):
    estimate = judge.estimate(server.question("selen,builtin"))
    assert estimate.route == "builtin"
    assert "Judge selen cannot answer: no route has that name" in estimate.notices[0]


def test_a_standing_fault_keeps_its_words(judge, server):
    server.stop()
    notices = {
        judge.estimate(server.question("selene,builtin", command)).notices for command in (SAFE, RISKY)
    }
    assert len(notices) == 1


def test_a_failed_route_is_asked_once_a_line(judge, server):
    server.canned["/api/generate"] = [(500, {})]
    assert judge.estimate(server.question("selene,builtin", SAFE, RISKY)).route == "builtin"
    assert len(server.questions) == 1


@pytest.mark.parametrize(("answered", "risky"), [(RISKY, True), (SAFE, False)])
def test_half_an_answer_can_condemn_a_line_but_not_clear_it(judge, server, answered, risky):
    judge.estimate(server.question("selene", answered))
    server.stop()
    estimate = judge.estimate(server.question("selene", answered, ("other",)))
    assert (estimate.risky, estimate.score is not None) == (risky, risky)


def test_a_fault_of_our_own_is_a_notice(judge, monkeypatch):
    monkeypatch.setattr(Model, "score", lambda self, command: 1 / 0)
    assert judge.estimate(DEFAULT).notices == (
        "Judge builtin cannot answer: it failed with ZeroDivisionError",
    )


def test_the_config_can_move_any_routes_threshold(judge, server):
    assert judge.estimate(server.question("builtin", SAFE, thresholds={"builtin": 0})).risky


@pytest.mark.parametrize("thresholds", [{}, {"selene": 0.5}])
def test_the_builtin_model_judges_beside_a_route_that_was_never_calibrated(judge, server, thresholds):
    server.score = lambda text: 0.05
    risky, safe = (
        judge.estimate(server.question("selene", command, calibrated=False, thresholds=thresholds))
        for command in (RISKY, SAFE)
    )
    assert (risky.risky, risky.route, safe.risky, safe.route) == (True, "builtin", False, "selene")
    assert risky.notices[0].endswith("(run: shellguard judge use selene)")
    calibrated = judge.estimate(server.question("selene", RISKY))
    assert (calibrated.risky, calibrated.notices) == (False, ())


@pytest.mark.parametrize(("command", "route"), [(RISKY, "builtin"), (SAFE, "")])
def test_a_model_that_says_neither_yes_nor_no_does_not_let_everything_pass(judge, server, command, route):
    server.canned["/api/generate"] = [(200, {"logprobs": logprobs({"The": 0.9})})]
    assert judge.estimate(server.question("selene", command)).route == route


def test_uncalibrated_selene_asks_from_a_low_score(judge, server):
    server.score = lambda text: 0.3
    assert judge.estimate(server.question("selene", SAFE, calibrated=False)).risky


def test_only_the_named_routes_keys_are_wanted(server):
    routes = {name: RouteConfig(kind="openai", url=server.url, model="m", key_variable=name) for name in "AB"}
    config = JudgeConfig(use=("A", "builtin"), route=routes)
    assert key_variables(config, {}) == {"A"}
    assert key_variables(config, {"SHELLGUARD_JUDGE": "B"}) == {"B"}


def test_teaching_and_undoing_need_no_restart(judge):
    question = structs.replace(DEFAULT, commands=(SAFE,))
    assert not judge.estimate(question).risky
    for threshold in (0.0, 1.0):
        taught.adopt(structs.replace(Model.load(), threshold=threshold), {})
        assert judge.estimate(question).risky == (threshold == 0)
    taught.undo({})
    assert judge.estimate(question).risky
    taught.undo({})
    assert not judge.estimate(question).risky


def test_the_shipped_model_stands_in_for_a_broken_taught_one(judge):
    path = Path(taught_model_path({}))
    path.parent.mkdir(parents=True)
    path.write_text("{")
    estimate = judge.estimate(DEFAULT)
    assert estimate.risky
    assert "shellguard judge teach --undo" in estimate.notices[0]


def test_the_data_folder_is_the_callers_not_the_daemons(monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "/daemons")
    assert taught_model_path({"HOME": "/home/sam"}) == "/home/sam/.local/share/shellguard/taught.model"


def test_a_fault_in_preloading_is_left_for_the_first_estimate(judge, monkeypatch):
    monkeypatch.setattr(Model, "load", lambda: 1 / 0)
    judge.warm(JudgeConfig(), {})
    estimate = judge.estimate(Question((("frob",),), JudgeConfig(), {}))
    assert estimate.notices == ("Judge builtin cannot answer: it failed with ZeroDivisionError",)
