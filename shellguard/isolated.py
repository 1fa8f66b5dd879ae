"""Reads a line with no folder, shell or config around it."""

from functools import cache

from shellguard.analysis import analyse
from shellguard.analysis.shown import shown_words
from shellguard.judge.interface import Shown
from shellguard.policy.catalogue import Catalogue
from shellguard.request import Request
from shellguard.workspace import Workspace

# Each needs a reader that is loaded on first use. They are only read.
_SAMPLES = (
    "(a)",
    "make --eval 'a: ; b' a; npm test",
    "python -c 'os.system(1)'; node -e 'execSync(1)'; psql -c 'select 1'; awk 1; sed p",
)

_catalogue = cache(Catalogue)


def shown_commands(line: str) -> tuple[Shown, ...]:
    """What a judge would be shown of the line if no rule or allowlist entry spoke for any of it."""
    request = Request(line, "/nonexistent", {})
    workspace = Workspace(request.cwd, request.environment)
    calls = analyse(request, _catalogue().programs, workspace, blind=True).calls
    typed = (call for call in calls if not (call.transparent or call.origin or call.is_plumbing))
    return tuple(dict.fromkeys(shown_words(call, workspace.home) for call in typed))


def load_readers() -> None:
    """Spares the first line of each kind the wait for bashlex, or for another language's reader."""
    for line in _SAMPLES:
        shown_commands(line)
