"""Reads a line with no folder, shell or config around it."""

from functools import cache

from shellguard.analysis import analyse
from shellguard.analysis.shown import shown_words
from shellguard.judge.interface import Shown
from shellguard.policy.catalogue import Catalogue
from shellguard.request import Request
from shellguard.workspace import Workspace

_catalogue = cache(Catalogue)


def shown_commands(line: str) -> tuple[Shown, ...]:
    """What a judge would be shown of the line if no rule or allowlist entry spoke for any of it."""
    request = Request(line, "/nonexistent", {})
    workspace = Workspace(request.cwd, request.environment)
    calls = analyse(request, _catalogue().programs, workspace, blind=True).calls
    typed = (call for call in calls if not (call.transparent or call.origin or call.is_plumbing))
    return tuple(dict.fromkeys(shown_words(call, workspace.home) for call in typed))
