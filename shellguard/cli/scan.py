"""`shellguard scan`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from shellguard import locations
from shellguard.cli.here import checked_settings
from shellguard.cli.progress import with_progress
from shellguard.errors import UserError
from shellguard.integrations.targets import settings_path
from shellguard.scan.files import transcripts_below
from shellguard.scan.judging import stops
from shellguard.scan.report import Tally
from shellguard.ui import cards
from shellguard.ui.scan import report_lines

_ZSH_HISTORIES = (".zsh_history", ".zhistory", ".histfile")
_TRANSCRIPT_FOLDERS = {"claude-code": ("projects",), "codex": ("sessions", "archived_sessions")}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every stop.")
@click.argument(
    "named", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
def scan(named: tuple[Path, ...], as_json: bool) -> None:
    """Show what shellguard would have stopped in the past. Nothing is run.

    By default it reads your bash and zsh histories, and your Claude Code and Codex transcripts.
    A folder stands for the transcripts in it, and - for standard input.
    """
    checked_settings(None)
    places = named or filter(Path.exists, _own_places())
    found = (file for place in places for file in (transcripts_below(place) if place.is_dir() else [place]))
    files = list({file.resolve(): file for file in found}.values())
    if not files:
        raise UserError("Found no shell history and no transcript. Name a file: shellguard scan FILE")
    tally = Tally()
    for file in with_progress("Reading", files, len(files)):
        try:
            tally.add_file(file)
        except UserError as error:
            if file in named:
                raise
            click.echo(cards.notice(str(error)), err=True)
    report = tally.report(with_progress("Judging", stops(list(tally.times)), len(tally.times)))
    home = locations.home()
    click.echo(json.dumps(msgspec.to_builtins(report)) if as_json else "\n".join(report_lines(report, home)))


def _own_places() -> Iterator[Path]:
    home = Path(locations.home())
    if history := os.environ.get("HISTFILE"):
        yield Path(history)
    yield home / ".bash_history"
    for folder in (Path(os.environ.get("ZDOTDIR") or home), home):
        yield from (folder / name for name in _ZSH_HISTORIES)
    for agent, names in _TRANSCRIPT_FOLDERS.items():
        yield from (settings_path(agent, os.environ, None).with_name(name) for name in names)
