"""The second stage: whether a call plainly only reads, or only adds."""

from shellguard import marks
from shellguard.analysis.context.values import is_installed_program
from shellguard.impact import Impact
from shellguard.policy.catalogue import Applicable, Catalogue, actions
from shellguard.policy.matching import holds
from shellguard.policy.schema import Allowed
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action


def is_allowlisted(catalogue: Catalogue, applicable: Applicable, impact: Impact, index: int) -> bool:
    call = impact.calls[index]
    if call.is_plumbing:
        return True
    for name in filter(catalogue.is_steering, call.assignments):
        turns_paging_off = name.endswith("PAGER") and call.assignments[name] in ("", "cat")
        if not turns_paging_off:
            return False
    if call.transparent and not call.effects:
        return True
    if not is_installed_program(call.invocation.argv[0]):
        return False
    return any(_admits(entry, impact, index) for entry in applicable.allowed)


def _admits(entry: Allowed, impact: Impact, index: int) -> bool:
    call = impact.calls[index]
    if holds(entry, impact, index) is None:
        return False
    if _may_hide_option(entry, call.invocation) or _may_hide_operands(entry, call.invocation):
        return False
    changes = [effect for effect in call.effects if effect.action is not Action.READ]
    if entry.effect and not changes:
        return False
    return all(
        effect.action in actions(entry) and holds(entry, impact, index, effect) is not None
        for effect in changes
    )


def _may_hide_option(entry: Allowed, invocation: Invocation) -> bool:
    """`sort $x` and `sort -$x` are `sort -o FILE` if the value says so."""
    if not (entry.without or entry.without_operand or entry.except_command or entry.only_options is not None):
        return False
    return (
        any(word and word[0] in marks.OPAQUE for word in invocation.operands[: invocation.dashes_at])
        or any(map(marks.has_opaque, invocation.options))
        or _may_outlast_dashes(invocation)
    )


def _may_outlast_dashes(invocation: Invocation) -> bool:
    """In `--label -- --output=x`, the dashes may be a value that the description does not know of."""
    if invocation.dashes_at is None:
        return False
    escaped = invocation.operands[invocation.dashes_at :]
    word_before = invocation.argv[-len(escaped) - 2]
    return word_before.startswith("-") and any(word.startswith("-") for word in escaped)


def _may_hide_operands(entry: Allowed, invocation: Invocation) -> bool:
    """`uniq *.txt` replaces the second file that the wildcard finds."""
    return entry.max_operands is not None and (
        any(map(marks.has_wildcard, invocation.argv)) or any(map(marks.has_opaque, invocation.operands))
    )
