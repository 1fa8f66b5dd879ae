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

NotifyStatus = Literal["refused", "waiting"]

_TIMEOUT_SECONDS = 30
_MOST_AT_ONCE = 8
_free_slots = threading.Semaphore(_MOST_AT_ONCE)


def notify(
    command: str, status: NotifyStatus, record: Record, reason: str, environment: Mapping[str, str]
) -> None:
    # Where `sh` itself is guarded, a refusal of the command must not run it again.
    if record.line != command and _free_slots.acquire(blocking=False):
        arguments = (command, status, record, reason, environment)
        threading.Thread(target=_run, args=arguments, daemon=True).start()


def _run(
    command: str, status: NotifyStatus, record: Record, reason: str, environment: Mapping[str, str]
) -> None:
    try:
        event = msgspec.structs.asdict(record.redacted()) | {"status": status, "reason": storable(reason)}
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
        _free_slots.release()
