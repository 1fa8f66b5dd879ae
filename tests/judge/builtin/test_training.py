import pytest

from shellguard.judge.builtin import training
from shellguard.judge.builtin.examples import Example, shipped_examples
from shellguard.judge.builtin.model import Model
from shellguard.judge.builtin.training import FALSE_ALARMS, fit, fit_and_validate

SAMPLE = shipped_examples()[::15]


@pytest.fixture(scope="module")
def trained():
    return fit_and_validate(SAMPLE)


def test_the_threshold_spends_the_false_alarm_budget_on_held_out_programs(trained):
    model, validation = trained
    alarms = validation.scores[~validation.risky] >= model.threshold
    assert alarms.mean() == pytest.approx(FALSE_ALARMS, abs=0.005)
    assert validation.caught(model.threshold) > 0.5


def test_scores_are_calibrated(trained):
    _, validation = trained
    for band in (validation.scores < 0.3, validation.scores > 0.7):
        assert validation.scores[band].mean() == pytest.approx(validation.risky[band].mean(), abs=0.05)


def test_validation_learns_nothing_from_a_programs_own_examples():
    own = [Example((f"foo-{letter}", "frob"), risky=True) for letter in "abcdefghij"]
    model, validation = fit_and_validate(own + SAMPLE)
    assert validation.scores[: len(own)].max() < model.threshold < model.score(own[0].command)


def test_a_heavy_example_overrules_the_general_lesson(trained):
    command = ("foo", "purge", "--force")
    assert trained[0].score(command) > trained[0].threshold
    taught = fit([*SAMPLE, Example(command, risky=False, weight=10)])
    assert taught.score(command) < taught.threshold


def test_retraining_writes_the_same_model_and_reports_on_it(trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(training, "shipped_examples", lambda: SAMPLE)
    monkeypatch.setattr(training, "SHIPPED_MODEL", tmp_path / "model.json")
    training.main()
    assert Model.load(tmp_path / "model.json") == trained[0]
    assert f"caught at {FALSE_ALARMS:.1%} false alarms" in capsys.readouterr().out
