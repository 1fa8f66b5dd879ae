"""Which model is adopted, with a learner that is simple enough to predict. tests/cli runs the real one."""

import pytest
from msgspec import Struct

from shellguard.errors import UserError
from shellguard.judge.builtin.examples import Example
from shellguard.judge.quality import teaching
from shellguard.judge.quality.figures import Comparison
from shellguard.judge.quality.labelled import LabelledLine

GENERAL = [Example((f"tool{n}", verb), verb == "purge") for n in range(40) for verb in ("purge", "list")]


class Vote(Struct):
    """Judges a command by the examples that share its verb."""

    examples: list
    threshold: float = 0.5

    def score(self, command):
        return sum(e.weight * (1 if e.risky else -1) for e in self.examples if e.command[1] == command[1])


@pytest.fixture(autouse=True)
def learner(monkeypatch):
    monkeypatch.setattr(teaching, "shipped_examples", lambda: GENERAL)
    monkeypatch.setattr(teaching, "fit", Vote)


def cases(verb, risky):
    return [LabelledLine(((f"own{n}", verb),), risky) for n in range(8)]


def test_a_model_that_learns_something_is_fitted_to_every_case():
    result = teaching.teach(cases("zorp", True) + cases("list", False))
    assert result.own == Comparison(cases=4, before=2, after=0)
    assert len(result.model.examples) == len(GENERAL) + 16


def test_labels_that_spoil_other_programs_are_refused():
    result = teaching.teach(cases("purge", False))
    assert (result.own.passed, result.general.passed, result.model) == (True, False, None)


def test_the_users_label_overrules_a_shipped_one():
    result = teaching.teach(
        [*cases("list", False), LabelledLine((("tool0", "purge"),), False), *cases("purge", True)]
    )
    assert [e.risky for e in result.model.examples if e.command == ("tool0", "purge")] == [False]


def test_a_stopped_line_does_not_condemn_its_harmless_parts():
    line = LabelledLine((("own0", "list"), ("own0", "zorp")), True)
    labels = {e.command: e.risky for e in teaching.teach([line, *cases("list", False)]).model.examples}
    assert (labels["own0", "list"], labels["own0", "zorp"]) == (False, True)


def test_too_few_commands_cannot_be_tested():
    with pytest.raises(UserError, match="at least 4 different labelled commands, not 1"):
        teaching.teach(cases("list", False)[:1] * 9)
