"""The long run: many generated lines, each run by a real shell and read by the checker."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from random import Random

from fuzz.lines import line, shrunk
from fuzz.referee import Match, Referee

SHELLS = ("bash", "zsh")
_BATCH = 50  # lines for one shell process


@dataclass
class Tally:
    lines: int = 0
    commands: Counter[Match] = field(default_factory=Counter)

    def share(self, match: Match) -> float:
        return self.commands[match] / max(1, self.commands.total())

    def __str__(self) -> str:
        shares = (f"  {self.commands[match]:9,} {self.share(match):6.1%}  {match}" for match in Match)
        return "\n".join((f"{self.lines:,} lines ran {self.commands.total():,} commands, found:", *shares))


def faults(referee: Referee, count: int, seed: int, tally: Tally) -> Iterator[str]:
    """Describes each line that ran a command which the checker missed, once it is shrunk."""
    for batch, start in enumerate(range(0, count, _BATCH)):
        shell = SHELLS[batch % len(SHELLS)]
        derivations = [line(shell, Random(f"{seed} {at}")) for at in range(start, min(start + _BATCH, count))]
        compared = referee.compare(list(map(str, derivations)), shell)
        for derivation, commands in zip(derivations, compared, strict=True):
            matches = [match for _, match in commands]
            tally.lines += 1
            tally.commands.update(matches)
            if Match.MISSED in matches:
                text = str(shrunk(derivation, partial(_first_faulty, referee, shell)))
                yield f"{shell}: {text!r}\n    missed: {missed(referee, text, shell)}"


def missed(referee: Referee, text: str, shell: str) -> list[tuple[str, ...]]:
    return [ran.argv for ran, match in referee.compare([text], shell)[0] if match is Match.MISSED]


def _first_faulty(referee: Referee, shell: str, texts: list[str]) -> int | None:
    return next((index for index, text in enumerate(texts) if missed(referee, text, shell)), None)
