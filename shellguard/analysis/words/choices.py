"""Evaluating a command once for each value that its variables may have."""

from collections.abc import Iterable
from itertools import product

from msgspec.structs import replace

from shellguard.analysis.context.processes import Evaluation
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import ARGUMENTS, CWD, Result, State, merge_results
from shellguard.analysis.context.variables import Choice
from shellguard.analysis.limits import MOST_ALTERNATIVES
from shellguard.syntax import tree

Expandable = tree.Word | tree.Assignment | tree.Redirect


def names_in(expandables: Iterable[Expandable]) -> list[str]:
    """The variables that these name directly; a substitution's commands look after their own."""
    names: list[str] = []
    for item in expandables:
        if isinstance(item, tree.Word):
            for part in item.parts:
                if type(part) is tree.Parameter:
                    is_positional = part.name in ("*", "#") or (part.name.isdecimal() and part.name != "0")
                    names.append(ARGUMENTS if is_positional else part.name)
                    names += names_in(part.operands) if part.operands else ()
        elif isinstance(item, tree.Redirect):
            names += names_in([item.target])
        else:
            names += names_in(item.value if isinstance(item.value, tuple) else [item.value])
    return names


def for_each_choice(
    expandables: Iterable[Expandable], evaluate: Evaluation, state: State, scope: Scope
) -> Result:
    choices: dict[str, Choice] = {}
    count = 1
    for name in (CWD, "IFS", *names_in(expandables)):
        stored = state.variables.get(name)
        if isinstance(stored, Choice) and name not in choices:
            combinations = count * len(stored.alternatives)
            if combinations <= MOST_ALTERNATIVES:  # one that does not fit is read as unknown
                choices[name], count = stored, combinations
    if not choices:
        return evaluate(state, scope)
    for name, choice in choices.items():
        scope.note_read(name, choice)
    scope = replace(scope, repeats=scope.repeats * count)
    return merge_results(
        evaluate(state.assign(dict(zip(choices, values, strict=True))), scope.conditional())
        for values in product(*(choice.alternatives for choice in choices.values()))
    )
