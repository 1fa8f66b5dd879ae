"""`shellguard install` and `shellguard uninstall`."""

import os
from collections.abc import Sequence

import click

from shellguard.cli.here import current_project
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.integrations import sandbox, targets
from shellguard.integrations.agent_commands import launcher_change
from shellguard.integrations.agents import AGENTS

_TARGETS_HELP = f"Targets: {', '.join(targets.TARGETS)}; or `sandbox`, as root, for a whole image."
_targets_argument = click.argument(
    "names",
    metavar="[TARGET]...",
    nargs=-1,
    type=click.Choice((*targets.TARGETS, sandbox.NAME), case_sensitive=False),
)
_project = click.option("--project", is_flag=True, help="Use this project's agent settings, not your own.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes without making them.")


@click.command(epilog=_TARGETS_HELP)
@_targets_argument
@_project
@_dry_run
@click.option("--launcher", is_flag=True, hidden=True)  # a project's hook runs this on its first use
def install(names: Sequence[str], project: bool, dry_run: bool, launcher: bool) -> None:
    """Guard a shell or a coding agent from now on. With no TARGET, asks about each that it finds."""
    if launcher:
        launcher_change(os.environ).apply()
        return
    root = _project_root() if project else None
    if not names:
        found = [name for name in _candidates(root) if targets.is_present(name, os.environ)]
        names = found if dry_run else _chosen(found, "install", "Guard {}?")
    _change_all(names, root, dry_run, wanted=True)


@click.command(epilog=_TARGETS_HELP)
@_targets_argument
@_project
@_dry_run
def uninstall(names: Sequence[str], project: bool, dry_run: bool) -> None:
    """Take shellguard's hook out again. With no TARGET, asks about each that has it."""
    root = _project_root() if project else None
    if not names:
        found = [name for name in _candidates(root) if _may_have_hook(name, root)]
        if sandbox.is_installed() and not root:
            found.append(sandbox.NAME)
        names = found if dry_run else _chosen(found, "uninstall", "Stop guarding {}?")
    _change_all(names, root, dry_run, wanted=False)


def _project_root() -> str:
    root = current_project()
    if root is None:
        raise UserError("This folder is not in a project. Change to one, or leave out --project.")
    return root


def _candidates(root: str | None) -> Sequence[str]:
    return tuple(AGENTS) if root else targets.TARGETS


def _may_have_hook(name: str, root: str | None) -> bool:
    try:
        return targets.is_installed(name, os.environ, root)
    except UserError:
        return True


def _chosen(found: Sequence[str], command: str, question: str) -> list[str]:
    try:
        return [name for name in found if click.confirm(question.format(name))]
    except click.Abort as error:
        raise UserError(
            f"Nothing changed. You can name the targets: shellguard {command} {' '.join(found)}"
        ) from error


def _change_all(names: Sequence[str], root: str | None, dry_run: bool, *, wanted: bool) -> None:
    """A target that fails does not hold up the others."""
    failures = []
    for name in dict.fromkeys(names):
        try:
            _change(name, root, dry_run, wanted)
        except UserError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise UserError("\n".join(failures))
    if not names:
        click.echo("Nothing to do.")


def _change(name: str, root: str | None, dry_run: bool, wanted: bool) -> None:
    if name == sandbox.NAME and root:
        raise UserError("--project is for agents: the sandbox is guarded in every folder.")
    if name == sandbox.NAME:
        changes = sandbox.plan(wanted=wanted)
    else:
        changes = targets.plan(name, os.environ, root, wanted=wanted)
    if not changes:
        click.echo(f"{name}: {'already installed' if wanted else 'not installed'}")
    elif dry_run:
        click.echo("\n".join(visible(line.expandtabs()) for change in changes for line in change.diff()))
    else:
        for change in changes:
            change.apply()
            click.echo(f"{name}: {'installed in' if wanted else 'removed from'} {visible(str(change.path))}")
        if wanted:
            click.echo(f"  {_next_steps(name, root)}")


def _next_steps(name: str, root: str | None) -> str:
    if name == sandbox.NAME:
        return sandbox.next_steps()
    steps = [
        f"It applies from the next start of {name}.",
        AGENTS[name].after_install if name in AGENTS else "",
        "The project's file names no folder of this machine, so you can commit it." if root else "",
    ]
    return " ".join(filter(None, steps))
