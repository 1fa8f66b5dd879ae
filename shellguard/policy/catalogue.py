"""The shipped rules, allowlist and program descriptions, with a user's own, indexed by program."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import Generic, NamedTuple, TypeVar

import msgspec
import rtoml

from shellguard import locations
from shellguard.policy.detectors import SIGNS
from shellguard.policy.schema import Allowed, Rule, RuleFile
from shellguard.programs.patterns import is_glob, listed, matcher
from shellguard.programs.registry import Programs
from shellguard.programs.schema import Condition
from shellguard.verdict import STRICTNESS, Outcome

Item = TypeVar("Item")
Extras = tuple[bool, ...]  # whether a call has signs, statements and assignments, besides its words

_NOT_RULES = "places.toml"


@cache
def shipped_families() -> dict[str, RuleFile]:
    paths = sorted(path for path in locations.RULES.glob("*.toml") if path.name != _NOT_RULES)
    return {path.stem: msgspec.convert(rtoml.load(path), RuleFile) for path in paths}


def conditions(rule: Rule) -> tuple[Condition, ...]:
    return rule.when if isinstance(rule.when, tuple) else (rule.when,)


@cache
def actions(when: Condition) -> tuple[str, ...]:
    return tuple(re.findall(r"[^| ]+", when.effect))


class Clause(NamedTuple):
    """One of a rule's conditions, and the verdict that the rule has under the user's settings."""

    rule: Rule
    when: Condition
    verdict: Outcome


def _can_hold(when: Condition, extras: Extras) -> bool:
    needed = (when.detector in SIGNS, when.statement, when.assigns)
    return all(has or not needs for needs, has in zip(needed, extras, strict=True))


class Applicable(NamedTuple):
    """What can speak about one program. Clauses are strictest first."""

    on_command: dict[Extras, list[Clause]]  # those that can hold for a call with these extras
    on_effect: dict[str, list[Clause]]
    allowed: list[Allowed]


class _ByProgram(Generic[Item]):
    def __init__(self, entries: Iterable[tuple[Condition, Item]]) -> None:
        self._named: dict[str, list[tuple[int, Item]]] = defaultdict(list)
        self._globbed: list[tuple[str, int, Item]] = []
        for order, (when, item) in enumerate(entries):
            for pattern in listed(when.command) or ("*",):
                for name in pattern.partition(" ")[0].split("|"):
                    if is_glob(name):
                        self._globbed.append((name, order, item))
                    else:
                        self._named[name].append((order, item))

    def names(self) -> list[str]:
        return list(self._named)

    def find(self, names: tuple[str, ...]) -> list[Item]:
        found = {order: item for name in names for order, item in self._named.get(name, ())}
        found |= {order: item for glob, order, item in self._globbed if any(map(matcher(glob), names))}
        return [found[order] for order in sorted(found)]


class Catalogue:
    def __init__(
        self,
        own: RuleFile | None = None,
        verdicts: Mapping[str, Outcome] | None = None,
        floors: Mapping[str, Outcome] | None = None,
    ) -> None:
        files = [*shipped_families().values(), own or RuleFile()]
        self._verdicts, self._floors = verdicts or {}, floors or {}
        self.rules = [rule for file in files for rule in file.rule]
        self.is_steering = matcher(tuple(name for file in files for name in file.steering_variables))
        self._clauses = _ByProgram(
            (when, Clause(rule, when, self.verdict(rule))) for rule in self.rules for when in conditions(rule)
        )
        descriptions = {name: value for file in files for name, value in file.program.items()}
        self.programs = Programs(descriptions, self._clauses.names())
        self._allowed = _ByProgram((entry, entry) for file in files for entry in file.allow)
        self.applicable = lru_cache(maxsize=2048)(self._applicable)
        self._indexed = cache(_index)  # most programs have just the rules that name no program

    def verdict(self, rule: Rule) -> Outcome:
        chosen = self._verdicts.get(rule.id, rule.verdict)
        return max(chosen, self._floors.get(rule.id, chosen), key=STRICTNESS.__getitem__)

    def _applicable(self, *names: str) -> Applicable:
        return Applicable(*self._indexed(tuple(self._clauses.find(names))), self._allowed.find(names))


def _index(found: tuple[Clause, ...]) -> tuple[dict[Extras, list[Clause]], dict[str, list[Clause]]]:
    clauses = sorted(found, key=lambda clause: -STRICTNESS[clause.verdict])
    plain = [clause for clause in clauses if not clause.when.effect]
    on_command = {
        extras: [clause for clause in plain if _can_hold(clause.when, extras)]
        for extras in product((False, True), repeat=3)
    }
    # A rule about an effect that the user has loosened still comes before the broader ones below it.
    clauses.sort(key=lambda clause: -max(STRICTNESS[clause.verdict], STRICTNESS[clause.rule.verdict]))
    on_effect = defaultdict(list)
    for clause in clauses:
        for action in actions(clause.when):
            on_effect[action].append(clause)
    return on_command, dict(on_effect)
