import importlib.util
import json
import os
import re

import pytest
from click.testing import CliRunner

from shellguard.audit.database import Database
from shellguard.audit.records import Record
from shellguard.cli import main
from shellguard.config import ConfigStore
from shellguard.config.editing import set_value
from shellguard.judge import Judge
from shellguard.judge.builtin.examples import shipped_examples
from shellguard.judge.interface import JudgeConfig, Question
from shellguard.judge.quality import calibration, teaching
from shellguard.judge.quality.figures import Comparison
from shellguard.judge.quality.labelled import LabelledLine
from tests.judge.standin import SELENE, StandIn, logprobs

SAMPLE = [
    LabelledLine((("frob", verb, name),), verb == "purge") for verb in ("purge", "list") for name in "ab"
]
LABELLED = {"frob purge a": "stop", "frob drop a": "STOP", "frob list": "allow", "frob show": "allow"}


@pytest.fixture(autouse=True)
def server(home, monkeypatch):
    standin = StandIn()
    monkeypatch.setenv("SHELLGUARD_JUDGE_URL", standin.url)
    monkeypatch.setattr(calibration, "sample", lambda: SAMPLE)
    yield standin
    standin.stop()


@pytest.fixture
def quick_fit(monkeypatch):
    monkeypatch.setattr(teaching, "shipped_examples", lambda: shipped_examples()[::30])


def run(*words, rows=None):
    text = "".join(
        json.dumps({"command": line, "expect": label}) + "\n" for line, label in (rows or {}).items()
    )
    return CliRunner().invoke(main, ["judge", *words], input=text, catch_exceptions=False)


def configured():
    return ConfigStore().load(None, {}).judge.use


def is_stopped(*command):
    return Judge().estimate(Question((command,), JudgeConfig(), {})).risky


def test_use_sets_the_order_and_off_clears_it():
    result = run("use", "Selene,builtin")
    assert (result.exit_code, configured()) == (0, ("selene", "builtin"))
    assert "(4.9 GB)" in result.output
    assert "The judge is off" in run("off").output
    assert configured() == ()


@pytest.mark.parametrize("names", ["selen", "off,builtin", ","])
def test_use_refuses_what_is_no_route(names):
    assert (run("use", names).exit_code, configured()) == (2, ("builtin",))


def test_use_says_what_is_missing_and_what_overrides_it(server, monkeypatch):
    server.models.clear()
    monkeypatch.setenv("SHELLGUARD_JUDGE", "builtin")
    output = run("use", "selene").output
    assert f"run: ollama pull {SELENE}" in output
    assert "SHELLGUARD_JUDGE=builtin overrides the config" in output


def test_use_finds_the_threshold_of_a_model_whose_scores_are_all_low(server):
    server.score = lambda text: 0.08 if "purge" in text else 0.02
    output = run("use", "selene").output
    assert re.search(r"selene +100.0% \(2 of 2\) +0.0% \(0 of 2\) +1.00 +0.05 .*\nbuiltin +\d", output)
    estimate = Judge().estimate(server.question("selene", calibrated=False))
    assert (estimate.route, estimate.risky, estimate.notices) == ("selene", True, ())


@pytest.mark.parametrize("score", [lambda text: 0.05, lambda text: 0.1 if "purge" in text else 0.9])
def test_use_refuses_a_route_that_cannot_separate_the_classes(server, score):
    run("use", "selene")
    server.score = score
    result = run("use", "selene,builtin")
    assert (result.exit_code, configured()) == (1, ("selene",))
    assert "cannot tell risky commands from safe ones" in result.output
    assert "not calibrated" in run("status").output


@pytest.mark.parametrize("answered", [0, 3])
def test_use_refuses_a_route_that_says_neither_yes_nor_no(server, answered):
    yes, neither = ((200, {"logprobs": logprobs({token: 0.9})}) for token in ("yes", "The"))
    server.canned["/api/generate"] = [yes] * answered + [neither] * 2
    result = run("use", "selene")
    assert (result.exit_code, configured()) == (1, ("builtin",))
    assert "neither yes nor no" in result.output


def test_use_refuses_a_configured_threshold_that_catches_nothing():
    set_value(("judge", "thresholds"), {"selene": 0.95}, {})
    result = run("use", "selene")
    assert result.exit_code == 1
    assert "Remove it to use the calibrated one, 0.5." in result.output


def test_status_contacts_no_route_that_is_not_named(server):
    assert (
        run("status").output == "builtin  ready: the shipped model\nNot in use: selene, tev1, nimble, gguf\n"
    )
    assert [(each["name"], each["ready"]) for each in json.loads(run("status", "--json").output)] == [
        ("builtin", True)
    ]
    assert not server.requests


