"""The wording of `shellguard undo`, and of the note that follows a line."""

import difflib
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

import humanize

from shellguard.display import visible
from shellguard.impact.losses import Damage
from shellguard.impact.wording import counted
from shellguard.undo import git
from shellguard.undo.history import Loss
from shellguard.undo.items import Item, Kind
from shellguard.undo.restore import Action, Step
from shellguard.undo.selection import Inventory, Selection
from shellguard.undo.store import Entry
from shellguard.workspace import paths

_MOST_NAMED, _MOST_STEPS, _LONGEST_LINE = 3, 20, 200
_MANY_FILES, _MANY_BYTES = 20_000, 100 << 20
LARGEST_DIFF = 2 << 20  # bytes


def shown_path(path: str, cwd: str, home: str) -> str:
    if path != cwd and paths.is_within(path, cwd):
        return visible(path[len(cwd) :].lstrip("/"))
    return from_home(path, home)


def from_home(path: str, home: str) -> str:
    return visible(f"~{path[len(home) :]}" if home != "/" and paths.is_within(path, home) else path)


def what_happened(item: Item) -> str:
    if item.is_in_git:
        return "dropped"
    if item.damage == Damage.MOVED:
        return "moved"
    if not item.after:
        return "deleted"
    return "replaced" if item.is_deleted_or_replaced else "changed"


def _name(item: Item, cwd: str, home: str) -> str:
    if item.kind == Kind.COMMIT:
        if item.ref == git.STASH:
            return "a stash"
        return f"commits of {visible(git.short_name(item.ref))} ({item.commit[:7]})"
    name = shown_path(item.path, cwd, home)
    return {Kind.FOLDER: f"{name}/", Kind.STAGED: f"the staged {name}"}.get(Kind(item.kind), name)


def _outermost(taken: Sequence[Item]) -> list[tuple[Item, int]]:
    """A folder stands for all in it. Each comes with the number of files that it stands for."""
    folders = {item.path for item in taken if item.kind == Kind.FOLDER}
    tops: dict[str, str] = {}
    counts = Counter[str]()
    outermost = []
    for item in sorted(taken, key=lambda item: (item.is_in_git, item.path)):
        parent = item.path.rpartition("/")[0]
        if parent in folders and not item.is_in_git:
            top = tops[item.path] = tops.get(parent, parent)
            if item.kind != Kind.FOLDER:
                counts[top] += 1
        else:
            outermost.append(item)
    return [(item, counts[item.path]) for item in outermost]


def _files(count: int) -> str:
    return f" ({counted(count, 'file')})" if count else ""


def what_it_took(taken: Sequence[Item], cwd: str, home: str) -> str:
    """As in "deleted a.txt, b.txt and 3 more; replaced c.txt"."""
    by_verb: dict[str, list[str]] = {}
    for item, count in _outermost(taken):
        by_verb.setdefault(what_happened(item), []).append(_name(item, cwd, home) + _files(count))
    phrases = []
    for verb, names in by_verb.items():
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        phrases.append(f"{verb} {', '.join(names[:_MOST_NAMED])}{more}")
    return "; ".join(phrases)


def while_saving(inventory: Inventory) -> str:
    """Empty unless it takes long enough to notice."""
    count, size = len(inventory.copies), inventory.copied_bytes
    if count < _MANY_FILES and size < _MANY_BYTES:
        return ""
    return f"saving {humanize.naturalsize(size, binary=True)}{_files(count)} first…"


def promise(selection: Selection | None) -> str:
    """For the card: whether what the line destroys will be saved, and for how long."""
    if selection is None or not (selection.targets or selection.losses.git) or selection.store_folder is None:
        return ""
    if problems := selection.inventory.problems:
        path = shown_path(problems[0].path, selection.workspace.cwd, selection.workspace.home)
        return f"{path} will not be saved: {problems[0].why}."
    days = humanize.precisedelta(timedelta(days=selection.config.days))
    period = "an hour" if selection.inventory.links else days
    is_part = selection.inventory.is_partial or selection.losses.incomplete
    what = "Some of what it destroys" if is_part else "What it destroys here"
    return f"{what} is saved first, and `shellguard undo` can bring it back for {period}."


def after_line(entry: Entry, lost: Sequence[Item], home: str, *, with_id: bool) -> str:
    command = f"shellguard undo {entry.id}" if with_id else "shellguard undo"
    limit = " within an hour" if any(item.is_held_by_link for item in lost) else ""
    return f"{what_it_took(lost, entry.cwd, home)}. To get it back{limit}: {command}"


def heading(entry: Entry, home: str) -> str:
    age = humanize.naturaltime(timedelta(seconds=max(time.time() - entry.time, 1)))
    line = entry.line if len(entry.line) <= _LONGEST_LINE else f"{entry.line[:_LONGEST_LINE]}…"
    return f"{entry.id}  {age}  in {from_home(entry.cwd, home)}\n  $ {visible(line)}"


def listed(loss: Loss, home: str) -> str:
    restored = sum(bool(item.is_restored) for item in loss.items)
    state = "" if not restored else " (restored)" if restored == len(loss.items) else " (partly restored)"
    return f"{heading(loss.entry, home)}\n  {what_it_took(loss.items, loss.entry.cwd, home)}{state}"


def steps(planned: Sequence[Step], cwd: str, home: str) -> str:
    by_item = {step.item: step for step in planned}
    lines = [f"  {_step(by_item[item], count, cwd, home)}" for item, count in _outermost(list(by_item))]
    if len(lines) > _MOST_STEPS:
        lines[_MOST_STEPS:] = [f"  and {len(lines) - _MOST_STEPS:,} more"]
    return "\n".join(lines)


def _step(step: Step, count: int, cwd: str, home: str) -> str:
    name = _name(step.item, cwd, home) + _files(count)
    if step.action is Action.REPLACE:
        return f"{name}, in place of what the line left there"
    if step.action is Action.BESIDE:
        return f"{name}, as {shown_path(step.place, cwd, home)}, since what is there now stays"
    if step.action is Action.BRANCH and step.place != step.item.ref:
        return f"{name}, on the branch {visible(git.short_name(step.place))}"
    return name


def failure(step: Step, cwd: str, home: str) -> str:
    return f"Could not bring back {_name(step.item, cwd, home)}: {visible(step.error)}."


def diff(item: Item, saved: bytes | None, present: bytes | None, cwd: str, home: str) -> Iterator[str]:
    """From the saved version to what is there now. None stands for a content that is too large."""
    name = _name(item, cwd, home)
    if item.kind in (Kind.FOLDER, Kind.COMMIT):
        yield f"{what_happened(item).capitalize()} {name}"
    elif saved is None or present is None or b"\0" in saved + present:
        size = humanize.naturalsize(item.size, binary=True)
        yield f"{what_happened(item).capitalize()} {name} ({size}, binary or too large to show)"
    elif saved != present:
        before, after = (text.decode(errors="surrogateescape").splitlines(True) for text in (saved, present))
        for line in difflib.unified_diff(before, after, f"{name} (saved)", f"{name} (now)"):
            yield "\t".join(map(visible, line.removesuffix("\n").split("\t")))
