"""FastMCP's stateless HTTP app on uvicorn, with JSON replies."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

import aiohttp
import uvicorn
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import Tool, ToolResult
from pydantic import AliasPath, BaseModel, Field


class StatusInfo(BaseModel):
    """A member's status line."""

    message: str
    timestamp: str


class Profile(BaseModel):
    """The result of `hubid_get_profile`."""

    id: int
    name: str
    first: str
    last: str
    url: str
    location: str
    picture: str = Field(validation_alias=AliasPath("picture", "thumbnail"))
    status: str
    principal: Literal["agent"] = "agent"
    email: str
    ven_balance: float = Field(validation_alias=AliasPath("ven_balance", "balance"))
    memberships: list[str]
    statusInfo: StatusInfo
    is_merchant: bool


class Envelope(BaseModel):
    """HubID's wrapper around a reply."""

    data: Profile


class ListedTool(Tool):
    """A tool that the benchmark lists and never calls."""

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        raise ToolError("This tool is only listed.")


@asynccontextmanager
async def hubid_pool(_: FastMCP) -> AsyncIterator[dict[str, aiohttp.ClientSession]]:
    """Keep one pooled client for the life of the process."""
    headers = {
        "Accept": "application/json",
        "Authorization": f"Bearer {os.environ['HUBID_JWT']}",
        "Private-Key": os.environ["HUBID_PRIVATE_KEY"],
    }
    async with aiohttp.ClientSession(os.environ["HUBID_URL"], headers=headers, raise_for_status=True) as hubid:
        yield {"hubid": hubid}


async def get_profile(context: Context, user_id: int | None = None) -> Profile:
    """Fetch the caller's profile, or that of `user_id`."""
    hubid: aiohttp.ClientSession = context.lifespan_context["hubid"]
    async with hubid.get("/user" if user_id is None else f"/user/{user_id}") as reply:
        return Envelope.model_validate_json(await reply.read()).data


def build_server() -> FastMCP:
    """Register every tool of `TOOLS_FILE`."""
    # The schemas hold no references, so the pass that inlines them on each listing is off.
    server = FastMCP("fastmcp", lifespan=hubid_pool, dereference_schemas=False)
    for tool in json.loads(Path(os.environ["TOOLS_FILE"]).read_text()):
        parameters = tool.pop("inputSchema")
        tool["output_schema"] = tool.pop("outputSchema")
        if tool["name"] == "hubid_get_profile":
            server.tool(get_profile, **tool)
        else:
            server.add_tool(ListedTool(parameters=parameters, **tool))
    return server


if __name__ == "__main__":
    app = build_server().http_app(path="/mcp", stateless_http=True, json_response=True)
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning", timeout_keep_alive=60)
