"""The daemon's side of the folder that folder.py describes."""

import os
import select
import threading
import time
from contextlib import suppress

from shellguard.daemon.transport import folder, wire
from shellguard.daemon.transport.message import MAX_REQUEST_BYTES
from shellguard.daemon.transport.wire import Reply, Verb
from shellguard.errors import CallerGone

# A shell announces its request as soon as it has written it, so a claim this old is a dead shell's.
ABANDONED_SECONDS = 5
_WRITE_SECONDS = 2


class Connection:
    """One request, and the way back to its caller."""

    def __init__(self, request: bytes, replies: int) -> None:
        self.request = request
        self._nonce = wire.nonce_of(request)
        self._replies: int | None = replies
        self._lock = threading.RLock()

    def send(self, reply: Reply) -> None:
        with self._lock:
            if self._replies is None:
                raise CallerGone
            try:
                _write_all(self._replies, wire.write_reply(self._nonce, reply))
            except OSError as error:
                raise CallerGone from error
            if reply.verb is not Verb.WAIT:
                self.close()

    def close(self) -> None:
        with self._lock:
            if self._replies is not None:
                os.close(self._replies)
                self._replies = None


class Listener:
    """Works through a descriptor, so that it never touches another folder put in this one's place."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        self._connections: dict[int, Connection | None] = {}
        self._first_seen: dict[tuple[int, int], float] = {}  # by slot and the mtime of its claim
        self._lock = threading.Lock()

    def open(self, identity: str) -> None:
        """The wake-up FIFO comes last: callers take it as the sign that all is ready."""
        self._remove(folder.WAKE_UP)
        for slot in folder.SLOTS:
            self._free(slot)
        for name in os.listdir(self._folder):
            if name.endswith(folder.ready_name("")):
                self._remove(name)
        os.close(self._open(folder.ready_name(os.getpid()), os.O_WRONLY | os.O_CREAT))
        with open(folder.PID, "w", opener=self._open) as file:
            file.write(identity + "\n")
        self._replace_fifo(folder.WAKE_UP)
        self._wake_up = self._open(folder.WAKE_UP, os.O_RDWR)

    def close(self) -> None:
        """Sends every caller on to the next daemon."""
        self._remove(folder.WAKE_UP)
        self.broadcast(Verb.DOWN)

    def is_intact(self) -> bool:
        try:
            os.stat(folder.PID, dir_fd=self._folder)
            return os.path.samestat(
                os.fstat(self._wake_up), os.stat(os.path.join(self._path, folder.WAKE_UP))
            )
        except OSError:
            return False

    def is_busy(self) -> bool:
        return bool(self._connections)

    def next_slot(self) -> int:
        """Any number of threads can wait here, and each request wakes one."""
        while True:
            digits = os.read(self._wake_up, folder.SLOT_DIGITS)
            slot = int(digits) if digits.isdigit() else -1
            with self._lock:
                if slot in folder.SLOTS and slot not in self._connections:
                    self._connections[slot] = None
                    return slot

    def accept(self, slot: int) -> Connection:
        try:
            claim = self._open(folder.request_name(slot), os.O_RDONLY)
            try:
                request = os.read(claim, min(os.fstat(claim).st_size, MAX_REQUEST_BYTES + 1))
            finally:
                os.close(claim)
            # With no reader, this fails.
            replies = self._open(folder.reply_name(slot), os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            raise CallerGone from error
        connection = self._connections[slot] = Connection(request, replies)
        return connection

    def release(self, slot: int) -> None:
        with self._lock:
            if connection := self._connections.pop(slot):
                connection.close()
            with suppress(OSError):  # then the claim stays, and is later freed as abandoned
                self._free(slot)

    def broadcast(self, verb: Verb) -> None:
        for connection in filter(None, list(self._connections.values())):
            with suppress(CallerGone):
                connection.send(Reply(verb))

    def free_abandoned_slots(self) -> None:
        """Frees the slots that were claimed and never announced."""
        names, now = os.listdir(self._folder), time.monotonic()
        earlier, self._first_seen = self._first_seen, {}
        for slot in (slot for slot in folder.SLOTS if folder.request_name(slot) in names):
            with self._lock, suppress(OSError):
                claim = slot, os.stat(folder.request_name(slot), dir_fd=self._folder).st_mtime_ns
                seen = self._first_seen[claim] = earlier.get(claim, now)
                if slot not in self._connections and now - seen > ABANDONED_SECONDS:
                    self._free(slot)

    def _free(self, slot: int) -> None:
        # The last caller keeps the old FIFO, so the next one can neither take its reply nor get it.
        self._replace_fifo(folder.reply_name(slot))
        self._remove(folder.request_name(slot))

    def _replace_fifo(self, name: str) -> None:
        self._remove(name)
        os.mkfifo(name, 0o600, dir_fd=self._folder)

    def _remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=self._folder)

    def _open(self, name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW, 0o600, dir_fd=self._folder)


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            if not select.select([], [descriptor], [], _WRITE_SECONDS)[1]:
                raise
