"""A trained model: its file, and scoring. Nothing here imports what training needs."""

import math
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from shellguard.errors import UserError
from shellguard.files import write_atomically
from shellguard.judge.builtin.features import features
from shellguard.judge.builtin.words import Lexicon
from shellguard.judge.interface import Shown

SHIPPED_MODEL = Path(__file__).with_name("model.json")
FORMAT_VERSION = 1


class _Header(Struct):
    version: int


class Model(Struct, frozen=True):
    """Logistic regression. It carries its own lexicon, so that a saved model outlives edits to ours."""

    lexicon: Lexicon
    weights: dict[str, float]
    bias: float
    threshold: float
    version: int = FORMAT_VERSION

    @classmethod
    def load(cls, path: Path = SHIPPED_MODEL) -> Self:
        try:
            content = path.read_bytes()
            if msgspec.json.decode(content, type=_Header).version > FORMAT_VERSION:
                raise UserError(f"{path} was written by a newer shellguard; upgrade to use it.")
            return msgspec.json.decode(content, type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise UserError(f"Cannot read the model {path}: {error}") from error

    def save(self, path: Path) -> None:
        content = msgspec.json.format(msgspec.json.encode(self, order="sorted"), indent=1)
        write_atomically(path, content.decode() + "\n")

    def score(self, command: Shown) -> float:
        """The chance, from 0 to 1, that the command is risky."""
        weights = filter(None, map(self.weights.get, features(command, self.lexicon)))
        odds = self.bias + math.fsum(weights)  # exact, so the order of a set cannot change a score
        return (1 + math.tanh(odds / 2)) / 2
