"""A model behind a server.

A loopback address does not prove that a model is local: Ollama forwards its cloud models, in every
dialect. So each server on this machine is asked Ollama's questions, which other servers just refuse.
"""

import re
import shlex
import time
from collections.abc import Mapping
from http import HTTPStatus

from msgspec import Struct

from shellguard.judge.llm.backend import file_size
from shellguard.judge.llm.dialects import DIALECTS
from shellguard.judge.llm.server import OPT_IN, MalformedError, Reply, Server, StatusError
from shellguard.judge.routes import Endpoint
from shellguard.judge.scorer import RouteError, TooLongError

_PROBE_SECONDS = 5
_CACHE_SECONDS = 3600  # a model can be pulled again under its old name
_FIRST_WITH_SYSTEMONE = (0, 35)
_CLOUD_NAME = re.compile(r":(.*-)?cloud$", re.IGNORECASE)
_OVER_THE_WINDOW = re.compile(r"context (length|size|window)|too (long|large)", re.IGNORECASE)


class _Model(Struct):
    name: str = ""
    size: int = 0
    remote_host: str = ""
    remote_model: str = ""


class _Listing(Struct):
    models: list[_Model] | None


class _Version(Struct):
    version: str


class ServedBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._server = Server(endpoint)
        self._checked = False

    def describe(self) -> str:
        self._check_is_local()
        place = f"{self._endpoint.model} at {self._server.url}"
        if not self._server.is_local or _CLOUD_NAME.search(self._endpoint.model):
            return f"{place} (commands leave this machine)"
        installed = self._probe("/api/tags", None, _Listing)
        model = self._find(installed)
        if model is None and self._endpoint.kind != "openai" and not self._show():
            raise self._missing()
        return f"{place} ({file_size(model.size)})" if model and model.size else place

    def revision(self) -> object:
        return time.monotonic() // _CACHE_SECONDS

    def prepare(self) -> bool:
        running = self._probe("/api/ps", None, _Listing)
        unloaded = running is not None and self._find(running) is None
        if unloaded or not self._checked:
            self._check_is_local()
        return unloaded and self._find(self._probe("/api/tags", None, _Listing)) is not None

    def ask(self, command: str, timeout: float) -> float:
        try:
            return DIALECTS[self._endpoint.kind](self._server, self._endpoint, command, timeout)
        except StatusError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                raise self._missing() from None
            if error.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _OVER_THE_WINDOW.search(error.body):
                raise TooLongError from None
            raise

    def close(self) -> None:
        self._server.close()

    def _check_is_local(self) -> None:
        """Refuses a cloud model before any command is sent to it."""
        if not self._endpoint.allow_remote and self._is_forwarded():
            raise RouteError(f"{self._endpoint.model} is an Ollama cloud model; {OPT_IN}")
        self._checked = True

    def _is_forwarded(self) -> bool:
        if _CLOUD_NAME.search(self._endpoint.model):  # first, since /api/show would forward this name too
            return True
        descriptions = (self._show(), self._find(self._probe("/api/tags", None, _Listing)))
        return any(model and (model.remote_host or model.remote_model) for model in descriptions)

    def _missing(self) -> RouteError:
        model, url = self._endpoint.model, self._server.url
        ollama = self._probe("/api/version", None, _Version)
        if ollama and self._endpoint.kind == "systemone":
            version = tuple(map(int, re.findall(r"\d+", ollama.version)[:2]))
            if version < _FIRST_WITH_SYSTEMONE:
                return RouteError(f"it needs Ollama 0.35 or later, and {url} is older; upgrade Ollama")
        is_ollama = ollama or (self._server.is_local and self._endpoint.kind != "openai")
        fix = f"ollama pull {shlex.quote(model)}" if is_ollama else ""
        return RouteError(f"{url} has no model {model}", fix)

    def _show(self) -> _Model | None:
        return self._probe("/api/show", {"model": self._endpoint.model}, _Model)

    def _find(self, listing: _Listing | None) -> _Model | None:
        wanted = _canonical(self._endpoint.model)
        models = listing.models if listing else None
        return next((model for model in models or () if _canonical(model.name) == wanted), None)

    def _probe(self, path: str, body: Mapping[str, object] | None, kind: type[Reply]) -> Reply | None:
        """None if the server does not know the question. A server in trouble is a fault, not a no."""
        if not self._server.is_local:
            return None
        try:
            return self._server.call(path, body, kind, _PROBE_SECONDS)
        except MalformedError:
            return None
        except StatusError as error:
            if error.status < HTTPStatus.INTERNAL_SERVER_ERROR or error.status == HTTPStatus.NOT_IMPLEMENTED:
                return None
            raise


def _canonical(name: str) -> str:
    return name.lower().removesuffix(":latest")
