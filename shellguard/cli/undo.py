"""`shellguard undo`."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import IO, Any

import click

from shellguard import locations, person
from shellguard.cli.here import current_project
from shellguard.cli.progress import with_progress
from shellguard.config import ConfigStore
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.impact.wording import counted
from shellguard.ui import undo as wording
from shellguard.undo import history, limits, location
from shellguard.undo.config import UndoConfig
from shellguard.undo.history import Loss
from shellguard.undo.items import Item, Kind
from shellguard.undo.restore import Restorer, Step, in_paths
from shellguard.undo.saver import forget
from shellguard.undo.store import State, Store, StoreError
from shellguard.workspace.git_process import GitUnreadable

_is_id = re.compile(r"[0-9a-f]{6}").fullmatch
_WORTH_A_PROGRESS_BAR = 2_000  # files
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class _NotDone(click.ClickException):
    """Exits 1. It is no mistake, so it is not shown as one."""

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo("\n".join(map(visible, self.message.split("\n"))), err=True)


@click.command("undo")
@click.argument("words", nargs=-1, metavar="[ID] [PATH]...")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@click.option("--list", "lists", is_flag=True, help="List the lines that destroyed something, newest last.")
@click.option("--diff", "diffs", is_flag=True, help="Show how the files differ from the saved copies.")
@click.option("--forget", "forgets", is_flag=True, help="Remove the entry, or every copy of the paths.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each entry.")
def undo(words: tuple[str, ...], yes: bool, lists: bool, diffs: bool, forgets: bool, as_json: bool) -> None:
    """Bring back what a line destroyed: by default, the latest line here that destroyed something.

    With a PATH, only that file or folder comes back. Nothing is destroyed in turn: what is replaced is saved
    first, and a file that has changed since the line stays. Exits 1 if there is nothing to bring back.
    """
    if lists + diffs + forgets > 1:
        raise click.UsageError("Give only one of --list, --diff and --forget.")
    if forgets and not words:
        raise click.UsageError("--forget needs an ID or a PATH.")
    folder = location.store_folder(os.environ)
    if folder is None or not os.path.isdir(folder):
        if lists:
            return _say_empty(as_json)
        raise _NotDone("Nothing has been saved.")
    command = _Command(Store(folder), words, as_json)
    if lists:
        return command.show_list()
    if forgets:
        return command.forget(yes)
    return command.show_diff() if diffs else command.restore(yes)


class _Command:
    def __init__(self, store: Store, words: tuple[str, ...], as_json: bool) -> None:
        self.store, self.as_json = store, as_json
        self.cwd, self.home = os.path.realpath(locations.working_folder()), os.path.realpath(locations.home())
        # A broken config must not stand between a person and their files.
        self.config: UndoConfig = ConfigStore().load(None, os.environ).undo
        with suppress(StoreError):
            limits.expire(store, self.config)
        self.entry = store.entry_named(words[0].lower()) if words and _is_id(words[0].lower()) else None
        self.words = words
        named = words[1:] if self.entry else words
        self.paths = [path for word in named for path in self._resolved(word)]

    def _resolved(self, word: str) -> set[str]:
        """A symlink stands for itself and for what it leads to."""
        folder, name = os.path.split(os.path.normpath(os.path.join(self.cwd, word)))
        return {os.path.join(os.path.realpath(folder), name), os.path.realpath(os.path.join(folder, name))}

    def _matching(self) -> Iterator[Loss]:
        for entry, taken in history.losses(self.store, os.environ):
            if self.entry is None or entry.id == self.entry.id:
                chosen = in_paths(taken, self.paths) if self.paths else taken
                if chosen:
                    yield Loss(entry, chosen)

    def _chosen(self) -> tuple[Loss, Restorer, list[Step]]:
        """Without an id, undos are passed over, so that each `undo` goes one line further back."""
        project, elsewhere = current_project(), 0
        for loss in self._matching():
            taken = loss.items if self.entry else [item for item in loss.items if not item.is_restored]
            if not taken or (loss.entry.state == State.UNDO and not self.entry):
                continue
            if not (self.words or loss.is_about(project or self.cwd, with_all_below=bool(project))):
                elsewhere += 1
                continue
            restorer = Restorer(self.store, loss.entry, self.config, os.environ)
            if steps := restorer.plan(taken):
                return loss, restorer, steps
        where = f" for {' '.join(self.words)}" if self.words else " here" if elsewhere else ""
        raise _NotDone(
            f"There is nothing to bring back{where}. `shellguard undo --list` shows all that is saved."
        )

    def show_list(self) -> None:
        found = list(self._matching())
        for loss in reversed(found):
            click.echo(json.dumps(_as_data(loss)) if self.as_json else wording.listed(loss, self.home))
        if not found:
            _say_empty(self.as_json)

    def show_diff(self) -> None:
        loss, restorer, steps = self._chosen()
        lines = (line for step in steps for line in self._diff(restorer, step.item))
        if self.as_json:
            click.echo(json.dumps(_as_data(loss) | {"diff": "".join(f"{line}\n" for line in lines)}))
            return
        click.echo(wording.heading(loss.entry, self.home))
        for line in lines:
            click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))

    def _diff(self, restorer: Restorer, item: Item) -> Iterator[str]:
        saved: bytes | None = None
        try:
            if item.kind == Kind.LINK:
                saved = os.fsencode(f"{item.name}\n")
            elif item.kind in (Kind.FILE, Kind.STAGED) and item.size <= wording.LARGEST_DIFF:
                with restorer.content(item) as content:
                    saved = content.read()
            return wording.diff(item, saved, _present_content(item.path), self.cwd, self.home)
        except (OSError, GitUnreadable):
            return wording.diff(item, None, None, self.cwd, self.home)

    def restore(self, yes: bool) -> None:
        loss, restorer, steps = self._chosen()
        heading = wording.heading(loss.entry, self.home)
        if not yes:
            planned = wording.steps(steps, self.cwd, self.home)
            click.echo(f"{heading}\nThis would bring back:\n{planned}", err=True)
            _confirm("Bring it back?")
        is_long = len(steps) >= _WORTH_A_PROGRESS_BAR or sum(step.item.size for step in steps) > 100 << 20
        progress_bar = partial(with_progress, "Restoring", count=len(steps))
        done = restorer.run(steps, self.cwd, progress_bar if is_long else iter)
        back, replaced = [step for step in done if not step.error], restorer.replaced
        if self.as_json:
            results = {"restored": list(map(_step_data, done)), "undo_id": replaced and replaced.id}
            click.echo(json.dumps(_as_data(loss) | results))
        elif back:
            if yes:
                click.echo(heading)
            click.echo(f"Brought back:\n{wording.steps(back, self.cwd, self.home)}")
            if replaced:
                click.echo(f"To take this back: shellguard undo {replaced.id}")
        if failed := [step for step in done if step.error]:
            raise _NotDone("\n".join(wording.failure(step, self.cwd, self.home) for step in failed[:20]))

    def forget(self, yes: bool) -> None:
        store, entry = self.store, self.entry
        if not yes and os.isatty(0):
            _confirm("The saved copies will be gone for good. Forget them?")
        if entry is None:
            count = forget(store, self.paths)
        else:
            chosen = store.items(entry)
            if self.paths:
                chosen = [item for item in in_paths(chosen, self.paths) if item.kind != Kind.FOLDER]
            with store.writing():
                store.remove_items(entry, chosen)
                if not self.paths:
                    store.remove_entry(entry)
            store.compact()
            count = len(chosen)
        limits.trim(store, self.config)
        if not count:
            raise _NotDone(f"Nothing is saved for {' '.join(self.words)}.")
        forgotten = f"Forgot {counted(count, 'saved copy', 'saved copies')}."
        click.echo(json.dumps({"forgotten": count}) if self.as_json else forgotten)


def _present_content(path: str) -> bytes | None:
    if os.path.islink(path):
        return os.fsencode(f"{os.readlink(path)}\n")
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read() if os.path.getsize(path) <= wording.LARGEST_DIFF else None


def _confirm(question: str) -> None:
    if not os.isatty(0):
        raise UserError("There is no terminal to ask on. Add --yes to go ahead.")
    if not person.confirm(question):
        raise _NotDone("Nothing was changed.")


def _say_empty(as_json: bool) -> None:
    if not as_json:
        click.echo("No line has destroyed anything that is still saved.", err=True)


def _as_data(loss: Loss) -> dict[str, Any]:
    entry = loss.entry
    return {
        "id": entry.id,
        "time": datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="seconds"),
        "cwd": entry.cwd,
        "line": entry.line,
        "session": entry.session,
        "items": list(map(_item_data, loss.items)),
    }


def _item_data(item: Item) -> dict[str, Any]:
    data = {"path": item.path, "kind": Kind(item.kind).name.lower(), "size": item.size}
    if item.kind == Kind.COMMIT:
        data |= {"commit": item.commit, "ref": item.ref}
    return data | {"change": wording.what_happened(item), "restored": bool(item.is_restored)}


def _step_data(step: Step) -> dict[str, Any]:
    return {"path": step.item.path, "action": step.action, "to": step.place, "error": step.error or None}
