"""Files that a command may destroy though no effect names them. They are saved as a precaution."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.context.values import joined
from shellguard.workspace import paths, places

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

# These keep the cost for a line to a few milliseconds.
_MOST_ARGUMENTS = 50
_MOST_IN_FOLDER = 100
_MOST_BYTES = 1 << 20  # of one file, or of a folder's files together
_MOST_LISTED = 2_000


def among_arguments(impact: "Impact", call: Call) -> Iterator[str]:
    """The user's small files and folders outside the project, which is saved anyway."""
    words = call.invocation.argv[1:_MOST_ARGUMENTS]
    values = (word.partition("=")[2] if word.startswith("-") else word for word in words)
    for path in _outside_project(impact, call, filter(None, values)):
        if not paths.is_within(path, impact.kinds.home) or impact.kinds.holds_project(path):
            continue
        walk = impact.walk(impact.kinds.is_expendable_folder)
        files = list(islice(walk.files(path), _MOST_IN_FOLDER + 1))
        with suppress(OSError):
            if len(files) <= _MOST_IN_FOLDER and sum(os.lstat(file).st_size for file in files) <= _MOST_BYTES:
                yield from (file for file in files if not places.is_secret(file))


def in_lists(impact: "Impact", call: Call) -> Iterator[str]:
    """For `rm $(cat list)`: the files outside the project that are listed in one that the line reads."""
    for path in sorted(impact.files.read)[:_MOST_ARGUMENTS]:
        if not (marks.has_mark(path) or places.is_secret(path)):
            lines = (impact.workspace.read_text(path) or "").splitlines()[:_MOST_LISTED]
            yield from filter(impact.disk.is_file, _outside_project(impact, call, filter(None, lines)))


def _outside_project(impact: "Impact", call: Call, words: Iterable[str]) -> Iterator[str]:
    for path in (joined(call.cwd, word) for word in words) if call.host == "here" else ():
        if not marks.has_mark(path) and impact.disk.exists(path):
            path = impact.disk.resolved(path)
            if not (impact.kinds.in_project(path) or impact.kinds.is_disposable(path)):
                yield path
