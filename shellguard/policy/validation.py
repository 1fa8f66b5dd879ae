"""Finds the mistakes in a rule file that its types alone do not."""

import re
from collections.abc import Container, Iterable

from shellguard.errors import UserError
from shellguard.impact import FACTS
from shellguard.policy.catalogue import actions, conditions, shipped_families
from shellguard.policy.detectors import DETECTORS
from shellguard.policy.schema import RuleFile
from shellguard.programs.schema import Action, Condition, Description
from shellguard.programs.selectors import pickers


def validate(own: RuleFile, rule_ids: Iterable[str] = ()) -> None:
    """Check a user's rules, and the ids whose verdicts they set. Raises UserError."""
    known = {rule.id for file in shipped_families().values() for rule in file.rule}
    for rule in own.rule:
        if rule.id in known:
            raise UserError(f"rule {rule.id}: this id is taken; to change a rule's verdict, use [verdicts]")
        known.add(rule.id)
    _require("verdicts", "rule", rule_ids, known)
    validate_format(own)


def validate_format(file: RuleFile) -> None:
    for rule in file.rule:
        for when in conditions(rule):
            _check_condition(f"rule {rule.id}", when)
    for position, entry in enumerate(file.allow):
        _check_condition(f"allow[{position}]", entry)
    for name, description in file.program.items():
        try:
            _check_description(description)
        except (UserError, re.error) as error:
            raise UserError(f"program.{name}: {error}") from error


def _require(key: str, kind: str, names: Iterable[str], known: Container[str]) -> None:
    for name in names:
        if name not in known:
            raise UserError(f"{key}: there is no {kind} named {name!r}")


def _check_condition(key: str, when: Condition) -> None:
    if not (when.command or when.effect or when.detector or when.assigns or when.statement or when.operand):
        raise UserError(f"{key}: it names no command, so it would match every one")
    if when.target and not when.effect:
        raise UserError(f"{key}: a target needs an effect")
    _require(key, "effect", actions(when), frozenset(Action))
    _require(key, "fact", re.findall(r"[^|! ]+", when.target), FACTS)
    _require(key, "detector", filter(None, [when.detector]), DETECTORS)


def _check_description(description: Description) -> None:
    selectors = [description.chdir, description.data, description.sends]
    for effect in description.effects:
        selectors += [effect.on, effect.source]
        if effect.extract and not re.compile(effect.extract).groups:
            raise UserError(f"extract {effect.extract!r} has no group")
    for run in description.runs:
        selectors += [run.code, run.file, run.arguments, run.mounts, run.workdir]
    for setting in description.settings:
        selectors.append(setting.file_option)
        if setting.pattern and not re.compile(setting.pattern).groups:
            raise UserError(f"pattern {setting.pattern!r} has no group")
    for selector in selectors:
        pickers(selector)
