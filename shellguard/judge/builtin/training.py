"""Fits a model to labelled commands. Run as a program, it retrains the shipped model."""

import random
import re
import zlib
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from shellguard.judge.builtin.examples import Example, shipped_examples, shipped_lexicon
from shellguard.judge.builtin.features import features, is_own_word
from shellguard.judge.builtin.model import SHIPPED_MODEL, Model
from shellguard.judge.builtin.outline import outline
from shellguard.judge.builtin.words import Lexicon

FOLDS = 5
# The share of safe examples, of programs left out of training, that may score above the threshold.
# Many were written to mislead, so the whole guard raises fewer on other commands. It may raise 3%.
FALSE_ALARMS = 0.035
_INVERSE_PENALTY = 2.0
_OWN_WORD_SCALE = 2.0  # so that one example is enough to learn a program's own word, as in `cli53 rd`
_SMALLEST_WEIGHT = 0.05  # most features weigh less; without them the model loads in half the time
_DIGITS = 3
_PADDED_WEIGHT = 0.3
_PADDING = (
    *("todo.txt", "data.csv", "logo.png", "main.c", "lib/util.js", "docs/api", "/tmp/scratch", "."),
    *("2", "<text>", "<unknown>", "https://example.org", "list", "status", "info", "test", "help", "show"),
    *("-v", "-q", "--verbose"),
)


class Validation(Struct, frozen=True):
    """Each example's calibrated score, from a model that never met its program."""

    scores: NDArray[np.float64]
    risky: NDArray[np.bool_]

    def threshold(self, false_alarms: float) -> float:
        return float(np.quantile(self.scores[~self.risky], 1 - false_alarms))

    def caught(self, threshold: float) -> float:
        return float(np.mean(self.scores[self.risky] >= threshold))


def fit(examples: Sequence[Example]) -> Model:
    return fit_and_validate(examples)[0]


def fit_and_validate(examples: Sequence[Example]) -> tuple[Model, Validation]:
    lexicon = shipped_lexicon()
    columns = CountVectorizer(analyzer=lambda example: sorted(features(example.command, lexicon)))
    training_set = [*examples, *(_padded(example) for example in examples if len(example.command) > 1)]
    counts = columns.fit_transform(training_set)
    names = columns.get_feature_names_out()
    scales = np.array([_OWN_WORD_SCALE if is_own_word(name) else 1.0 for name in names])
    rows = counts.multiply(scales).tocsr()
    risky = np.array([example.risky for example in training_set])
    importance = np.array([example.weight for example in training_set])
    # The dual solver uses no BLAS, whose sums change with the number of threads.
    learner = LogisticRegression(
        C=_INVERSE_PENALTY, solver="liblinear", dual=True, max_iter=2000, tol=0.01, random_state=0
    )

    unseen_odds = cross_val_predict(
        learner,
        rows,
        risky,
        cv=PredefinedSplit([_fold(example, lexicon) for example in training_set]),
        method="decision_function",
        params={"sample_weight": importance},
    )[: len(examples), np.newaxis]
    labels = risky[: len(examples)]
    calibration = LogisticRegression().fit(unseen_odds, labels)
    validation = Validation(calibration.predict_proba(unseen_odds)[:, 1], labels)

    # Platt scaling is linear in the odds, so it folds into the weights.
    slope, shift = calibration.coef_.item(), calibration.intercept_.item()
    learner.fit(rows, risky, importance)
    weights = zip(names, (slope * scales * learner.coef_[0]).tolist(), strict=True)
    model = Model(
        lexicon,
        weights={name: round(weight, _DIGITS) for name, weight in weights if abs(weight) >= _SMALLEST_WEIGHT},
        bias=round(slope * learner.intercept_.item() + shift, _DIGITS),
        threshold=round(validation.threshold(FALSE_ALARMS), _DIGITS),
    )
    return model, validation


def _padded(example: Example) -> Example:
    """A copy with harmless arguments added, which teaches that they change nothing."""
    chance = random.Random(ascii(example.command))
    padding = chance.sample(_PADDING, chance.randint(1, 5))
    return Example((*example.command, *padding), example.risky, example.weight * _PADDED_WEIGHT)


def _fold(example: Example, lexicon: Lexicon) -> int:
    """mkfs.ext4 and mkfs.xfs are held out together. A hash keeps the folds steady as the data grows."""
    stem = re.split(r"[-_.]", outline(example.command, lexicon).program)[0]
    return zlib.crc32(ascii(stem).encode()) % FOLDS


def main() -> None:
    examples = shipped_examples()
    model, validation = fit_and_validate(examples)
    model.save(SHIPPED_MODEL)
    programs = {example.command[0] for example in examples}
    print(f"{len(examples)} examples, {validation.risky.sum()} risky, of {len(programs)} programs")
    print(f"{len(model.weights)} weights and a threshold of {model.threshold}, saved in {SHIPPED_MODEL}")
    print(f"On programs held out of training ({FOLDS} folds):")
    print(f"  AUC {roc_auc_score(validation.risky, validation.scores):.3f}")
    print(f"  Brier score {brier_score_loss(validation.risky, validation.scores):.3f}")
    for share in sorted({0.01, 0.02, FALSE_ALARMS, 0.05, 0.1}):
        threshold = validation.threshold(share)
        print(
            f"  {validation.caught(threshold):.1%} caught at {share:.1%} false alarms (from {threshold:.3f})"
        )


if __name__ == "__main__":
    main()
