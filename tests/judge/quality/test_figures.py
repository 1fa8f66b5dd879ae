import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellguard.judge.quality.figures import Answer, Bin, Point, figures


def answers(risky, safe):
    labelled = [(True, score) for score in risky] + [(False, score) for score in safe]
    return [Answer(label, score, score >= 0.5, n / 1000) for n, (label, score) in enumerate(labelled, 1)]


def test_figures_worked_out_on_paper():
    result = figures("route", answers(risky=[1.0, 0.75, 0.25, 0.25], safe=[0.5, 0.25, 0.0, 0.0]))
    assert (result.caught, result.false_alarms, result.auc) == (0.5, 0.25, 13 / 16)
    assert result.best_within_budget == Point(0.75, 0.5, 0)
    assert result.bins[1] == Bin(3, 0.25, 2 / 3)
    assert result.calibration_error == pytest.approx((1.25 + 0.5 + 0.25) / 8)
    assert result.brier == pytest.approx(1.5 / 8)
    assert (result.delay_p50_ms, result.delay_p99_ms) == (4, 8)


def test_one_label_gives_no_auc():
    result = figures("route", answers(risky=[], safe=[0.1]))
    assert (result.caught, result.false_alarms, result.auc, result.best_within_budget) == (
        None,
        0,
        None,
        None,
    )


scores = st.lists(st.sampled_from([0.0, 0.2, 0.5, 0.9, 1.0]), min_size=1, max_size=8)


@given(scores, scores)
def test_auc_is_the_share_of_pairs_in_the_right_order(risky, safe):
    wins = [(high > low) + (high == low) / 2 for high in risky for low in safe]
    assert figures("route", answers(risky, safe)).auc == pytest.approx(sum(wins) / len(wins))
