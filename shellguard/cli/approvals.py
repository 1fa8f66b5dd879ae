"""`shellguard pass` and `shellguard approve`."""

import os
import signal
import sys
import time
from contextlib import suppress
from typing import Any

import click

from shellguard import locations, person
from shellguard.daemon import control
from shellguard.daemon.transport import client
from shellguard.errors import UserError

_POLL_SECONDS = 0.15


@click.command("pass")
@click.argument("refusal_id", metavar="[ID]", default="")
def pass_(refusal_id: str) -> None:
    """Grant a refused line one run, in the same folder, within a few minutes.

    ID is in the refusal. Without it, the latest refused line is shown. A line that was refused
    in this terminal runs at once.
    """
    person.require_person("`shellguard pass`")
    refusal = _about_refusal("show-refusal", refusal_id.lower())
    if not person.confirm(f"{refusal['card']}\nLet it run once?"):
        click.echo("Not passed.")
        sys.exit(1)
    click.echo(_about_refusal("give-pass", refusal["id"]))


@click.command()
def approve() -> None:
    """Answer the asks of sandboxes and agents that have no person of their own, until Ctrl-C."""
    person.require_person("`shellguard approve`")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: sys.exit())
    try:
        _oldest_ask()
        click.echo("Waiting for asks from sandboxes and agents. Ctrl-C stops.")
        while True:
            if ask := _oldest_ask():
                click.echo(_answer(ask))
            else:
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        click.echo()
    finally:
        with suppress(OSError):
            client.command("leave", os.environ)


def _about_refusal(command: str, refusal_id: str) -> Any:
    with suppress(OSError):
        if found := client.command(command, os.environ, subject=refusal_id, cwd=locations.working_folder()):
            return found
    which = f"refusal {refusal_id}" if refusal_id else "recent refusal"
    raise UserError(f"There is no {which}. Have the line refused again, then pass it.")


def _oldest_ask() -> Any:
    """Polling also tells the daemon that an approver is here."""
    while True:
        with suppress(OSError):
            return client.command("show-ask", os.environ, plain=os.environ.get("NO_COLOR", ""))
        time.sleep(_POLL_SECONDS)
        control.start()


def _answer(ask: dict[str, str]) -> str:
    def is_open() -> bool:
        return (_oldest_ask() or {}).get("id") == ask["id"]

    is_yes = person.confirm(f"\a\n{ask['card']}\nRun it?", is_open)
    with suppress(OSError):
        if client.command("answer-ask", os.environ, subject=ask["id"], answer="yes" if is_yes else "no"):
            return "Approved." if is_yes else "Refused."
    return "\nThe caller is no longer waiting."
