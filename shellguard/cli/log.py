"""`shellguard log`."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from functools import cache
from typing import TextIO, get_args

import click
import msgspec

from shellguard import locations
from shellguard.audit import receipts, stats
from shellguard.audit.chain import Tampered
from shellguard.audit.database import Database
from shellguard.audit.records import Entry, EventName
from shellguard.config import exceptions
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.ui.session_report import session_report
from shellguard.undo import history, location
from shellguard.undo.history import Loss
from shellguard.undo.store import Store
from shellguard.workspace import Workspace
from shellguard.workspace.paths import is_within
from shellguard.workspace.worktrees import main_work_tree

_SESSION_SHOWN = 13
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _timestamp(text: str) -> str:
    """In the form that the log stores, which sorts as text."""
    try:
        if ago := re.fullmatch(r"(\d+) ?([smhdw])", text.lower()):
            time = datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        else:
            time = datetime.fromisoformat(text)
        return time.astimezone(UTC).isoformat(timespec="milliseconds")
    except (ValueError, OverflowError) as error:
        raise click.BadParameter(f"{text!r} is not an age (30m, 2h, 7d) or a date (2030-01-31)") from error


_since = click.option(
    "--since", type=_timestamp, metavar="WHEN", help="An age (30m, 2h, 7d) or an ISO date or time."
)
_until = click.option("--until", type=_timestamp, metavar="WHEN", help="As for --since.")
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


@contextmanager
def _failing_if_tampered() -> Iterator[None]:
    try:
        yield
    except Tampered as error:
        raise click.ClickException(f"The log does not verify: {visible(str(error))}.") from error


def _entries(since: str | None, until: str | None) -> list[Entry]:
    _, entries = Database(os.environ).read()
    return [entry for entry in entries if (since or "") <= entry.time <= (until or entry.time)]


def _in_project(entries: list[Entry], folder: str) -> list[Entry]:
    """Its linked work trees count. An entry of format 1 names only its folder."""
    folder = os.path.realpath(folder)
    main = cache(main_work_tree)
    root = main(Workspace(folder, os.environ).project or folder)
    return [
        entry
        for entry in entries
        if (main(entry.project) == root if entry.project else is_within(entry.cwd, root))
    ]


def _losses() -> list[Loss]:
    """Oldest first."""
    folder = location.store_folder(os.environ)
    if folder is None or not os.path.isdir(folder):
        return []
    with closing(Store(folder)) as store:
        return list(history.losses(store, os.environ))[::-1]


def _session_named(start: str, entries: list[Entry], losses: list[Loss]) -> tuple[str, list[Loss]]:
    """The latest whose name starts so, with its losses. One that was never stopped has only those."""
    seen = [(datetime.fromisoformat(entry.time).timestamp(), entry.session) for entry in entries]
    seen += [(loss.entry.time, loss.entry.session) for loss in losses]
    fitting = [(time, name) for time, name in seen if name and (start == "last" or name.startswith(start))]
    if not fitting:
        raise UserError(f"Nothing is recorded of session {start}.")
    name = max(fitting)[1]
    return name, [loss for loss in losses if loss.entry.session == name]


def _described(entry: Entry) -> str:
    try:
        time = f"{datetime.fromisoformat(entry.time).astimezone():%Y-%m-%d %H:%M:%S}"
    except ValueError as error:
        raise Tampered(f"entry {entry.number} was changed") from error
    heading = (
        time,
        f"{entry.event:5}",
        entry.rule or "-",
        entry.caller,
        entry.session[:_SESSION_SHOWN],
        entry.cwd,
        entry.refusal_id,
    )
    details = [entry.line]
    if entry.description:
        details.append(f"the agent said: {entry.description}")
    return "\n    ".join(map(visible, ["  ".join(filter(None, heading)), *details]))


@click.group(invoke_without_command=True)
@click.option(
    "--verdict",
    "events",
    multiple=True,
    type=click.Choice(get_args(EventName), case_sensitive=False),
    help="Only these verdicts or answers. Repeatable.",
)
@click.option("--rule", default="*", metavar="ID", help="Only this rule, or a glob such as 'git.*'.")
@click.option("--session", metavar="ID", help="An account of one session: the start of its id, or 'last'.")
@click.option("--project", metavar="DIR", type=click.Path(), help="Only the project that holds DIR.")
@_since
@_until
@click.option("-n", "--last", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@_json
@click.pass_context
def log(
    context: click.Context,
    events: tuple[str, ...],
    rule: str,
    session: str | None,
    project: str | None,
    since: str | None,
    until: str | None,
    last: int | None,
    as_json: bool,
) -> None:
    """Show what was asked, blocked and answered, oldest first."""
    context.with_resource(_failing_if_tampered())
    if subcommand := context.invoked_subcommand:
        if events or rule != "*" or session or project or since or until or last or as_json:
            raise click.UsageError(f"The options of `log {subcommand}` go after its name.")
        return
    entries = [
        entry
        for entry in _entries(since, until)
        if (not events or entry.event in events) and fnmatchcase(entry.rule or "", rule)
    ]
    if project:
        entries = _in_project(entries, project)
    if session:
        name, losses = _session_named(session, entries, _losses())
        entries = [entry for entry in entries if entry.session == name]
        if not as_json:
            click.echo("\n".join(session_report(name, entries, losses, locations.home())))
            return
    for entry in entries[-last:] if last else entries:
        click.echo(msgspec.json.encode(entry) if as_json else _described(entry))
    if not entries and not as_json:
        click.echo("No entries.", err=True)


@log.command("stats")
@_since
@_until
@_json
def show_stats(since: str | None, until: str | None, as_json: bool) -> None:
    """Show which rules interrupt most, and how to quiet each."""
    rows = stats.by_rule(_entries(since, until), exceptions.load(os.environ))
    if as_json:
        click.echo(msgspec.json.Encoder().encode_lines(rows), nl=False)
        return
    if not rows:
        click.echo("Nothing was interrupted.")
        return
    names = [visible(row.rule or "(judge or mode)") for row in rows]
    layout = f"{{:{max(map(len, names))}}}  {{:>5}}  {{:>6}}  {{:>5}}  {{:>5}}  {{}}"
    click.echo(layout.format("rule", "asks", "blocks", "yes", "no", "to quiet it"))
    for name, row in zip(names, rows, strict=True):
        text = layout.format(name, row.asks, row.blocks, row.yes, row.no, visible(row.quiet or ""))
        click.echo(text.rstrip())


@log.command()
@click.argument("file", required=False, type=click.File(encoding="utf-8-sig", errors="replace"))
@click.option("--key", metavar="HEX", help="The public key that must have signed FILE.")
def verify(file: TextIO | None, key: str | None) -> None:
    """Check the log, or a FILE of exported receipts. Exits 1 if it was tampered with."""
    if file is None:
        if key:
            raise click.UsageError("--key goes with a FILE of receipts.")
        click.echo(f"The log verifies. Entries: {Database(os.environ).verify()}.")
        return
    count, signer = receipts.verify(file, key)
    click.echo(f"The receipts verify. Entries: {count}. Key: {visible(signer)}")
    if not key:
        click.echo("That key came from the file itself. To know who signed, pass --key.", err=True)


@log.command()
def export() -> None:
    """Print receipts that verify elsewhere with the public key alone."""
    for line in receipts.export(Database(os.environ)):
        click.echo(line.encode())


@log.command("key")
def show_key() -> None:
    """Print the public key."""
    click.echo(Database(os.environ).public_key().public_bytes_raw().hex())
