"""`shellguard allow`."""

import os

import click

from shellguard import person
from shellguard.audit.database import Database
from shellguard.audit.records import ASKS, STOPS, Entry
from shellguard.config import exceptions
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.ui import cards


@click.command()
@click.option("--list", "wants_list", is_flag=True, help="Show the exceptions, numbered.")
@click.option(
    "--remove", type=click.IntRange(min=1), metavar="N", help="Remove the exception with this number."
)
@click.argument("refusal_id", metavar="[ID]", default="")
def allow(refusal_id: str, wants_list: bool, remove: int | None) -> None:
    """Stop asking about a refused line's kind of command, in its project.

    ID is in the refusal, or in `shellguard log stats`. Without it, the latest refusal is meant.
    """
    if wants_list:
        _list()
    elif remove:
        _remove(remove)
    else:
        person.require_person("`shellguard allow`")
        _add(_refusal(refusal_id.lower()))


def _list() -> None:
    stored = exceptions.load(os.environ)
    for number, exception in enumerate(stored, 1):
        click.echo(visible(f"{number:3}. {exception}"))
    if not stored:
        click.echo("There are no exceptions.")


def _remove(number: int) -> None:
    stored = exceptions.load(os.environ)
    if number > len(stored):
        raise UserError(f"There is no exception {number}. See `shellguard allow --list`.")
    removed = stored.pop(number - 1)
    exceptions.save(stored, os.environ)
    click.echo(visible(f"Removed: {removed}"))


def _refusal(refusal_id: str) -> Entry:
    for entry in reversed(Database(os.environ).read()[1]):
        if entry.event in STOPS and refusal_id in ("", entry.refusal_id, str(entry.number)):
            return entry
    raise UserError(f"The log has no refusal {refusal_id}".rstrip() + ".")


def _add(entry: Entry) -> None:
    click.echo(visible(f"line  {entry.line}"))
    if entry.event not in ASKS:
        raise UserError("That line was blocked, and no exception lifts a block. For one run: shellguard pass")
    if not (offered := entry.offered_exceptions):
        raise UserError("No exception is narrow enough for that line, or its rule admits none.")
    click.echo(cards.exceptions(offered))
    if not person.confirm("Add this?"):
        raise click.ClickException("Nothing changed.")
    exceptions.add(offered, os.environ)
    click.echo("Added. `shellguard allow --list` shows your exceptions.")
