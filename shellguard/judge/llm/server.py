"""HTTP to one model server, which must be on this machine unless the user has opted in."""

import ipaddress
from collections.abc import Mapping
from typing import TypeVar

import httpx
import msgspec

from shellguard.judge.llm.backend import NoAnswerError
from shellguard.judge.routes import Endpoint
from shellguard.judge.scorer import RouteError

OPT_IN = "to send commands off this machine, set allow_remote = true under [judge] in your own config"

Reply = TypeVar("Reply")


class StatusError(RouteError):
    def __init__(self, url: str, response: httpx.Response) -> None:
        # The body stays out of the message: it may quote the command, and differ from call to call.
        super().__init__(f"{url} answered {response.status_code} {response.reason_phrase}".strip())
        self.status = response.status_code
        self.body = response.text


class MalformedError(RouteError):
    def __init__(self, url: str) -> None:
        super().__init__(f"{url} sent a malformed answer")


class Server:
    def __init__(self, endpoint: Endpoint) -> None:
        address = _parse(endpoint.url)
        self.url = str(address.copy_with(userinfo=b"", query=None)).rstrip("/")
        self.is_local = _is_loopback(address.host)
        if not (self.is_local or endpoint.allow_remote):
            raise RouteError(f"{self.url} is not a loopback address; {OPT_IN}")
        self._start_command = "" if endpoint.kind == "openai" or not self.is_local else "ollama serve"
        self._client = httpx.Client(
            base_url=address.copy_with(path=address.path.rstrip("/").removesuffix("/v1")),
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            follow_redirects=False,
            trust_env=not self.is_local,  # a proxy would carry a loopback call off the machine
        )

    def call(self, path: str, body: Mapping[str, object] | None, kind: type[Reply], timeout: float) -> Reply:
        """A POST of `body`, or without one a GET."""
        try:
            response = self._client.request("POST" if body else "GET", path, json=body, timeout=timeout)
        except httpx.TimeoutException:
            raise NoAnswerError from None
        except httpx.RequestError:
            raise RouteError(f"no server answers at {self.url}", fix=self._start_command) from None
        if not response.is_success:
            raise StatusError(self.url, response)
        try:
            return msgspec.json.decode(response.content, type=kind)
        except msgspec.DecodeError:
            raise MalformedError(self.url) from None

    def close(self) -> None:
        self._client.close()


def _parse(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise RouteError("its URL must look like http://HOST:PORT")
    return address


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
