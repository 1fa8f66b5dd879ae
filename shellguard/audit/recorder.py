"""Takes records from the hot path and writes them on a thread of its own."""

import logging
import queue
import threading
import time
from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter

from shellguard.audit.records import Record

_MAX_WAITING = 2000
_CLOSE_SECONDS = 5
_YIELD_SECONDS = 0.02  # the reply goes out first, and this thread would compete with it

_Item = tuple[Mapping[str, str], Record]  # the caller's environment says whose log it is for


class Log:
    """Each record goes to the log in its caller's own state folder."""

    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[_Item | None] = queue.SimpleQueue()
        self._has_warned = False
        self._writer = threading.Thread(target=self._write_until_closed, name="log", daemon=True)
        self._writer.start()

    def add(self, record: Record, environment: Mapping[str, str]) -> None:
        """Never blocks or raises: when the disk cannot keep up, the record is dropped."""
        if self._waiting.qsize() < _MAX_WAITING:
            self._waiting.put((environment, record))

    def close(self) -> None:
        """Waits a few seconds at most for what has been recorded to be written."""
        self._waiting.put(None)
        self._writer.join(_CLOSE_SECONDS)

    def _write_until_closed(self) -> None:
        while True:
            batch = [self._waiting.get()]
            time.sleep(_YIELD_SECONDS)
            batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
            for environment, items in groupby(filter(None, batch), key=itemgetter(0)):
                self._write(environment, [record for _, record in items])
            if None in batch:
                return

    def _write(self, environment: Mapping[str, str], records: list[Record]) -> None:
        try:
            from shellguard.audit.database import Database  # cryptography is slow to import

            Database(environment).append(list(map(Record.redacted, records)))
        except Exception as error:  # whatever failed, the next batch gets its own try
            if not self._has_warned:
                logging.getLogger(__name__).warning("shellguard could not write its log: %s", error)
            self._has_warned = True
