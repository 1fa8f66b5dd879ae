"""Fits a personal model, and tests it on lines that it was not fitted to."""

import math
import zlib
from collections.abc import Sequence

from msgspec import Struct

from shellguard.errors import UserError
from shellguard.judge.builtin.examples import Example, shipped_examples
from shellguard.judge.builtin.model import Model
from shellguard.judge.builtin.training import fit
from shellguard.judge.interface import Shown
from shellguard.judge.quality.figures import Comparison
from shellguard.judge.quality.labelled import LabelledLine

HELD_BACK = 4  # one in this many
_USERS_WEIGHT = 10.0  # a few lines of the user's must count beside thousands of shipped ones
# Any new example tips some borderline lines either way. McNemar's test tells that from harm: a net loss
# within this many standard deviations is chance.
_CHANCE = 1.5


class TeachingResult(Struct, frozen=True):
    own: Comparison  # on the user's commands
    general: Comparison  # on the shipped examples of programs that were left out
    model: Model | None  # fitted to everything, if both comparisons passed


def teach(lines: Sequence[LabelledLine]) -> TeachingResult:
    shipped = Model.load()
    own = _examples(lines, shipped)
    if len(own) < HELD_BACK:
        raise UserError(f"Teaching needs at least {HELD_BACK} different labelled commands, not {len(own)}.")
    # Sorting by label holds back some of each; by hash, the same ones in whatever order the file is.
    own.sort(key=lambda example: (example.risky, _hash(*example.command)))
    own_held = own[1::HELD_BACK]
    own_kept = [example for index, example in enumerate(own) if index % HELD_BACK != 1]

    # Where the user labels a shipped example, the user's label stands.
    overruled = {example.command for example in own}
    general = [example for example in shipped_examples() if example.command not in overruled]
    general_held = [example for example in general if _hash(example.command[0]) % HELD_BACK == 0]
    general_kept = [example for example in general if _hash(example.command[0]) % HELD_BACK]

    # The shipped model has seen the held-back programs, so one fitted without them stands in for it.
    untaught, taught = fit(general_kept), fit(general_kept + own_kept)
    comparisons = _compare(untaught, taught, own_held, 0), _compare(untaught, taught, general_held, _CHANCE)
    model = fit(general + own) if all(one.passed for one in comparisons) else None
    return TeachingResult(*comparisons, model)


def _examples(lines: Sequence[LabelledLine], model: Model) -> list[Example]:
    """All of an allowed line is safe. Of a stopped line, only the command that looks riskiest is blamed."""
    labels: dict[Shown, bool] = {}
    for line in lines:
        if not line.risky:
            labels.update(dict.fromkeys(line.commands, False))
    cleared = frozenset(labels)
    for line in lines:
        if line.risky and line.commands:
            labels[max(line.commands, key=lambda each: (each not in cleared, model.score(each)))] = True
    return [Example(command, risky, _USERS_WEIGHT) for command, risky in labels.items()]


def _compare(untaught: Model, taught: Model, examples: list[Example], deviations: float) -> Comparison:
    before, after = _mistakes(untaught, examples), _mistakes(taught, examples)
    return Comparison(len(examples), len(before), len(after), deviations * math.sqrt(len(before ^ after)))


def _mistakes(model: Model, examples: list[Example]) -> set[Example]:
    return {each for each in examples if (model.score(each.command) >= model.threshold) != each.risky}


def _hash(*words: str) -> int:
    return zlib.crc32(ascii(words).encode())
