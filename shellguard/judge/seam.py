"""What the pipeline gives the judge, and what it gets back."""

from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct

from shellguard.programs.schema import Format

# One undecided command, unwrapped and resolved. Messages, patterns and written text are "<text>", a
# value that cannot be known is "<unknown>", and the home folder is "~".
Shown = tuple[str, ...]
# Called about twice a second during a slow call, with a line for the person. May raise, to give up.
Waiting = Callable[[str], None]


class RouteConfig(Format):
    """`[judge.route.NAME]` in the user's config."""

    kind: Literal["ollama", "openai", "systemone"]
    url: str
    model: str
    threshold: float = 0.5
    key_variable: str | None = None


class JudgeConfig(Format):
    """`[judge]` in the user's config."""

    use: tuple[str, ...] = ("builtin",)  # failover order; empty: no judge
    allow_remote: bool = False
    route: dict[str, RouteConfig] = {}


class Question(Struct, frozen=True):
    commands: tuple[Shown, ...]
    config: JudgeConfig
    environment: Mapping[str, str]  # the caller's SHELLGUARD_* variables, and the routes' keys


class Estimate(Struct, frozen=True):
    """About the riskiest of the commands. With no score, no route answered."""

    score: float | None = None
    risky: bool = False
    index: int = 0
    route: str = ""
    too_long: bool = False  # for every named route
    notices: tuple[str, ...] = ()
