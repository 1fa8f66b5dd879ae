"""The project that a command is run in."""

from shellguard.request import from_program
from shellguard.workspace import Workspace


def current_project() -> str | None:
    request = from_program("")
    return Workspace(request.cwd, request.environment).project
