"""The public answer about one line."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    BLOCK = "block"


STRICTNESS = {Outcome.ALLOW: 0, Outcome.ASK: 1, Outcome.BLOCK: 2}


class Stage(StrEnum):
    RULE = "rule"
    ALLOWLIST = "allowlist"
    INJECTION = "injection"
    JUDGE = "judge"
    MODE = "mode"
    SYNTAX = "syntax"


@dataclass(frozen=True, slots=True)
class Verdict:
    """`verdict` and `stage` are strings too: `result.verdict == "allow"` works."""

    verdict: Outcome
    stage: Stage
    rule: str | None
    reason: str
    safer: str | None = None
    score: float | None = None
    saves: tuple[str, ...] = ()  # what a hook saves first; a folder stands for the only copies in it
