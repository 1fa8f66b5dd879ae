"""Which of a line's earlier commands can be relied on."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from shellguard.analysis.calls import Call, Effect
from shellguard.programs.schema import Action
from shellguard.workspace.places import listed

_MOST_CALLS_IN_A_BRANCH = 8


def has_run(calls: Sequence[Call], earlier: int, later: int) -> bool:
    """Whether the earlier call has run, with no sign of failure, whenever the later one runs."""
    first, second = calls[earlier], calls[later]
    if earlier == later or earlier in second.after:
        return True
    # In `mkdir a && mv b a; rm b` the move runs, while in `make && mv b a; rm b` it may not.
    conditions = (calls[index] for index in first.after - second.after)
    return first.certain and second.certain and all(call.transparent or call.effects for call in conditions)


def runs_only_if_missing(calls: Sequence[Call], index: int, effect: Effect) -> bool:
    """As in `[ ! -f .env ] && echo … > .env`, or `[ -f .env ] || cp .env.example .env`."""
    call = calls[index]
    if effect.action not in (Action.WRITE, Action.COPY):
        return False
    # A call does not record its side of an `if`, but a template belongs where there is no file.
    copies_template = effect.source is not None and effect.source in listed("not_secrets")
    for at in reversed(range(max(index - _MOST_CALLS_IN_A_BRANCH, 0), index)):
        if calls[at + 1].certain and at not in call.after:
            break
        match calls[at].invocation.argv:
            case ["[" | "test", "!", "-e" | "-f", word, *rest] if word == effect.word and len(rest) < 2:
                return at in call.after or at == index - 1 or copies_template
            case ["[" | "test", "-e" | "-f", word, *rest] if word == effect.word and len(rest) < 2:
                return at not in call.after and copies_template
    return False


def feeders(calls: Sequence[Call], index: int) -> Iterator[int]:
    """The calls before this one in its pipeline, nearest first."""
    while index and calls[index].stdin is not None:
        yield (index := index - 1)


def is_made_from(calls: Sequence[Call], made: str, original: str) -> bool:
    """Whether one of these commands reads the original and prints into the other file."""
    return any(
        any(effect.path == made for effect in redirect.effects)
        and any(effect.action is Action.READ and effect.path == original for effect in command.effects)
        for redirect, command in pairwise(calls)
        if redirect.invocation.program == ">"
    )
