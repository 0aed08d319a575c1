"""Takes steps against one server, and keeps the time of each."""

import time
from collections import defaultdict
from pathlib import Path

from ... import hub, web
from ...errors import BenchError
from ...server import Server


class Tour:
    """`seconds` is by a step's kind and name."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.seconds: dict[tuple[str, str], list[float]] = defaultdict(list)

    def send(self, kind: str, name: str, request: web.Request, expected: str = "") -> web.Reply:
        """The reply's body, or the place that it redirects to, must hold the expected text."""
        began = time.perf_counter()
        try:
            reply = web.send(self.server.port, request)
        except BenchError as error:
            raise BenchError(f"{name}: {error}") from error
        self.seconds[kind, name].append(time.perf_counter() - began)
        if expected not in (found := reply.headers.get("Location", reply.text)):
            raise BenchError(f"{name}: expected {expected}, got {found[:300]}")
        return reply

    def command(self, name: str, *arguments: str | Path) -> hub.Finished:
        finished = hub.command(self.server, *name.split(), *arguments)
        self.seconds["command", name].append(finished.seconds)
        return finished
