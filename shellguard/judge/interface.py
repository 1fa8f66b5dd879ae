"""What the pipeline gives the judge, and what it gets back."""

from collections.abc import Callable, Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from shellguard.programs.schema import Format

# One undecided command, unwrapped and resolved. Messages, patterns and written text are "<text>", a
# value that cannot be known is "<unknown>", and the home folder is "~".
Shown = tuple[str, ...]
# Called about twice a second during a slow call, with a line for the person. May raise CallerGone.
Waiting = Callable[[str], None]
Probability = Annotated[float, Meta(ge=0, le=1)]
ServerKind = Literal["ollama", "openai", "systemone"]

DEFAULT_WINDOW = 4096


class RouteConfig(Format, frozen=True):
    """`[judge.route.NAME]` in the user's config."""

    kind: ServerKind
    url: str
    model: str
    threshold: Probability | None = None
    key_variable: str | None = None
    window: Annotated[int, Meta(ge=1024)] = DEFAULT_WINDOW  # the model's context, in tokens


class JudgeConfig(Format, frozen=True):
    """`[judge]` in the user's config."""

    use: tuple[str, ...] = ("builtin",)  # failover order; empty: no judge
    allow_remote: bool = False
    timeout: Annotated[float, Meta(gt=0, le=600)] = 10  # seconds for one answer from a loaded model
    thresholds: dict[str, Probability] = field(default_factory=dict)  # by route, in place of its own
    route: dict[str, RouteConfig] = field(default_factory=dict)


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
    threshold: float = 0.5  # the score from which that route asks
    too_long: bool = False  # for every named route that could be asked
    notices: tuple[str, ...] = ()
