"""Keeps a line's overlay up to date, and reads it: for analysis as it goes, and later for each effect."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from propcache import cached_property

from shellguard import marks
from shellguard.analysis.calls import Call, Effect, Host, has_run
from shellguard.analysis.context.values import joined, taints, unknown_from
from shellguard.analysis.files.changes import change_by_transfers, change_path
from shellguard.analysis.files.targets import Target, far_path, locate, targets_of
from shellguard.analysis.files.transfers import Transfer, plan_transfers
from shellguard.analysis.limits import MOST_ALTERNATIVES
from shellguard.programs.find_tests import FileTest, may_pass_any
from shellguard.programs.schema import Action
from shellguard.workspace import Workspace, paths
from shellguard.workspace.disk import NoDisk
from shellguard.workspace.overlay import Cause, Kind, Overlay, Version, View
from shellguard.workspace.secret_files import is_fixture, lines_on_disk
from shellguard.workspace.walk import Budget

SOCKETS = ("/dev/tcp/", "/dev/udp/")
STDIN_FILES = ("/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")

_CHANGING_NO_CONTENT = (Action.READ, Action.SEND, Action.COPY_OUT, Action.PERMIT, Action.PERMIT_TREE)


class Text(NamedTuple):
    content: str
    is_from_line: bool
    disk_path: str = ""  # of the file that holds it. If that is large or binary, the content is UNKNOWN.


class _Step(NamedTuple):
    call: int
    effect: Effect
    output: str
    always_runs: bool


def _versions(view: View, path: str) -> list[Version]:
    return [one for target in locate(view, path) for one in view.versions(target.path)]


class FileTracker:
    """Effects wait until something is asked that they could change, so most lines never pay for them."""

    MOST_SCANNED = 64  # files with ordinary names that one line looks into for secrets

    def __init__(self, workspace: Workspace, calls: Sequence[Call]) -> None:
        self._workspace = workspace
        self._calls = calls
        self._overlays: dict[Host, Overlay] = {}
        self._waiting: deque[_Step] = deque()
        # A redirect is noted after the commands whose output it takes, though it is opened before them.
        self._call_times: list[int] = []  # when this call, or a later one, first changed something
        self._effect_times: dict[tuple[int, Effect], int] = {}
        self._transfers: dict[tuple[int, Effect, Target], list[Transfer]] = {}
        self._failing: set[int] = set()  # copies and moves that the files give a reason to fail
        self._relied_on: set[tuple[Host, str]] = set()  # their exact content has been given out
        self._invalidated: list[tuple[Host, str]] = []
        self._fresh_names: dict[str, bool] = {}
        self._pipes = 0
        self._scanned: dict[str, list[int] | None] = {}
        self._downloads: set[str] = set()
        self.marked: set[str] = set()  # files that earlier lines made from a secret
        self.read: set[str] = set()  # the paths on this machine whose content the line takes in
        self.scripts: dict[str, str] = {}  # the text of each that the line runs, and its working folder
        self.run_downloads: set[str] = set()  # the paths by which the line runs an earlier line's download
        # For each pattern that a `find` has given out, the tests of each branch that leads to it.
        self.find_tests: dict[str, list[tuple[FileTest, ...]]] = defaultdict(list)

    def remember(self, marked: Mapping[str, str]) -> None:
        """Takes in which files hold a secret or a download from before the line, by their resolved paths."""
        for path, mark in marked.items():
            if mark == marks.DOWNLOADED:  # it is on the disk by now, so it can be read
                self._downloads.add(path)
                continue
            self._overlay("here").add(Kind.ADDITION, path, mark, Cause())
            if mark == marks.SECRET:
                self.marked.add(path)

    def note(self, call: Call, effect: Effect, output: str, always_runs: bool) -> None:
        if effect.action in _CHANGING_NO_CONTENT or effect.is_too_long:
            return
        index = len(self._calls) - 1
        while self._calls[index] is not call:
            index -= 1
        self._waiting.append(_Step(index, effect, output, always_runs))

    def pipe(self, host: Host, content: str, descriptor: int | None = None) -> str:
        """The name that `<( )` expands to, or that a here-document on another descriptor than 0 has."""
        self._pipes += 1
        path = f"/dev/fd/{descriptor or 62 + self._pipes}"
        self._overlay(host).add(Kind.TEXT, path, content, Cause())
        return path

    def fresh(self, call: Call, path: str, is_folder: bool) -> str:
        """The name of what `mktemp` makes. They all look alike, but a file must not pass for a folder."""
        if self._fresh_names.setdefault(path, is_folder) is not is_folder:
            return self.fresh(call, path.replace(marks.FRESH, marks.FRESH * 2, 1), is_folder)
        if is_folder:
            made = Effect(Action.MAKE_FOLDER, joined(call.cwd, path), path, host=call.host)
            self.note(call, made, "", always_runs=True)
        return path

    def before(self, index: int, effect: Effect | None = None) -> View:
        """This machine's files as a call, or one of its effects, finds them."""
        waiting, times = self._waiting, self._call_times
        first_unseen = index + 1 if effect else index
        while waiting and waiting[0].call < first_unseen and waiting[0][:2] != (index, effect):
            self._apply(waiting.popleft())
        overlay = self._overlay("here")
        time = self._effect_times.get((index, effect), overlay.time) if effect else overlay.time
        if first_unseen < len(times):
            time = min(time, times[first_unseen])
        return View(overlay, time, partial(self._has_happened, index), self._calls[index].absent)

    def after_line(self) -> View:
        self._catch_up()
        overlay = self._overlay("here")
        return View(overlay, overlay.time, self._is_settled)

    def _catch_up(self) -> None:
        while self._waiting:
            self._apply(self._waiting.popleft())

    def transfers(self, view: View, index: int, effect: Effect, target: Target) -> list[Transfer]:
        key = index, effect, target
        if key not in self._transfers:
            call, accepts = self._calls[index], self.find_filter(view, effect)
            self._transfers[key] = plan_transfers(view, self._budget, call, effect, target, accepts)
        return self._transfers[key]

    def find_filter(self, view: View, effect: Effect) -> Callable[[str], bool] | None:
        """Whether a match of the effect's path may pass the tests of the `find` that gave it, if one did."""
        tests = self.find_tests.get(effect.path)
        return (lambda path: may_pass_any(tests, path) or view.was_touched(path)) if tests else None

    @cached_property
    def _budget(self) -> Budget:
        return Budget()

    def _overlay(self, host: Host) -> Overlay:
        if host not in self._overlays:
            self._overlays[host] = Overlay(self._workspace.disk if host == "here" else NoDisk())
        return self._overlays[host]

    def _has_happened(self, index: int, cause: Cause) -> bool:
        if not cause.is_exact or cause.call < 0:
            return cause.is_exact
        succeeded = self._calls[index].after
        if cause.call in succeeded:
            return True
        needed = self._calls[cause.call].after
        is_held_up = self._failing and not self._failing.isdisjoint(needed - succeeded)
        return cause.can_work and not is_held_up and has_run(self._calls, cause.call, index)

    def _apply(self, step: _Step) -> None:
        index, effect, output, always_runs = step
        call, overlay, now = self._calls[index], self._overlay(effect.host), self._overlay("here").time
        self._call_times += [now] * (index + 1 - len(self._call_times))
        self._effect_times.setdefault((index, effect), now)
        view = View(overlay, overlay.time, partial(self._has_happened, index), call.absent)
        if far_path(call, effect.word) is not None:
            return
        targets = targets_of(view, call, effect)
        if marks.UNSET in effect.path and call.origin:  # the script may read it back by the same name
            targets += locate(view, effect.path)
        asks_first = "--interactive" in call.invocation.options
        for target in targets:
            is_exact = len(targets) == 1 or marks.has_opaque(target.path)
            cause = Cause(index, always_runs, is_exact=is_exact and not asks_first)
            if effect.source is None:
                change_path(overlay, view, effect.action, target.path, output, cause)
            else:
                transfers = self.transfers(view, index, effect, target)
                if not all(one.can_work and view.exists(one.source) for one in transfers):
                    self._failing.add(index)
                change_by_transfers(overlay, view, call, effect, transfers, cause)
            if (key := (effect.host, target.path)) in self._relied_on and not always_runs:
                self._relied_on.remove(key)
                self._invalidated.append(key)

    # The rest is what analysis asks about the latest call.

    def invalidated(self) -> Sequence[tuple[Host, str]]:
        """In order, the files that a loop or a branch has changed after their exact content was given out."""
        if self._relied_on:
            self._catch_up()
        return self._invalidated

    def _now(self, host: Host, is_certain: Callable[[Cause], bool] | None = None) -> View | None:
        """None while the line has changed nothing there."""
        self._catch_up()
        overlay = self._overlays.get(host)
        if overlay is None or not overlay.time:
            return None
        return View(overlay, overlay.time, is_certain or self._is_settled)

    def _is_settled(self, cause: Cause) -> bool:
        is_sure = cause.always_runs and cause.is_exact and cause.can_work
        return is_sure or self._has_happened(len(self._calls) - 1, cause)

    def is_folder(self, path: str) -> bool:
        """A folder that the line only may have removed counts as gone, so that a `cd` to it may fail."""
        view = self._now("here", lambda cause: cause.is_exact)
        return view.is_folder(path) if view else self._workspace.is_folder(path)

    def written(self, host: Host, path: str) -> str | None:
        """What the line has last put into the file, if anything."""
        if (view := self._now(host)) is None:
            return None
        for target in locate(view, path):
            if view.is_changed(target.path):
                origin, text, _ = view.versions(target.path)[0]
                return text if origin is None else unknown_from(self._unread(host, origin), text)
        return None

    def content(self, host: Host, path: str) -> str:
        """What reading the file would give, as far as that is known without opening it."""
        if path.startswith(SOCKETS):
            return marks.DOWNLOADED
        if path == "/dev/null":
            return ""
        if host == "here":
            self.read.add(path)
        if (view := self._now(host)) is None:
            return self._unread(host, path)
        found = []
        for target in locate(view, path):
            for origin, text, is_exact in view.versions(target.path):
                is_unseen = view.disk.is_blind or marks.has_mark(target.path)
                if origin == target.path and (not text or is_unseen or view.disk.exists(origin)):
                    text = unknown_from(self._unread(host, path), self._unread(host, origin), text)
                elif origin not in (None, target.path):
                    text = unknown_from(self._unread(host, origin or ""), text)
                elif is_exact:
                    self._relied_on.add((host, target.path))
                found.append(text if is_exact else unknown_from(text))
            found += filter(None, [self._taints_within(view, host, target.path)])
        return found[0] if len(found) == 1 and not marks.has_opaque(found[0]) else unknown_from(*found)

    def _unread(self, host: Host, path: str) -> str:
        """A file that is named like a secret and holds none may be printed, but still not sent."""
        workspace = self._workspace
        is_named = workspace.is_secret(path)
        found = [path] if host == "here" else None
        if found and marks.has_mark(path):
            found = None if marks.DESCEND in path else workspace.matches(path, self.MOST_SCANNED)
        if not found:
            return marks.SECRET if is_named else marks.UNKNOWN
        if any(self._lines_on_disk(paths.normalise(one)) != [] for one in found):
            return marks.SECRET
        return marks.DERIVED if is_named else marks.UNKNOWN

    def secret_lines(self, path: str) -> list[int] | None:
        """The indexes of a file's lines that hold a secret now. None: some may, but not which."""
        if view := self._now("here"):
            unchanged = ("", marks.SECRET if path in self.marked else "")
            resolved = view.disk.resolved(path)
            if any(origin != resolved or text not in unchanged for origin, text, _ in _versions(view, path)):
                return None
        return self._lines_on_disk(path)

    def _lines_on_disk(self, path: str) -> list[int] | None:
        if path not in self._scanned:
            workspace, is_marked = self._workspace, path in self.marked
            is_skipped = len(self._scanned) > self.MOST_SCANNED or is_fixture(path, workspace.project or "/")
            if is_skipped and not (is_marked or workspace.is_secret(path)):
                return []
            self._scanned[path] = lines_on_disk(workspace.disk, path, is_marked)
        return self._scanned[path]

    def _taints_within(self, view: View, host: Host, path: str) -> str:
        """A folder, an archive or a wildcard holds what the line has put there."""
        folder = paths.split_at_marks(path)[0] if marks.has_wildcard(path) else path
        return taints(
            self._unread(host, change.value) if change.kind in (Kind.FROM_DISK, Kind.LINK) else change.value
            for change in view.added_below(folder)
        )

    def texts(self, host: Host, path: str) -> list[Text]:
        """The code that a file may hold when it is run, on any branch. The latest is last."""
        texts = self._possible_texts(host, path)
        on_disk = (self._workspace.disk.resolved(text.disk_path) for text in texts if text.disk_path)
        if self._downloads and not self._downloads.isdisjoint(on_disk):
            self.run_downloads.add(path)
        return texts

    def _possible_texts(self, host: Host, path: str) -> list[Text]:
        if (view := self._now(host)) is None:
            return self._on_disk(host, path)
        versions = _versions(view, path)
        downloads = [one for one in versions[MOST_ALTERNATIVES:] if marks.DOWNLOADED in one.text]
        kept = versions[:MOST_ALTERNATIVES] + downloads[:1]
        return list(dict.fromkeys(text for one in reversed(kept) for text in self._texts(view, host, one)))

    def _texts(self, view: View, host: Host, version: Version) -> list[Text]:
        origin, text, _ = version
        if origin is None:
            return [Text(text, is_from_line=True)]
        if text in ("", marks.SECRET, marks.DERIVED):
            return self._on_disk(host, origin)
        if view.disk.is_blind or marks.has_mark(origin) or view.disk.exists(origin):
            text = f"{marks.GENERATED}\n{text}"
        return [*self._on_disk(host, origin), Text(text, is_from_line=True)]

    def _on_disk(self, host: Host, path: str) -> list[Text]:
        if host != "here" or marks.has_mark(path) or self._workspace.is_secret(path):
            return []
        if not self._workspace.disk.is_file(path):
            return []
        text = self._workspace.read_text(path)
        return [Text(marks.UNKNOWN if text is None else text, is_from_line=False, disk_path=path)]
