"""The daemon's main loop and its threads."""

import gc
import json
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

from shellguard.daemon import control
from shellguard.daemon.handlers import dispatch
from shellguard.daemon.installation import Installation
from shellguard.daemon.state import DaemonState
from shellguard.daemon.transport.listener import Connection, Listener
from shellguard.daemon.transport.message import Kind, MalformedRequest, read_message
from shellguard.daemon.transport.wire import Reply, Verb
from shellguard.errors import CallerGone

IDLE_SECONDS = 60 * 60
_TICK_SECONDS = 0.4
_SPARE_THREADS = 2
_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # more than most lines make
_SWITCH_SECONDS = 0.0005  # after each system call, a short check waits this long behind a long one
_PRELOAD_DELAY_SECONDS = 0.1  # parsers are slow to load, and the line that started the daemon may need none


def serve(path: str) -> None:
    installation = Installation()
    state = DaemonState()
    state.guard.warm(json.load(sys.stdin))  # the starter's environment
    gc.freeze()  # what was loaded is never garbage, and walking it would delay a line
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    threading.Timer(_PRELOAD_DELAY_SECONDS, state.guard.load_readers).start()
    server = Server(Listener(path), state, installation)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    server.run()


class Server:
    """The thread that a request wakes also answers it, which saves a switch. Another is left waiting."""

    def __init__(self, listener: Listener, state: DaemonState, installation: Installation) -> None:
        self._listener, self._state, self._installation = listener, state, installation
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._spare = 0
        self._last_request = self._collected_after = time.monotonic()

    def run(self) -> None:
        self._listener.open(f"{os.getpid()} {control.start_time(psutil.Process())}")
        try:
            with self._lock:
                for _ in range(_SPARE_THREADS):
                    self._add_thread()
            while not self._stopping.wait(_TICK_SECONDS) and self._is_needed():
                self._listener.broadcast(Verb.WAIT)
                self._listener.free_abandoned_slots()
                self._collect_when_idle()
        finally:
            self._listener.close()
            self._state.close()

    def stop(self) -> None:
        self._stopping.set()

    def _collect_when_idle(self) -> None:
        """A large line's analysis is held in cycles, which would otherwise stay until many more lines."""
        is_idle = not self._listener.is_busy() and time.monotonic() - self._last_request > _TICK_SECONDS
        if is_idle and self._collected_after != self._last_request:
            self._collected_after = self._last_request
            gc.collect()

    def _is_needed(self) -> bool:
        if not self._listener.is_intact() or self._installation.is_outdated():
            return False
        is_recent = time.monotonic() - self._last_request < IDLE_SECONDS
        is_busy = self._listener.is_busy()
        return is_recent or is_busy or self._state.shells.hold_answers() or self._state.saver.has_work_left()

    def _add_thread(self) -> None:
        with suppress(RuntimeError):  # at a sandbox's limit on threads, requests wait their turn
            threading.Thread(target=self._answer_requests, daemon=True).start()
            self._spare += 1

    def _answer_requests(self) -> None:
        while True:
            slot = self._listener.next_slot()
            self._last_request = time.monotonic()
            with self._lock:
                self._spare -= 1
                if not self._spare:
                    self._add_thread()
            with suppress(CallerGone):
                self._answer(self._listener.accept(slot))
            self._listener.release(slot)
            with self._lock:
                if self._spare > _SPARE_THREADS:
                    return
                self._spare += 1

    def _answer(self, connection: Connection) -> None:
        try:
            message = read_message(connection.request)
            if self._installation.is_outdated(message.hooks):
                self._listener.close()
                self.stop()
            # Another installation's `shellguard check` may expect other fields, and can judge by itself.
            elif not (message.kind is Kind.PROGRAM and self._installation.is_another(message.hooks)):
                dispatch.answer(self._state, message, connection.send)
                return
        except MalformedRequest:
            pass
        except CallerGone:
            raise
        except Exception:
            logging.getLogger(__name__).exception("A request failed.")
        connection.send(Reply(Verb.DOWN))
