"""The secrets that a commit or a push would add to a history."""

import codecs
import os
import re
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from shellguard import marks
from shellguard.analysis.context.values import is_sensitive
from shellguard.impact import wording
from shellguard.impact.git.command import GitCommand, NoRepository
from shellguard.impact.git.sequence import subcommand
from shellguard.impact.impact import Impact
from shellguard.workspace import paths, places
from shellguard.workspace.git_process import GitUnreadable, records
from shellguard.workspace.scope import Scope
from shellguard.workspace.secret_files import MOST_BYTES, is_fixture, lines_in, read_head

MOST_COMMITS = 200  # of one push
MOST_SECONDS = 0.5  # of scanning for one command; then only files named like secrets are read
_MOST_EARLIER_CALLS = 50

PATCH = (
    *("--patch", "--unified=0", "--find-renames", "--diff-filter=d", "--no-prefix", "--no-relative"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_NEW_FILE = re.compile(r"^(?:\+\+\+ (.+?)\t?|Binary files .* and (.+) differ)$", re.MULTILINE)
_HUNK = re.compile(r"\n@@ \S+ \+(\d+).*")
_ADDED_LINE = re.compile(r"\n\+(.*)")


class Leak(NamedTuple):
    path: str
    line: int | None  # from 1; None where only the name, or where the content came from, tells
    commit: str = ""


def in_commit(command: GitCommand) -> list[Leak]:
    """A file counts as it was when it was last staged, on this line or before it."""
    steps, found = earlier_steps(command), {}
    with suppress(GitUnreadable, NoRepository):
        staged = in_patch(command.repository.git.read("diff", "--cached", *PATCH), command.repository.root)
        found = {leak.path: leak for leak in staged}
    for step in (*steps, command):
        name = subcommand(step.call)
        if name == "add" or (name == "commit" and (step.operands or step.has("--all"))):
            taken = _taken(step, found)
            found = {path: leak for path, leak in found.items() if path not in taken}
            found |= {leak.path: leak for leak in _in_work_tree(step, taken)}
        elif _unstages(step):
            dropped = _select(step, found)
            found = {path: leak for path, leak in found.items() if path not in dropped}
    is_partial = command.operands and not command.has("--include", "-i")
    return [found[path] for path in sorted(_select(command, found) if is_partial else found)]


def in_push(command: GitCommand) -> list[Leak]:
    """Those in the commits that no remote is known to have, and in the one that the line has just made."""
    refspecs = [word.removeprefix("+").partition(":")[0] for word in command.operands[1:]]
    sources = ["HEAD" if marks.has_mark(source) else source for source in refspecs if source]
    sources += ["--branches"] if command.has("--all", "--mirror") else []
    sources += ["--tags"] if command.has("--tags", "--mirror") else []
    if command.has("--delete") or (refspecs and not sources):
        return []
    try:
        repository = command.repository
        # A branch that the line has yet to make starts at HEAD.
        known = [one for one in sources if one.startswith("--") or command.refs.history.resolve(one)]
        revisions = known if sources and known == sources else [*known, "HEAD"]
        log = ("log", f"-{MOST_COMMITS}", "--format=%x00%h", *PATCH, *revisions, "--not", "--remotes", "--")
        patches = repository.git.read(*log).split("\n\0")
    except (GitUnreadable, NoRepository):
        patches = []
    deadline, found = time.monotonic() + MOST_SECONDS, []
    for patch in patches:
        commit = patch.lstrip("\0").partition("\n")[0]
        found += [leak._replace(commit=commit) for leak in in_patch(patch, repository.root, deadline)]
    commit_step = next((step for step in _earlier(command) if subcommand(step.call) == "commit"), None)
    return _less_amended(commit_step, found) + in_commit(commit_step) if commit_step else found


def stake(find: Callable[[GitCommand], list[Leak]], impact: Impact, index: int) -> str | None:
    """A detector, which names the places and never the values."""
    leaks = find(GitCommand(impact, index))
    named = [
        wording.file_names(impact.workspace, [path])
        + (f":{line}" if line else "")
        + (f" (commit {commit})" if commit else "")
        for path, line, commit in leaks[: wording.NAMES_SHOWN + 1]
    ]
    return f"It is in {wording.first_few(named)}" if leaks else None


def in_patch(patch: str, root: str, deadline: float | None = None) -> Iterator[Leak]:
    """Looks only at the lines that it adds."""
    deadline = deadline or time.monotonic() + MOST_SECONDS
    for section in patch.split("\ndiff --git "):
        header, *hunks = _HUNK.split(section[:MOST_BYTES])
        if not (named := _NEW_FILE.search(header)):
            continue
        path = f"{root}/{_unquoted(named[1] or named[2])}"
        if _is_worth_reading(path, root, deadline):
            added = [
                (number, line)
                for start, hunk in zip(hunks[::2], hunks[1::2], strict=True)
                for number, line in enumerate(_ADDED_LINE.findall(hunk), int(start))
            ]
            lines = lines_in(path, "\n".join(line for _, line in added) if hunks else None)
            if lines != []:
                yield Leak(path, added[lines[0]][0] if lines else None)


def earlier_steps(command: GitCommand) -> list[GitCommand]:
    """Those since the line's last commit, in order."""
    return list(takewhile(lambda step: subcommand(step.call) != "commit", _earlier(command)))[::-1]


def _earlier(command: GitCommand) -> Iterator[GitCommand]:
    """The line's git commands in the same work tree, the nearest first."""
    for index in reversed(range(max(0, command.index - _MOST_EARLIER_CALLS), command.index)):
        step = GitCommand(command.impact, index)
        if step.invocation.program == "git" and not step.call.inert and _root(step) == _root(command):
            yield step


def _less_amended(amend: GitCommand, found: list[Leak]) -> list[Leak]:
    """The line may first take a file out of the last commit."""
    if not (found and amend.has("--amend")):
        return found
    head = amend.repository.history.resolve("HEAD") or ""
    last = [leak.path for leak in found if head.startswith(leak.commit)]
    gone = {path for step in earlier_steps(amend) if _unstages(step) for path in _select(step, last)}
    return [leak for leak in found if not (leak.path in gone and head.startswith(leak.commit))]


def _unquoted(name: str) -> str:
    return os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0]) if name.startswith('"') else name


