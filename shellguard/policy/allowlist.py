"""The second stage: whether a call plainly only reads, or only adds."""

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.values import is_installed_program
from shellguard.policy.catalogue import Applicable, Catalogue, actions
from shellguard.policy.losses import Survey
from shellguard.policy.matching import holds
from shellguard.policy.schema import Allowed
from shellguard.programs.schema import Action


def is_allowlisted(catalogue: Catalogue, applicable: Applicable, survey: Survey, index: int) -> bool:
    call = survey.calls[index]
    if call.is_plumbing:
        return True
    if any(map(catalogue.is_steering, call.assignments)):
        return False
    if call.transparent and not call.effects:
        return True
    if not is_installed_program(call.invocation.argv[0]):
        return False
    return any(_admits(entry, survey, index) for entry in applicable.allowed)


def _admits(entry: Allowed, survey: Survey, index: int) -> bool:
    call = survey.calls[index]
    if holds(entry, survey, index) is None or _may_hide_option(entry, call):
        return False
    changes = [effect for effect in call.effects if effect.action is not Action.READ]
    if entry.effect and not changes:
        return False
    return all(
        effect.action in actions(entry) and holds(entry, survey, index, effect) is not None
        for effect in changes
    )


def _may_hide_option(entry: Allowed, call: Call) -> bool:
    """`sort $x` is `sort -o FILE` if the value says so."""
    invocation = call.invocation
    if not (entry.without or entry.without_operand or entry.except_command or entry.only_options is not None):
        return False
    return any(word and word[0] in marks.OPAQUE for word in invocation.operands[: invocation.dashes_at])
