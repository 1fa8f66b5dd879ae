"""What the supervisor needs from a language model, wherever it runs."""

from typing import Protocol

from shellguard.judge.scorer import RouteError

# Hanging up aborts a load, so a call that starts one is kept open long after its line has gone on.
LOAD_SECONDS = 600


class NoAnswerError(RouteError):
    """The call used up its time. After several in a row, the route is paused."""

    def __init__(self, cause: str = "it timed out") -> None:
        super().__init__(cause)


class Backend(Protocol):
    """Its methods block, and raise RouteError."""

    def describe(self) -> str:
        """The model, where it runs and its size."""

    def revision(self) -> object:
        """Cached answers hold while this stays equal."""

    def prepare(self) -> bool:
        """Makes sure that a command may be sent, and tells whether the model has yet to be loaded."""

    def ask(self, command: str, timeout: float) -> float: ...

    def close(self) -> None: ...


def file_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
