"""A model file, run in a child process so that its memory and its crashes are not the daemon's."""

import contextlib
import json
import os
import select
import subprocess
import sys
import threading

from shellguard.extras import missing_extra
from shellguard.judge.llm import prompt
from shellguard.judge.llm.backend import LOAD_SECONDS, NoAnswerError, file_size
from shellguard.judge.routes import Endpoint
from shellguard.judge.scorer import RouteError

_MAGIC = b"GGUF"
# -P keeps this folder off the child's import path, where its modules would shadow others.
WORKER = (sys.executable, "-P", os.path.join(os.path.dirname(__file__), "gguf_worker.py"))


class _Worker:
    """A child that answers one prompt at a time, and ends when its input closes."""

    def __init__(self, endpoint: Endpoint, revision: object) -> None:
        self.revision = revision
        self.has_answered = False
        self._path = endpoint.model
        self._process = subprocess.Popen(
            [*WORKER, endpoint.model, str(endpoint.window), str(prompt.CANDIDATES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
        )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def complete(self, text: str) -> prompt.Candidates:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        reply = b""
        with contextlib.suppress(OSError, ValueError):  # it died, or was stopped by another thread
            requests.write(json.dumps(text).encode() + b"\n")
            requests.flush()
            if select.select([replies], [], [], LOAD_SECONDS)[0]:
                reply = replies.readline()
        if not reply:
            self.stop()
            raise NoAnswerError(f"llama.cpp stopped, or could not load {self._path}")
        self.has_answered = True
        return list(json.loads(reply).items())

    def stop(self) -> None:
        with contextlib.suppress(OSError), self._process:
            self._process.kill()


class GgufBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._worker: _Worker | None = None
        self._lock = threading.Lock()

    def describe(self) -> str:
        path = self._endpoint.model
        size = self._stat().st_size
        if not (os.path.isfile(path) and os.access(path, os.R_OK) and _starts_with_magic(path)):
            raise RouteError(f"{path} is not a readable GGUF file")
        if install := missing_extra("gguf", "llama_cpp"):
            raise RouteError("llama-cpp-python is not installed", fix=install)
        return f"{path} in a child process ({file_size(size)})"

    def revision(self) -> object:
        found = self._stat()
        return found.st_ino, found.st_mtime_ns, found.st_size

    def prepare(self) -> bool:
        worker = self._usable_worker()
        return not (worker and worker.has_answered)

    def ask(self, command: str, timeout: float) -> float:
        if not self._lock.acquire(timeout=timeout):
            raise NoAnswerError
        try:
            worker = self._usable_worker()
            if worker is None:
                self.close()
                worker = self._worker = _Worker(self._endpoint, self.revision())
            return prompt.score_completion(worker.complete, command)
        finally:
            self._lock.release()

    def close(self) -> None:
        if self._worker:
            self._worker.stop()

    def _usable_worker(self) -> _Worker | None:
        worker = self._worker
        return worker if worker and worker.is_alive() and worker.revision == self.revision() else None

    def _stat(self) -> os.stat_result:
        try:
            return os.stat(self._endpoint.model)
        except OSError as error:
            cause = f"cannot read {self._endpoint.model}: {error.strerror}"
            raise RouteError(cause, fix="export SHELLGUARD_GGUF=FILE") from None


def _starts_with_magic(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC
