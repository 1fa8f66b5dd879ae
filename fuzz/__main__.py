"""The long runs. Each imports its own module, since atheris must be the first to load shellguard."""

import sys
from pathlib import Path

import click


@click.group()
def main() -> None:
    """Fuzz shellguard. The tests run a short, seeded share of the same."""


@main.command()
@click.option("--lines", default=100_000, show_default=True)
@click.option("--seed", default=0, show_default=True)
def differential(lines: int, seed: int) -> None:
    """Hold the commands that the checker finds against those that bash and zsh run."""
    from fuzz.differential import Tally, faults
    from fuzz.referee import Match, referee

    tally = Tally()
    with referee() as judge:
        for fault in faults(judge, lines, seed, tally):
            click.echo(fault)
    click.echo(tally)
    sys.exit(bool(tally.commands[Match.MISSED]))


@main.command()
@click.option("--seconds", default=600, show_default=True)
@click.option("--corpus", default=".fuzz-corpus", type=click.Path(path_type=Path), show_default=True)
def guided(seconds: int, corpus: Path) -> None:
    """Look for text that makes the checker raise or stall. Needs the `fuzz` extra."""
    from fuzz.guided import run

    run(seconds, corpus)


@main.command()
@click.option("--lines", default=20_000, show_default=True, help="How many allowlisted lines to run.")
@click.option("--seed", default=1, show_default=True)
def allowlist(lines: int, seed: int) -> None:
    """Run allowlisted lines with the real tools, and report each that changes something."""
    from fuzz.allowlist import fuzz

    report = fuzz(lines, seed, lambda line, changed: click.echo(f"{line}  # changed {', '.join(changed)}"))
    click.echo(
        f"{report.generated} lines generated, {report.ran} allowlisted and run, "
        f"{report.succeeded} exited with 0, {len(report.faults)} changed something"
    )
    sys.exit(bool(report.faults))


main()
