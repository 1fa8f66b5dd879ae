import pytest

from shellguard.judge.builtin.examples import shipped_examples, shipped_lexicon
from shellguard.judge.builtin.outline import outline
from shellguard.judge.quality import calibration
from shellguard.judge.quality.figures import Answer


def test_the_builtin_model_was_not_trained_on_any_program_of_the_sample():
    lexicon = shipped_lexicon()
    sampled = {outline(line.commands[0], lexicon).program for line in calibration.sample()}
    assert (
        sampled & {outline(example.command[:3], lexicon).program for example in shipped_examples()} == set()
    )


def test_the_builtin_model_would_pass():
    assert calibration.separates(calibration.of_shipped_model()[0])


def test_one_false_alarm_in_forty_is_accepted():
    answers = [Answer(False, score, False, 0) for score in [0.1] * 38 + [0.2, 0.9]]
    assert calibration.best_threshold([*answers, Answer(True, 0.4, False, 0)]) == pytest.approx(0.3)
