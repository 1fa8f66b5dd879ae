"""`shellguard check`."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import IO, Any

import click

from shellguard import locations
from shellguard.daemon.transport import client
from shellguard.display import visible
from shellguard.errors import UserError

EXIT_CODES = {"allow": 0, "block": 1, "ask": 3}

folder_option = click.option(
    "--cwd",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="The folder that it would run in.",
)


@click.command("check")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option(
    "--jsonl", type=click.File("rb"), metavar="FILE", help="Judge each row of FILE; - is standard input."
)
@folder_option
@click.argument("line", required=False)
def check(line: str | None, as_json: bool, jsonl: IO[bytes] | None, cwd: str | None) -> None:
    """Judge LINE without running it. Exits 0 for allow, 1 for block and 3 for ask."""
    if jsonl is not None and line is None:
        _check_rows(jsonl, cwd)
        return
    if line is None or jsonl is not None:
        raise click.UsageError("Give either one quoted LINE or --jsonl FILE.")
    folder = locations.working_folder(cwd)
    # A warm daemon saves loading the checker, and its plain fields save loading their classes.
    decision = client.decide(line, folder, os.environ) or _decider()(line, folder)
    report_notices(decision["notices"], decision["config_error"], set())
    verdict = decision["verdict"]
    click.echo(json.dumps(verdict) if as_json else described(**verdict))
    sys.exit(EXIT_CODES[verdict["verdict"]])


def _decider() -> Callable[[str, str], dict[str, Any]]:
    """Gives the fields of the Decision on a line in a folder."""
    from shellguard.guard import Guard
    from shellguard.request import Request

    guard, environment = Guard(), dict(os.environ)
    return lambda line, folder: guard.decide(Request(line, folder, environment)).summary()


def _check_rows(stream: IO[bytes], cwd: str | None) -> None:
    from shellguard.jsonl import read_rows

    decide, base, said = _decider(), locations.working_folder(cwd), set[str]()
    for row, place in read_rows(stream):
        named = row.get("cwd") or ""
        if not (isinstance(named, str) and _is_path(named)):
            raise UserError(f'{place}: "cwd" must be the path of a folder')
        folder = os.path.normpath(os.path.join(base, os.path.expanduser(named)))
        decision = decide(row["command"], folder)
        missing = [] if os.path.isdir(folder) else [f"There is no folder {folder}, so it counts as empty."]
        report_notices([*decision["notices"], *missing], decision["config_error"], said)
        click.echo(json.dumps(row | decision["verdict"]))


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def report_notices(notices: Iterable[str], config_error: str | None, said: set[str]) -> None:
    if config_error:
        raise UserError(config_error)
    for notice in notices:
        if notice not in said:
            said.add(notice)
            click.echo(f"shellguard: {visible(notice)}", err=True)


def described(verdict: str, stage: str, rule: str | None, reason: str, safer: str | None, **_: object) -> str:
    """Takes a Verdict's fields."""
    lines = [f"{verdict} ({rule or stage}): {reason}", *([f"safer: {safer}"] if safer else [])]
    return "\n".join(map(visible, lines))
