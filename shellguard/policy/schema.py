"""The format of the files in rules/, which a user's config shares."""

from shellguard.programs.schema import Condition, Description, Format
from shellguard.verdict import Outcome


class Rule(Format, frozen=True):
    """The strictest rule that matches decides; among equals, the first.

    An `allow` rule clears a command, so that it skips the judge. One with an `effect` clears just that
    effect, and the command is cleared once all its effects are.
    """

    id: str
    verdict: Outcome
    reason: str
    when: Condition | tuple[Condition, ...]  # any of them
    # Placeholders such as {command} and {target} are filled from the command, quoted for a shell.
    # {command} is the whole of it, and {command-without --force -f} leaves those options out.
    safer: str | None = None
    safer_when: Condition | None = None  # it is offered only for a command whose words fit this
    match: tuple[str, ...] = ()
    not_match: tuple[str, ...] = ()


class Allowed(Condition, frozen=True):
    """Commands that only read. One that also has an effect on a file is never allowlisted."""

    match: tuple[str, ...] = ()
    not_match: tuple[str, ...] = ()


class RuleFile(Format, frozen=True):
    program: dict[str, Description] = {}
    rule: tuple[Rule, ...] = ()
    allow: tuple[Allowed, ...] = ()
    # Variables that change what a program is or does: a command that is given one is not allowlisted.
    steering_variables: tuple[str, ...] = ()
