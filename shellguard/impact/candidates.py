"""Files that a command may destroy though no effect names them. They are saved as a precaution."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.context.values import joined
from shellguard.workspace import paths, places

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

# These keep the cost for a line to a few milliseconds.
_MOST_WORDS = 50  # from one command or one text
_MOST_CALLS = 50
_MOST_PATHS = 20
_MOST_IN_FOLDER = 100
_MOST_BYTES = 1 << 20  # of one file, or of a folder's files together
_MOST_FILES = 300
_MOST_LISTED = 2_000

_PATH_ENDING = r"""[^\s\0'"`,;:=$()\[\]{}<>|&%]*"""


def named_by(impact: "Impact", unknown: Sequence[int]) -> Iterator[str]:
    """The user's small files and folders outside the project that these calls, or their code, name."""
    indexes = unknown[:_MOST_CALLS]
    calls = [impact.calls[index] for index in indexes]
    # A value that is not known was mostly computed from what the rest of the line names.
    if any(map(marks.has_opaque, (word for call in calls for word in call.invocation.argv))):
        calls += (call for index, call in enumerate(impact.calls[:_MOST_CALLS]) if index not in indexes)
    named = (path for call in calls if call.host == "here" for path in _paths_in(impact, call))
    in_scripts = (
        joined(folder, path)
        for text, folder in impact.files.scripts.items()
        for path in _paths_in_text(impact, text)
    )
    existing = (path for each in dict.fromkeys(chain(named, in_scripts)) for path in _matches(impact, each))
    outside = dict.fromkeys(islice(_outside_project(impact, existing), _MOST_PATHS))
    return islice((file for path in outside for file in _files_if_small(impact, path)), _MOST_FILES)


def in_lists(impact: "Impact", call: Call) -> Iterator[str]:
    """For `rm $(cat list)`: the files outside the project that are listed in one that the line reads."""
    for path in sorted(impact.files.read)[:_MOST_WORDS] if call.host == "here" else ():
        if not (marks.has_mark(path) or places.is_secret(path)):
            lines = (impact.workspace.read_text(path) or "").splitlines()[:_MOST_LISTED]
            listed = (joined(call.cwd, line) for line in lines if line)
            yield from _outside_project(impact, filter(impact.disk.is_file, listed))


def _paths_in(impact: "Impact", call: Call) -> Iterator[str]:
    if marks.has_wildcard(call.cwd):
        yield call.cwd
    words = [*call.invocation.argv[1:_MOST_WORDS], *call.assignments.values()]
    values = [word.partition("=")[2] if word.startswith("-") else word for word in words]
    for word in (*values, *_paths_in_text(impact, "\n".join([*words, call.stdin or ""]))):
        if word and "\n" not in word:
            yield joined(call.cwd, word)


def _paths_in_text(impact: "Impact", text: str) -> Iterator[str]:
    """Those that start with `../`, `~/` or the home folder."""
    home = impact.workspace.home
    for start in ("../", "~/", f"{home}/"):
        for found in islice(re.finditer(re.escape(start) + _PATH_ENDING, text), _MOST_WORDS):
            yield marks.from_pattern(home + found[0][1:] if start == "~/" else found[0])


def _matches(impact: "Impact", path: str) -> Iterator[str]:
    """A path that is partly unknown, or that `find` searches, stands for the folder that it starts with."""
    if marks.has_opaque(path) or marks.DESCEND in path:
        path = paths.split_at_marks(path)[0]
    if marks.has_wildcard(path):
        yield from islice(impact.walk().select(path), _MOST_PATHS)
    elif impact.disk.exists(path):
        yield path


def _outside_project(impact: "Impact", existing: Iterable[str]) -> Iterator[str]:
    kinds = impact.kinds
    for path in map(impact.disk.resolved, existing):
        if not (kinds.in_project(path) or kinds.holds_project(path) or kinds.is_disposable(path)):
            yield path


def _files_if_small(impact: "Impact", path: str) -> list[str]:
    if paths.is_within(path, impact.kinds.home):
        walk = impact.walk(
            lambda folder: folder.endswith("/.git") or impact.kinds.is_expendable_folder(folder)
        )
        files = list(islice(walk.files(path), _MOST_IN_FOLDER + 1))
        with suppress(OSError):
            if len(files) <= _MOST_IN_FOLDER and sum(os.lstat(file).st_size for file in files) <= _MOST_BYTES:
                return [file for file in files if not places.is_secret(file)]
    return []
