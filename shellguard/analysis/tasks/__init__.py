"""Finds the shell commands that a task runner would take from a project's files. Nothing is run."""

from collections.abc import Callable

from shellguard.analysis.steps import ShellText
from shellguard.analysis.tasks.just import find_just_steps
from shellguard.analysis.tasks.make import find_make_steps
from shellguard.analysis.tasks.mise import find_mise_steps
from shellguard.analysis.tasks.package import find_package_steps
from shellguard.analysis.tasks.surroundings import Surroundings, Unreadable
from shellguard.programs.invocation import Invocation

_FINDERS = {
    "just": find_just_steps,
    "make": find_make_steps,
    "mise": find_mise_steps,
    "package": find_package_steps,
}


def find_steps(
    kind: str,
    invocation: Invocation,
    cwd: str,
    read: Callable[[str], str | None],
    variable: Callable[[str], str],
) -> list[ShellText] | None:
    """The steps in the order in which they would run, or None if the tasks could not be read."""
    try:
        return _FINDERS[kind](invocation, Surroundings(cwd, read, variable))
    except (Unreadable, RecursionError):
        return None
