"""What every kind of route offers, and how it fails."""

from typing import Protocol

from msgspec import Struct

from shellguard.judge.interface import Shown, Waiting


class RouteError(Exception):
    """A route cannot answer. The same fault always has the same words, so that it is said only once."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause} (run: {fix})" if fix else cause)
        self.cause = cause
        self.fix = fix


class TooLongError(RouteError):
    def __init__(self) -> None:
        super().__init__("the command does not fit the model's window")


class NoScoreError(RouteError):
    """The model replied, but not with a score."""

    def __init__(self, cause: str = "the model answered neither yes nor no") -> None:
        super().__init__(cause)


class CallContext(Struct):
    """How long the caller will wait for a score, and how to tell it of progress."""

    timeout: float
    load_timeout: float  # in its place, while the model loads
    waiting: Waiting | None
    notices: list[str]


class Scorer(Protocol):
    """One model. Its methods may be called from several threads."""

    def score(self, command: Shown, context: CallContext) -> float:
        """The chance, from 0 to 1, that the command is risky."""

    def threshold(self) -> float:
        """The score from which a command is risky, unless calibration or the config gives another."""

    def describe(self) -> str:
        """The model, its place and its size. Loads no language model; raises RouteError if it is missing."""

    def warm(self) -> None:
        """Starts loading the model."""

    def close(self) -> None: ...
