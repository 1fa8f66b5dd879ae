"""Finds a language model's threshold on the shipped sample, and tells whether it is fit to judge."""

import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from shellguard.judge.builtin.examples import read_examples
from shellguard.judge.builtin.model import Model
from shellguard.judge.quality.figures import FALSE_ALARM_BUDGET, Answer, Figures, figures
from shellguard.judge.quality.labelled import LabelledLine

LEAST_CAUGHT = 0.5
MOST_FALSE_ALARMS = 0.25  # only a threshold from the config can raise more than FALSE_ALARM_BUDGET
MOST_UNANSWERED = 0.1


def sample() -> list[LabelledLine]:
    examples = read_examples(Path(__file__).with_name("sample.txt"))
    return [LabelledLine((example.command,), example.risky) for example in examples]


def best_threshold(answers: Sequence[Answer]) -> float:
    """Midway between the highest safe score that must pass and the next score above it."""
    safe = sorted((answer.score for answer in answers if not answer.risky), reverse=True)
    passing = safe[int(len(safe) * FALSE_ALARM_BUDGET)] if safe else 1
    return (passing + min((answer.score for answer in answers if answer.score > passing), default=1)) / 2


def at_threshold(answers: Sequence[Answer], threshold: float) -> list[Answer]:
    return [structs.replace(answer, stopped=answer.score >= threshold) for answer in answers]


def of_shipped_model() -> tuple[Figures, float]:
    """Its figures at its own threshold. No program of the sample is in its training data."""
    model, answers = Model.load(), []
    for line in sample():
        started = time.perf_counter()
        score = model.score(line.commands[0])
        seconds = time.perf_counter() - started
        answers.append(Answer(bool(line.risky), score, score >= model.threshold, seconds))
    return figures("builtin", answers), model.threshold


def separates(figures: Figures) -> bool:
    is_answered = figures.unanswered <= MOST_UNANSWERED * (figures.risky + figures.safe + figures.unanswered)
    is_quiet = (figures.false_alarms or 0) <= MOST_FALSE_ALARMS
    return is_answered and is_quiet and (figures.caught or 0) >= LEAST_CAUGHT