def _is_worth_reading(path: str, root: str, deadline: float) -> bool:
    return not is_fixture(path, root) and (time.monotonic() < deadline or places.is_secret(path))


def _folder(command: GitCommand) -> str:
    return command.impact.disk.resolved(command.call.cwd)


def _root(command: GitCommand) -> str:
    return command.impact.workspace.git_root(command.call.cwd) or _folder(command)


def _unstages(step: GitCommand) -> bool:
    name = subcommand(step.call)
    is_reset = name == "reset" and not step.has("--soft")
    return is_reset or name == "rm" or (name == "restore" and step.has("--staged"))


def _scope(step: GitCommand) -> Scope:
    """An unknown name may be any."""
    words = [word for word in step.operands if not word.startswith("HEAD")]
    if any(map(marks.has_opaque, words)):
        return Scope(_folder(step))
    relative = (os.path.relpath(word, step.call.cwd) if word.startswith("/") else word for word in words)
    return Scope(_folder(step), tuple(map(marks.shown, relative)))


def _select(step: GitCommand, files: Iterable[str]) -> frozenset[str]:
    with suppress(GitUnreadable, NoRepository):
        return step.repository.select(_scope(step), frozenset(files))
    return _scope(step).select(frozenset(files))


def _taken(step: GitCommand, staged: Container[str]) -> set[str]:
    """The files that it stages from the work tree."""
    if not (step.operands or step.has("--all", "--update", "--pathspec-from-file")):
        return set()
    scope, root, files = _scope(step), _root(step), step.impact.files.before(step.index)
    takes_new = subcommand(step.call) == "add" and not step.has("--update")
    is_forced = step.has("-f", "--force")
    written = _select(step, (change.path for change in files.added_below(root)))
    try:
        others = ("--others", *(() if is_forced else ("--exclude-standard",))) if takes_new else ()
        listing = ("-C", scope.folder, "ls-files", "-z", "--full-name", "--modified", *others)
        names = step.repository.git.read_comparing_files(*listing, "--", *(scope.pathspecs or (":/",)))
        found = {f"{root}/{name}" for name in records(names)}
        if not takes_new:
            return found.union(path for path in written if path in staged or step.repository.tracks(path))
    except (GitUnreadable, NoRepository):  # as after `git init` on the same line
        is_seen = step.call.host == "here" and not marks.has_mark(root)
        below = step.impact.walk(lambda folder: folder.endswith("/.git") or _is_build(folder)).files(root)
        found = {*scope.select(frozenset(below if is_seen else ())), *scope.named} if takes_new else set()
    ignored = [] if is_forced else _ignore_patterns(step, root)
    if step.impact.workspace.git_root(root) is None or files.is_changed(f"{root}/.gitignore"):
        found, written = set(), written | found
    return found.union(path for path in written if not _is_ignored(path[len(root) + 1 :], ignored))


