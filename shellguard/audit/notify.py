"""Runs the user's `notify` command, without ever making a verdict wait for it."""

import logging
import os
import signal
import subprocess
import threading
from collections.abc import Mapping
from typing import Literal

import msgspec

from shellguard.audit.records import Record, storable

Occasion = Literal["refused", "waiting"]

_TIMEOUT_SECONDS = 30
_MOST_AT_ONCE = 8
_free_turns = threading.Semaphore(_MOST_AT_ONCE)


def notify(
    command: str, occasion: Occasion, record: Record, reason: str, environment: Mapping[str, str]
) -> None:
    # Where `sh` itself is guarded, a refusal of the command must not run it again.
    if record.line != command and _free_turns.acquire(blocking=False):
        threading.Thread(
            target=_run, args=(command, occasion, record, reason, environment), daemon=True
        ).start()


def _run(
    command: str, occasion: Occasion, record: Record, reason: str, environment: Mapping[str, str]
) -> None:
    try:
        event = msgspec.structs.asdict(record.redacted()) | {"status": occasion, "reason": storable(reason)}
        del event["exceptions"]
        with subprocess.Popen(
            command,
            shell=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={**os.environ, **environment},
            start_new_session=True,
        ) as process:
            try:
                process.communicate(msgspec.json.encode(event) + b"\n", _TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
    except (OSError, ValueError) as error:
        logging.getLogger(__name__).warning("shellguard could not run the notify command: %s", error)
    finally:
        _free_turns.release()