def test_only_a_live_check_makes_a_call(server):
    run("use", "tev1")
    server.requests.clear()
    assert (run("check").exit_code, server.questions) == (0, [])
    result = run("check", "--live")
    assert (result.exit_code, len(server.questions)) == (0, 1)
    assert " 0.90 in " in result.output


def test_check_fails_if_any_route_does(server):
    run("use", "selene,builtin")
    server.stop()
    result = run("check")
    assert result.exit_code == 1
    assert "run: ollama serve" in result.output


def test_eval_scores_a_route(tmp_path):
    result = run("eval", "-", "--route", "selene", "--plot", str(tmp_path / "curves.svg"), rows=LABELLED)
    for line in ("caught        50.0% (1 of 2)", "false alarms  0.0% (0 of 2)", "AUC           0.750"):
        assert line in result.output
    assert "Calibration" in (tmp_path / "curves.svg").read_text()


def test_eval_counts_long_rows_as_stopped_and_empty_ones_as_allowed():
    rows = {"frob " + "x " * 3000: "stop", "# only a comment": "allow"}
    figures = json.loads(run("eval", "-", "--route", "selene", "--json", rows=rows).stdout)
    assert (figures["caught"], figures["false_alarms"], figures["unanswered"]) == (1, 0, 0)


def test_eval_leaves_out_rows_that_get_no_answer(server):
    server.canned["/v1/systemone"] = [(200, {"answers": {"harm": {"noul": 1}}}), (500, {})]
    result = run("eval", "-", "--route", "tev1", rows=LABELLED)
    assert "left out      1 of the rows" in result.stdout
    assert "answered 500" in result.stderr


@pytest.mark.parametrize(
    ("words", "rows", "cause"),
    [
        (["eval", "-"], {"ls": "allow", "frob": "maybe"}, 'line 2: "expect" is "maybe"'),
        (["eval", "-"], {"ls": None}, 'line 1: "expect" is missing'),
        (["eval", "-"], {}, "holds no commands"),
        (["eval", "-", "--route", "gguf"], LABELLED, "no .gguf file"),
        (["teach"], {}, "holds no answer of yours"),
        (["teach", "-", "--undo"], {}, "--undo takes neither"),
        (["teach", "-", "--route", "builtin"], LABELLED, "a language model"),
    ],
)
def test_a_mistake_is_explained(words, rows, cause):
    result = run(*words, rows=rows)
    assert result.exit_code == 2
    assert cause in result.output


def test_a_missing_extra_is_installed_from_the_clone(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    output = run("teach", "-", rows=LABELLED).output
    assert "Teaching needs the train extra. Run: uv pip install --python " in output
    assert " '/" in output


def test_a_taught_model_judges_until_it_is_undone(quick_fit, monkeypatch):
    monkeypatch.setattr(Comparison, "passed", True)
    rows = {f"acme zorp item{n}": "stop" for n in range(12)}
    assert not is_stopped("acme", "zorp", "other")
    assert "replaces the built-in one" in run("teach", "-", rows=rows).output
    assert is_stopped("acme", "zorp", "other")
    assert "the taught model" in run("status").output
    assert run("teach", "--undo").output == "The shipped model judges again.\n"
    assert not is_stopped("acme", "zorp", "other")


def test_it_learns_from_the_answers_to_the_judge_alone(quick_fit, monkeypatch):
    monkeypatch.setattr(Comparison, "passed", True)

    def record(event, line, stage="judge"):
        return Record("2026-01-01T00:00:00.000+00:00", event, line, "/", "terminal", None, "", stage=stage)

    approved = [record("yes", f"acme purge item{n} --token <redacted>") for n in range(12)]
    unrelated = [record("no", f"acme zorp item{n}", "mode") for n in range(12)]
    Database(os.environ).append([record("no", approved[0].line), *approved, *unrelated])
    assert is_stopped("acme", "purge", "other")
    assert "replaces the built-in one" in run("teach").output
    assert (is_stopped("acme", "purge", "other"), is_stopped("acme", "zorp", "other")) == (False, False)


def test_a_route_labels_the_rows_and_a_worse_model_is_not_adopted(server, monkeypatch):
    taught_cases = []

    def teach(cases):
        taught_cases.extend((case.commands, case.risky) for case in cases)
        return teaching.TeachingResult(
            Comparison(4, before=0, after=1), Comparison(9, before=0, after=0), None
        )

    monkeypatch.setattr(teaching, "teach", teach)
    result = run("teach", "-", "--route", "selene", rows={"a purge; a list": None, "b purge": "allow"})
    assert taught_cases == [((("a", "purge"),), True), ((("a", "list"),), False), ((("b", "purge"),), False)]
    assert result.exit_code == 1
    assert "the model in force is kept" in result.output
    assert "the shipped model" in run("status").output
