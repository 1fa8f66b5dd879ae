"""The pieces of a sentence on what is at stake."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

from shellguard import marks
from shellguard.workspace import Workspace, paths

NAMES_SHOWN = 3
_UNITS = (("GB", 10**9), ("MB", 10**6), ("kB", 10**3))


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def size(total: int) -> str:
    fitting = (f"{total / factor:.0f} {unit}" for unit, factor in _UNITS if total >= factor)
    return next(fitting, counted(total, "byte"))


def first_few(items: Sequence[str]) -> str:
    return ", ".join([*items[:NAMES_SHOWN], "…"] if len(items) > NAMES_SHOWN else items)


def file_names(workspace: Workspace, files: Iterable[str]) -> str:
    """The first few, as the user would type them."""
    cwd, home = map(workspace.disk.resolved, (workspace.cwd, workspace.home))

    def typed(path: str) -> str:
        if paths.is_within(path, cwd):
            return os.path.relpath(path, cwd)
        return f"~/{os.path.relpath(path, home)}" if paths.is_within(path, home) else path

    return marks.shown(first_few([typed(path) for path in islice(files, NAMES_SHOWN + 1)]))
