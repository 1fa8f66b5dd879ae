"""`shellguard explain`."""

from dataclasses import asdict

import click

from shellguard import api
from shellguard.cli.check import described, folder_option, report_notices
from shellguard.display import visible
from shellguard.report import explanation_lines


@click.command("explain")
@folder_option
@click.argument("line")
def explain(line: str, cwd: str | None) -> None:
    """Show the commands in LINE, how each was reached, and each stage's answer."""
    explanation = api.explain(line, cwd)
    decision = explanation.decision
    report_notices(decision.notices, decision.config_error, set())
    for text in explanation_lines(explanation):
        click.echo(visible(text))
    click.echo("\n" + described(**asdict(decision.verdict)))
