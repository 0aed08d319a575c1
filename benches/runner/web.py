"""Single HTTP requests, to loopback only."""

import http.client
import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from .errors import BenchError

LOOPBACK = "127.0.0.1"
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Request:
    """What to send."""

    method: str
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str | None = None


@dataclass(frozen=True)
class Reply:
    """What came back."""

    headers: http.client.HTTPMessage
    text: str

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except ValueError as error:
            raise BenchError(f"expected JSON, got: {self.text[:300]}") from error


def post_json(path: str, body: object, headers: Mapping[str, str] | None = None) -> Request:
    return Request("POST", path, {**JSON, **(headers or {})}, json.dumps(body, separators=(",", ":")))


def post_form(path: str, fields: Mapping[str, str | list[str]], headers: Mapping[str, str] | None = None) -> Request:
    return Request("POST", path, {**FORM, **(headers or {})}, urlencode(fields, doseq=True))


def begin(port: int, request: Request) -> http.client.HTTPConnection:
    """Send the request on a connection of its own, without waiting for the reply."""
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=TIMEOUT_SECONDS)
    try:
        connection.request(request.method, request.path, request.body, dict(request.headers))
    except OSError as error:
        connection.close()
        raise BenchError(f"{request.method} {request.path}: {error}") from error
    return connection


def finish(connection: http.client.HTTPConnection) -> Reply:
    """Read the reply and close. A status of 400 or more fails."""
    try:
        with closing(connection):
            response = connection.getresponse()
            text = response.read().decode()
    except (OSError, http.client.HTTPException) as error:
        raise BenchError(f"no reply: {error!r}") from error
    if response.status >= 400:
        raise BenchError(f"HTTP {response.status}: {text[:300]}")
    return Reply(response.headers, text)


def send(port: int, request: Request) -> Reply:
    return finish(begin(port, request))


def origin(port: int) -> str:
    return f"http://{LOOPBACK}:{port}"
