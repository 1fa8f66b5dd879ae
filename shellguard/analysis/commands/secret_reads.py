"""Whether a program that prints only some lines of its files would print one that holds a secret."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.effects import STANDARD_STREAM
from shellguard.analysis.commands.line_filters import LineFilter, has, line_filter, search_patterns
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.values import joined
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action
from shellguard.programs.selectors import select
from shellguard.workspace import Workspace, paths
from shellguard.workspace.git_process import GitUnreadable
from shellguard.workspace.secret_files import files_below, is_fixture, read_head

_ALWAYS_RECURSIVE = ("rg", "ag", "ack", "git")
_RECURSIVE = "-r -R --recursive --dereference-recursive"
_ONLY_NAMES = "-l -L -c -q --name-only --files-with-matches --files-without-match --count --quiet"
_seeks_secret = re.compile(r"(?i)key|secret|token|passw|bearer|credential|^(?:sk[-_]|gh[pousr]_|AKIA)").search


def prints_secret(call: Call, scope: Scope, reads_secret: bool) -> bool | None:
    """None where that cannot be told. `reads_secret`: a file that the call names, or its input, holds one."""
    invocation, workspace, files = call.invocation, scope.trace.workspace, scope.trace.files
    if call.host != "here" or not (reads_secret or search_patterns(invocation)):
        return None
    searched = list(_searched(call, scope))
    if not (searched or reads_secret) or (is_printed := line_filter(invocation)) is None:
        return None
    for path in searched:
        if _shows(is_printed, path, scope) and not _is_left_out_by_git(path, call, scope):
            return True
    if not reads_secret:
        return None
    shown: list[bool | None] = []
    for word in _named(call, scope):
        found = workspace.matches(word, files.MOST_SCANNED) if marks.has_wildcard(word) else [word]
        if word == STANDARD_STREAM or not found:
            return None
        shown += [_shows(is_printed, paths.normalise(path), scope) for path in found]
    return any(shown) or (None if None in shown else False)


def _shows(is_printed: LineFilter, path: str, scope: Scope) -> bool | None:
    secret = scope.trace.files.secret_lines(path)
    if secret is None or (text := read_head(path) if secret else "") is None:
        return None
    lines = text.removesuffix("\n").split("\n")
    return any(is_printed(lines, index) for index in secret if index < len(lines))


def _named(call: Call, scope: Scope) -> list[str]:
    piped = scope.stdin.file if scope.stdin and scope.stdin.file_host == "here" else None
    read = (effect.path for effect in call.effects if effect.action is Action.READ)
    return [piped or path if path == STANDARD_STREAM else path for path in read]


def _searched(call: Call, scope: Scope) -> Iterator[str]:
    """The files with a secret that a search meets in folders. Only likely ones are opened."""
    invocation, workspace, files = call.invocation, scope.trace.workspace, scope.trace.files
    patterns = search_patterns(invocation)
    if not patterns or has(invocation, _ONLY_NAMES):
        return
    others = files.MOST_SCANNED if any(map(_seeks_secret, patterns)) else 0
    for root, name in _roots(call, workspace):
        skips = _matching(select(invocation, "--exclude-dir"), root)
        marked = (path for path in files.marked if paths.is_within(path, root))
        for path in (*marked, *files_below(workspace.disk, root, skips, others)):
            is_searched = fnmatchcase(os.path.basename(path), name) and not is_fixture(path, root)
            if is_searched and files.secret_lines(path) and _passes_filters(path, root, invocation):
                yield path


def _roots(call: Call, workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Each folder that is searched, with a pattern for the names of the files."""
    invocation = call.invocation
    is_recursive = invocation.program in _ALWAYS_RECURSIVE or has(invocation, _RECURSIVE)
    words = invocation.operands[0 if has(invocation, "-e") else 1 :]
    takes_input = call.stdin is not None and invocation.program in ("rg", "ag", "ack")
    for word in words or (["."] if is_recursive and not takes_input else []):
        folder, descends, below = joined(call.cwd, word).partition(marks.DESCEND)
        if marks.has_opaque(folder) or not (descends or is_recursive):
            continue
        found = workspace.matches(folder, 20) if marks.has_wildcard(folder) else [folder]
        for root in map(workspace.disk.resolved, found or ()):
            yield root, marks.as_pattern(os.path.basename(below)) or "*"


def _matching(globs: Sequence[str], root: str) -> Callable[[str], bool]:
    """Whether a glob matches a path below the root, its name, or a folder on the way to it."""
    plain = [marks.shown(glob).removeprefix("**/").removeprefix("./").rstrip("/") for glob in globs]
    for _ in range(2):  # ripgrep reads `*.{js,ts}` itself
        choices = ((glob, re.search(r"\{([^{}]*)}", glob)) for glob in plain)
        plain = [
            glob.replace(found[0], one, 1) if found else glob
            for glob, found in choices
            for one in (found[1].split(",") if found else [""])
        ]

    def matches(path: str) -> bool:
        name = path[len(root) :].lstrip("/")
        return any(fnmatchcase(part, glob) for glob in plain for part in (name, *name.split("/")))

    return matches


def _passes_filters(path: str, root: str, invocation: Invocation) -> bool:
    globs = select(invocation, "--include -g --iglob")
    wanted = [glob for glob in globs if not glob.startswith("!")]
    wanted += [f"*.{kind}" for kind in select(invocation, "-t")]  # most types are named after their suffix
    unwanted = select(invocation, "--exclude") + [glob[1:] for glob in globs if glob.startswith("!")]
    if _matching(unwanted, root)(path) or (wanted and not _matching(wanted, root)(path)):
        return False
    skips_hidden = invocation.program in ("rg", "ag") and not (wanted or has(invocation, "--hidden -."))
    return not (skips_hidden and "/." in path[len(root) :] and _unrestricted(invocation) < 2)


def _unrestricted(invocation: Invocation) -> int:
    return len(select(invocation, "-u --unrestricted")) * (2 if invocation.program == "ag" else 1)


def _is_left_out_by_git(path: str, call: Call, scope: Scope) -> bool:
    """Whether git tells the search to leave the file out."""
    invocation = call.invocation
    repository = scope.trace.workspace.repository(os.path.dirname(path))
    reads_all = has(invocation, "--no-ignore --no-ignore-vcs --no-index") or _unrestricted(invocation)
    # One of ripgrep's globs that names a file outweighs .gitignore.
    is_named = any(fnmatchcase(os.path.basename(path), glob) for glob in select(invocation, "-g --iglob"))
    if repository is None or invocation.program in ("grep", "ack") or reads_all or is_named:
        return False
    with suppress(GitUnreadable):
        if invocation.program == "git" and not has(invocation, "--untracked"):
            return not repository.tracks(path)
        return bool(repository.git.read("check-ignore", "--no-index", "--", path))  # it fails if not ignored
    return False
