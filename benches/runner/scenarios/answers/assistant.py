"""Calls tools as a model would, and counts what it has to read."""

import json
import time
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ... import mcp, web
from ...errors import BenchError

LARGEST_PAGE = 50


class Assistant:
    """One conversation."""

    def __init__(self, port: int, token: str) -> None:
        self._port = port
        self._token = token
        self.calls = 0
        self.bytes_read = 0
        self.slowest_seconds = 0.0
        self.was_told_partial = False

    def call(self, tool: str, **arguments: object) -> Any:
        began = time.perf_counter()
        reply = web.send(self._port, mcp.call(self._token, tool, arguments))
        self.slowest_seconds = max(self.slowest_seconds, time.perf_counter() - began)
        result = reply.json().get("result", {})
        if "structuredContent" not in result:
            raise BenchError(f"{tool} failed: {reply.text[:300]}")
        self.calls += 1
        self.bytes_read += len(
            json.dumps(result["structuredContent"], separators=(",", ":"), ensure_ascii=False).encode()
        )
        content = json.loads(reply.text, parse_float=Decimal)["result"]["structuredContent"]
        self.was_told_partial |= content.get("complete") is False and "cursor" not in content
        return content

    def whole(self, tool: str, **arguments: object) -> Iterator[Any]:
        """The items of a result, and of those that its `cursor` or `next_offset` leads to."""
        while True:
            result = self.call(tool, **arguments)
            yield from result["items"]
            if "cursor" in result:
                arguments["cursor"] = result["cursor"]
            elif "next_offset" in result:
                arguments["offset"] = result["next_offset"]
            else:
                return

    def pages(self, tool: str, limit: int = LARGEST_PAGE, **arguments: object) -> Iterator[Any]:
        """The items of a list, each page fetched only once it is needed."""
        offset = 0
        while True:
            page = self.call(tool, offset=offset, limit=limit, **arguments)
            yield from page["items"]
            offset += limit
            if offset >= page["total"]:
                return
