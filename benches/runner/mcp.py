"""MCP requests in both protocol eras, and the full checks of their replies."""

import json
from collections.abc import Mapping
from typing import Any

from . import web
from .errors import BenchError
from .stub import MEMBER_NAME
from .tool_definitions import definitions

MODERN = "2026-07-28"
HANDSHAKE = "2025-11-25"
PROFILE_TOOL = "hubid_get_profile"


def call(token: str, tool: str, arguments: Mapping[str, object], version: str = MODERN) -> web.Request:
    return _request(token, "tools/call", {"name": tool, "arguments": arguments}, version)


def list_tools(token: str) -> web.Request:
    return _request(token, "tools/list", {}, MODERN)


def _request(token: str, method: str, params: dict[str, Any], version: str) -> web.Request:
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": version,
    }
    if version == MODERN:
        headers["Mcp-Method"] = method
        if "name" in params:
            headers["Mcp-Name"] = params["name"]
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    return web.post_json("/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers)


def check_profile(reply: web.Reply) -> None:
    """The stub's user, as structured content and as the same text, without its private fields."""
    result = reply.json().get("result", {})
    profile = result.get("structuredContent", {})
    if profile.get("name") != MEMBER_NAME or json.loads(result["content"][0]["text"]) != profile:
        raise BenchError(f"not the stub's profile: {reply.text[:300]}")
    if "banking_iban" in reply.text:
        raise BenchError("the upstream reply was passed on whole")


def check_tool_list(reply: web.Reply) -> None:
    """The tools of tools.toml, each with the same argument names."""
    listed, expected = _arguments(reply.json().get("result", {}).get("tools", [])), _arguments(definitions())
    if differing := sorted(name for name in listed | expected if listed.get(name) != expected.get(name)):
        raise BenchError(f"these tools differ from tools.toml: {', '.join(differing)}")


def _arguments(tools: list[dict[str, Any]]) -> dict[str, set[str]]:
    return {tool["name"]: set(tool["inputSchema"].get("properties", {})) for tool in tools}
