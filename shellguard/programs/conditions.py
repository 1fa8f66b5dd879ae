"""The part of a condition that is about a command's words."""

from collections.abc import Callable
from functools import cache

from shellguard.programs.invocation import Invocation
from shellguard.programs.patterns import listed, matcher, starts_with
from shellguard.programs.schema import Condition, Patterns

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


@cache
def _command_patterns(patterns: Patterns) -> list[tuple[Callable[[str], object], tuple[str, ...]]]:
    """Each as a test of the program, and the patterns of the words after it."""
    return [(matcher(first), tuple(rest)) for first, *rest in map(str.split, listed(patterns))]


def _is_command(invocation: Invocation, patterns: Patterns) -> bool:
    words = invocation.words
    for is_program, rest in _command_patterns(patterns):
        if (is_program(words[0]) or is_program(invocation.typed_program)) and starts_with(words, rest, 1):
            return True
    return False


def _has_only_options(invocation: Invocation, spelled: str) -> bool:
    options = invocation.options
    # All spellings of one option share one list of values.
    admitted = {
        (id(options[name]), value)
        for name, pattern in _option_terms(spelled)
        for value in options.get(name, ())
        if pattern is None or matcher(pattern)(value)
    }
    return all((id(values), value) in admitted for values in options.values() for value in values)


def fits(invocation: Invocation, when: Condition | None) -> bool:
    operands = invocation.operands
    return when is None or (
        (not when.command or _is_command(invocation, when.command))
        and (not when.options or all(_values_given(invocation, term) for term in when.options.split()))
        and not (when.except_command and _is_command(invocation, when.except_command))
        and not (when.without and _values_given(invocation, when.without))
        and (when.only_options is None or _has_only_options(invocation, when.only_options))
        and (not when.operand or any(map(matcher(when.operand), operands)))
        and not (when.without_operand and any(map(matcher(when.without_operand), operands)))
        and (not when.only_operands or all(map(matcher(when.only_operands), operands)))
        and len(operands) >= when.min_operands
        and (when.max_operands is None or len(operands) <= when.max_operands)
    )
