"""Fits a model to labelled commands. Run as a program, it retrains the shipped model."""

import shlex
import tomllib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from shellguard.judge.builtin.features import features
from shellguard.judge.builtin.model import SHIPPED_MODEL, Model
from shellguard.judge.builtin.words import Lexicon
from shellguard.judge.seam import Shown

DATA = Path(__file__).with_name("data")


class Example(Struct, frozen=True):
    command: Shown
    risky: bool
    weight: float = 1.0


def shipped_examples() -> list[Example]:
    lines = (line for path in sorted(DATA.glob("*.txt")) for line in path.read_text("utf-8").splitlines())
    return [
        Example(tuple(shlex.split(line[2:])), line[0] == "!") for line in lines if line[:2] in ("! ", ". ")
    ]


def shipped_lexicon() -> Lexicon:
    tables = tomllib.loads((DATA / "lexicon.toml").read_text("utf-8"))
    return Lexicon(
        **{
            name: {word: kind for kind, words in table.items() for word in words.split()}
            for name, table in tables.items()
        }
    )


def fit(examples: Sequence[Example]) -> Model:
    lexicon = shipped_lexicon()
    columns = DictVectorizer()
    rows = columns.fit_transform(dict.fromkeys(features(each.command, lexicon), 1) for each in examples)
    learner = LogisticRegression(max_iter=1000)
    learner.fit(rows, [each.risky for each in examples], [each.weight for each in examples])
    weights = dict(zip(columns.feature_names_, learner.coef_[0].round(3).tolist(), strict=True))
    return Model(lexicon, weights, float(learner.intercept_[0]), threshold=0.6)


if __name__ == "__main__":
    fit(shipped_examples()).save(SHIPPED_MODEL)