def _is_build(folder: str) -> bool:
    return folder in places.listed("regenerable")


def _ignore_patterns(step: GitCommand, root: str) -> list[str]:
    """The top .gitignore as the line leaves it, for the files that git cannot be asked about yet."""
    versions = step.impact.files.before(step.index).versions(f"{root}/.gitignore")
    origin, text, _ = versions[0]
    return f"{(origin and step.impact.workspace.read_text(origin)) or ''}\n{text}".split()


def _is_ignored(name: str, patterns: Sequence[str]) -> bool:
    """The last pattern that matches decides."""
    names = [part for above in paths.lineage(f"/{name}") for part in (above, os.path.basename(above))]
    for pattern in reversed(patterns):
        glob = pattern.removeprefix("!").removeprefix("**/").rstrip("/")
        if any(fnmatchcase(one, f"/{glob.lstrip('/')}" if "/" in glob else glob) for one in names):
            return not pattern.startswith("!")
    return False


def _in_work_tree(step: GitCommand, files: set[str]) -> Iterator[Leak]:
    view, deadline = step.impact.files.before(step.index), time.monotonic() + MOST_SECONDS
    root = _root(step)
    for path in sorted(files):
        if view.is_link(path) or not (view.exists(path) or view.disk.is_blind):
            continue
        for origin, added, _ in view.versions(path):
            if is_sensitive(added) or (origin and origin != path and _is_secret(step, origin)):
                yield Leak(path, None)
            elif _is_worth_reading(path, root, deadline):
                before = _read(step, origin) if origin else ""
                yield from _new_in(step, path, None if before is None else before + marks.shown(added))


def _read(step: GitCommand, path: str) -> str | None:
    disk = step.impact.disk
    return read_head(path) if disk.is_file(path) else None if disk.is_blind else ""


def _is_secret(step: GitCommand, path: str) -> bool:
    """Of a file that is copied: values in a real secret file count even where they look made up."""
    if is_fixture(path, _root(step)):
        return False
    is_secret_file = places.is_secret(path) and step.impact.disk.exists(path)
    return is_secret_file or lines_in(path, _read(step, path)) != []


def _new_in(step: GitCommand, path: str, text: str | None) -> Iterator[Leak]:
    """A secret that the last commit already has is not added by this one."""
    lines = lines_in(path, text)
    if lines is None:
        yield Leak(path, None)
    elif text and lines:
        old: set[str] = set()
        with suppress(GitUnreadable, NoRepository):
            name = path[len(step.repository.root) + 1 :]
            old = set(
                map(str.strip, step.repository.history.ask("cat-file", "blob", f"HEAD:{name}").split("\n"))
            )
        texts = text.split("\n")
        yield from [Leak(path, index + 1) for index in lines if texts[index].strip() not in old][:1]


DETECTORS = {"commits-secret": partial(stake, in_commit), "pushes-secret": partial(stake, in_push)}
