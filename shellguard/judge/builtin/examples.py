"""The labelled commands and the lexicon that the shipped model is made from."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import rtoml
from msgspec import Struct

from shellguard.judge.builtin.words import Lexicon
from shellguard.judge.interface import Shown

DATA = Path(__file__).with_name("data")
_LABELS = {"!": True, ".": False}


class Example(Struct, frozen=True):
    command: Shown
    risky: bool
    weight: float = 1.0


def read_examples(path: Path) -> Iterator[Example]:
    """A line is `! risky command`, `. safe command`, `# comment` or blank."""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            label, program, *arguments = shlex.split(line)
            yield Example((program, *arguments), _LABELS[label])
        except (KeyError, ValueError) as error:
            raise ValueError(f'{path}:{number}: expected "! " or ". ", then a well-quoted command') from error


def shipped_examples() -> list[Example]:
    """A command that several files hold counts once."""
    files = sorted(DATA.glob("*.txt"))
    return list(dict.fromkeys(example for path in files for example in read_examples(path)))


def shipped_lexicon() -> Lexicon:
    tables = rtoml.load(DATA / "lexicon.toml")

    def classes(table: str) -> dict[str, str]:
        return {word: kind for kind, words in tables[table].items() for word in words.split()}

    return Lexicon(
        classes("verbs"), classes("nouns"), classes("modifiers"), frozenset(tables["whole"].split())
    )
