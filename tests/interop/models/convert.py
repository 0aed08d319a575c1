"""Converts the tool list as Google's and OpenAI's packages do before they call a model. No model is called.

Usage: convert.py URL TOKEN. Prints the arguments of each tool, as listed and as each package took them.
"""

import asyncio
import json
import sys

from agents import Agent, RunContextWrapper, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from agents.tool import FunctionTool

# What `generate_content` applies to the tools of an MCP session. It has no public name.
from google.genai._mcp_utils import mcp_to_gemini_tools


async def main(url: str, token: str) -> None:
    set_tracing_disabled(disabled=True)
    headers = {"Authorization": f"Bearer {token}"}
    async with MCPServerStreamableHttp({"url": url, "headers": headers}, client_session_timeout_seconds=60) as server:
        listed = await server.list_tools()
        agent = Agent[None](name="Test", mcp_servers=[server], mcp_config={"convert_schemas_to_strict": True})
        openai = await agent.get_all_tools(RunContextWrapper(None))
    gemini = [function for tool in mcp_to_gemini_tools(listed) for function in tool.function_declarations or []]
    report = {
        "listed": {tool.name: list(tool.input_schema["properties"]) for tool in listed},
        "gemini": {it.name: list(it.parameters.properties or {}) for it in gemini if it.parameters},
        # The package falls back, in silence, on a schema that it cannot make strict. It always does for a tool with
        # no arguments, which has nothing to be strict about.
        "openai": {
            tool.name: list(tool.params_json_schema["properties"])
            for tool in openai
            if isinstance(tool, FunctionTool) and (tool.strict_json_schema or not tool.params_json_schema["properties"])
        },
    }
    print(json.dumps(report))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
