"""`shellguard explain`."""

from dataclasses import asdict

import click

from shellguard import api
from shellguard.cli.check import described, folder_option, report_notices
from shellguard.display import visible
from shellguard.ui.explanation import explanation_lines


@click.command("explain")
@folder_option
@click.argument("line")
def explain(line: str, cwd: str | None) -> None:
    """Show the commands in LINE, how each was reached, and each stage's answer."""
    decision = api.explain(line, cwd)
    report_notices(decision.notices, decision.config_error, set())
    for text in explanation_lines(decision):
        click.echo(visible(text))
    click.echo("\n" + described(**asdict(decision.verdict)))
