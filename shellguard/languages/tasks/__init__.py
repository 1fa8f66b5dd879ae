"""Finds the shell commands that a task runner would take from a project's files. Nothing is run."""

from collections.abc import Callable
from importlib import import_module

from shellguard.languages.steps import ShellText
from shellguard.languages.tasks.surroundings import PastLimit, Surroundings, Unreadable
from shellguard.programs.invocation import Invocation


def find_steps(
    kind: str,
    invocation: Invocation,
    cwd: str,
    read: Callable[[str], str | None],
    variable: Callable[[str], str],
) -> list[ShellText] | None:
    """The steps, in order; None if there is no such task. Raises PastLimit."""
    # Each kind has a module of its name, loaded only when a line needs it.
    find: Callable[[Invocation, Surroundings], list[ShellText]] = import_module(f"{__name__}.{kind}").find
    try:
        return find(invocation, Surroundings(cwd, read, variable))
    except Unreadable:
        return None
    except RecursionError as error:
        raise PastLimit from error
