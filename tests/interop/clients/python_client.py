"""The official Python client, given nothing but a URL. Run by python.test.ts, which plays the browser.

Usage: python_client.py URL MODE. Prints where to sign in, then what it saw as one line of JSON.
"""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def open_url(url: str) -> None:
    print(f"Open {url}", flush=True)


async def main(url: str, mode: str) -> None:
    accepted: set[str] = set()

    async def note_token(response: httpx2.Response) -> None:
        if response.is_success:
            accepted.add(response.request.headers["authorization"])

    auth = BrowserAuth("Python client", open_url=open_url)
    async with (
        httpx2.AsyncClient(auth=auth, event_hooks={"response": [note_token]}, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        tools = (await client.list_tools()).tools
        refusal = await client.call_tool("hubs_get", {})
        # Calls until the first access token has run out and another has taken its place.
        before = len(accepted)
        while True:
            profile = await client.call_tool("hubid_get_profile")
            if len(accepted) > before:
                break
            await asyncio.sleep(0.5)
        seen = {
            "version": client.protocol_version,
            "lists": {name: any(tool.name == name for tool in tools) for name in ("hubs_get", "ven_send")},
            "refused": refusal.is_error,
            "profile": profile.structured_content,
        }
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
