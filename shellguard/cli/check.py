"""`shellguard check`."""

import json
import os
import sys
from dataclasses import asdict
from typing import IO, TYPE_CHECKING

import click

from shellguard.daemon import client
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.request import Decision, Request, from_program
from shellguard.verdict import Outcome, Verdict

if TYPE_CHECKING:
    from shellguard.pipeline import Guard

EXIT_CODES = {Outcome.ALLOW: 0, Outcome.BLOCK: 1, Outcome.ASK: 3}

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
    request = from_program(line, cwd)
    decision = client.decide(request) or _guard().decide(request)  # a warm daemon saves loading the checker
    report_notices(decision, set())
    click.echo(json.dumps(asdict(decision.verdict)) if as_json else described(decision.verdict))
    sys.exit(EXIT_CODES[decision.verdict.verdict])


def _guard() -> "Guard":
    from shellguard.pipeline import Guard

    return Guard()


def _check_rows(stream: IO[bytes], cwd: str | None) -> None:
    from shellguard.jsonl import read_rows, row_error

    guard, said = _guard(), set[str]()
    base, name = from_program("", cwd), getattr(stream, "name", "<stdin>")
    for number, row in read_rows(stream, name):
        folder = row.get("cwd") or ""
        if not isinstance(folder, str) or "\0" in folder:
            raise row_error(name, number, '"cwd" must be the path of a folder')
        folder = os.path.normpath(os.path.join(base.cwd, folder))
        decision = guard.decide(Request(row["command"], folder, base.environment))
        report_notices(decision, said)
        click.echo(json.dumps(row | asdict(decision.verdict)))


def report_notices(decision: Decision, said: set[str]) -> None:
    if decision.config_error:
        raise UserError(visible(decision.config_error))
    for notice in decision.notices:
        if notice not in said:
            said.add(notice)
            click.echo(f"shellguard: {visible(notice)}", err=True)


def described(verdict: Verdict) -> str:
    lines = [f"{verdict.verdict} ({verdict.rule or verdict.stage}): {verdict.reason}"]
    lines += [f"safer: {verdict.safer}"] if verdict.safer else []
    return "\n".join(map(visible, lines))
