"""The part of a condition that is about a command's words."""

from collections.abc import Callable
from functools import cache

from shellguard.programs.invocation import Invocation
from shellguard.programs.patterns import listed, matcher, starts_with
from shellguard.programs.schema import Condition, Patterns

Check = Callable[[Invocation], object]

_SWITCHED_OFF = frozenset({"false", "none", "no", "0"})


@cache
def _option_terms(spelled: str) -> tuple[tuple[str, str | None], ...]:
    """`-f|--method=PUT|DELETE` as names and value patterns; a bare choice is one more value."""
    terms: list[tuple[str, str | None]] = []
    for choice in "|".join(spelled.split()).split("|"):
        name, equals, value = choice.partition("=")
        if terms and terms[-1][1] is not None and not choice.startswith(("-", "+", "^")):
            terms.append((terms[-1][0], choice))
        elif name:
            terms.append((name, value if equals else None))
    return tuple(terms)


def _values_given(invocation: Invocation, spelled: str) -> list[str]:
    options = invocation.options
    return [
        value
        for name, pattern in (_option_terms(spelled) if options else ())
        if name in options
        for value in options[name]
        if pattern is None or matcher(pattern)(value)
    ]


def is_dry_run(invocation: Invocation) -> bool:
    description = invocation.description
    if description is None or not description.dry_run:
        return False
    if _values_given(invocation, f"--no-dry-run {description.dry_run_unless}"):
        return False
    values = _values_given(invocation, description.dry_run)
    return bool(values) and values[-1].lower() not in _SWITCHED_OFF


def _names_command(patterns: Patterns) -> Check:
    split = [(matcher(first), tuple(rest)) for first, *rest in map(str.split, listed(patterns))]

    def check(invocation: Invocation) -> bool:
        words = invocation.words
        for is_program, rest in split:
            if (is_program(words[0]) or is_program(invocation.typed_program)) and starts_with(words, rest, 1):
                return True
        return False

    return check


def _has_options(spelled: str) -> Check:
    terms = spelled.split()
    return lambda invocation: all(_values_given(invocation, term) for term in terms)


def _has_only_options(spelled: str) -> Check:
    terms = _option_terms(spelled)

    def check(invocation: Invocation) -> bool:
        options = invocation.options
        # All spellings of one option share one list of values.
        admitted = {
            (id(options[name]), value)
            for name, pattern in terms
            for value in options.get(name, ())
            if pattern is None or matcher(pattern)(value)
        }
        return all((id(values), value) in admitted for values in options.values() for value in values)

    return check


def _has_operand(patterns: Patterns) -> Check:
    return lambda invocation: any(map(matcher(patterns), invocation.operands))


def _negated(check: Check) -> Check:
    return lambda invocation: not check(invocation)


@cache
def _checks(when: Condition) -> tuple[Check, ...]:
    most = when.max_operands
    candidates: tuple[tuple[object, Check], ...] = (
        (when.command, _names_command(when.command)),
        (when.options, _has_options(when.options)),
        (when.except_command, _negated(_names_command(when.except_command))),
        (when.without, lambda invocation: not _values_given(invocation, when.without)),
        (when.only_options is not None, _has_only_options(when.only_options or "")),
        (when.operand, _has_operand(when.operand)),
        (when.without_operand, _negated(_has_operand(when.without_operand))),
        (when.only_operands, lambda invocation: all(map(matcher(when.only_operands), invocation.operands))),
        (when.min_operands, lambda invocation: len(invocation.operands) >= when.min_operands),
        (most is not None, lambda invocation: len(invocation.operands) <= (most or 0)),
    )
    return tuple(check for given, check in candidates if given)


def fits(invocation: Invocation, when: Condition | None) -> bool:
    if when is not None:
        for check in _checks(when):
            if not check(invocation):
                return False
    return True
