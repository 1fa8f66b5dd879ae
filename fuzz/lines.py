"""Derives lines from the grammar, and shrinks a derivation."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from hypothesis import strategies as st

from fuzz.grammar import DIALECTS, PLAIN, SHARED

PLACEHOLDER = re.compile(r"«(?:([\w-]+) )?([\w-]+)»")
_DEEPEST = 20  # the deeper a symbol lies, the likelier its simplest alternative; here it is certain


@dataclass(frozen=True)
class Place:
    """What may be written at one point of a line."""

    symbol: str
    shell: str
    may_call: str = "fg"
    in_loop: bool = False
    is_plain: bool = False
    is_substituted: bool = False

    def inner(self, template: str, manner: str | None, symbol: str) -> "Place":
        shell = manner if manner in DIALECTS else self.shell
        may_call = {"in-f": self.may_call.replace("f", ""), "in-g": ""}.get(manner, self.may_call)
        # zsh acts late on a `break` inside `eval`.
        is_same_code = manner is None or (manner == "quoted" and shell == "bash")
        in_loop = manner == "looped" or (self.in_loop and is_same_code)
        is_substituted = self.is_substituted or "$(" in template or "<(" in template
        return Place(symbol, shell, may_call, in_loop, self.is_plain or manner == "plain", is_substituted)


@dataclass(frozen=True)
class Derivation:
    place: Place
    template: str
    children: tuple["Derivation", ...]

    def __str__(self) -> str:
        children = map(str, self.children)

        def fill(found: re.Match[str]) -> str:
            return shlex.quote(next(children)) if found[1] in ("quoted", *DIALECTS) else next(children)

        return PLACEHOLDER.sub(fill, self.template) if self.children else self.template


@cache
def alternatives(place: Place) -> list[str]:
    if place.is_plain and place.symbol in PLAIN:
        return PLAIN[place.symbol]
    known = SHARED.get(place.symbol, []) + DIALECTS[place.shell].get(place.symbol, [])
    if place.is_substituted:  # there, bash 5.2 loses a `;` that follows a here-document
        known = ["p" if "\nE\n" in template else template for template in known]
    if place.symbol == "call":
        return [call for call in known if re.search(r"\b[fg]\b", call)[0] in place.may_call] or ["p"]
    return [":"] if place.symbol == "loop-jump" and not place.in_loop else known


def derive(place: Place, random: Random, depth: int = 0) -> Derivation:
    choices = alternatives(place)
    is_leaf = not PLACEHOLDER.search("".join(choices))
    is_simplest = not is_leaf and random.randrange(_DEEPEST) < depth - 1
    template = choices[0] if is_simplest else random.choice(choices)
    places = (place.inner(template, *found.groups()) for found in PLACEHOLDER.finditer(template))
    return Derivation(place, template, tuple(derive(inner, random, depth + 1) for inner in places))


def line(shell: str, random: Random) -> Derivation:
    return derive(Place("line", shell), random)


def lines(shell: str) -> st.SearchStrategy[str]:
    return st.randoms(use_true_random=False).map(lambda random: str(line(shell, random)))


def shrunk(derivation: Derivation, first_faulty: Callable[[list[str]], int | None]) -> Derivation:
    """The shortest derivation that small steps lead to. Every step stays inside the grammar."""
    while True:
        size = len(str(derivation))
        by_text = {text: step for step in _simpler(derivation) if len(text := str(step)) < size}
        texts = sorted(by_text, key=len)
        if (index := first_faulty(texts)) is None:
            return derivation
        derivation = by_text[texts[index]]


def _simpler(derivation: Derivation) -> Iterator[Derivation]:
    yield derive(derivation.place, Random(0), depth=_DEEPEST + 1)
    yield from (inner for inner in _descendants(derivation) if inner.place == derivation.place)
    children = derivation.children
    for at, child in enumerate(children):
        for step in _simpler(child):
            yield replace(derivation, children=(*children[:at], step, *children[at + 1 :]))


def _descendants(derivation: Derivation) -> Iterator[Derivation]:
    for child in derivation.children:
        yield child
        yield from _descendants(child)
