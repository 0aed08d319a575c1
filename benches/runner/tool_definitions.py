"""Expands peers/tools.toml into the MCP tool definitions that every peer lists."""

import tomllib
from functools import cache
from typing import Any

from . import paths

Schema = dict[str, Any]
JSON_TYPES = ("string", "integer", "number", "boolean", "object")
HINTS = {
    "read": {"readOnlyHint": True},
    "write": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": False},
    "idempotent": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True},
    "destructive": {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": True},
}


@cache
def _source() -> dict[str, Any]:
    return tomllib.loads((paths.PEERS / "tools.toml").read_text())


def definitions() -> list[Schema]:
    return [
        {
            "name": name,
            "title": tool["title"],
            "description": tool["description"],
            "annotations": {**HINTS[tool["kind"]], "openWorldHint": True},
            "inputSchema": _input_schema(tool.get("required", {}), tool.get("optional", {})),
            "outputSchema": _shape(tool["result"]),
        }
        for name, tool in _source()["tools"].items()
    ]


def _input_schema(required: Schema, optional: Schema) -> Schema:
    properties = {name: _argument(argument) for name, argument in {**required, **optional}.items()}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return {**schema, "required": list(required)} if required else schema


def _argument(argument: str | Schema | list[int]) -> Schema:
    match argument:
        case str():
            return dict(_source()["arguments"][argument])
        case list():
            shortest, longest = argument
            return {"type": "string", "minLength": shortest, "maxLength": longest}
        case _:
            return argument


def _shape(shape: str | Schema | list[str]) -> Schema:
    match shape:
        case list():
            return {"type": "array", "items": _shape(shape[0])}
        case dict():
            inherited = _shape(shape["extends"])["properties"] if "extends" in shape else {}
            own = {name: _shape(field) for name, field in shape.items() if name != "extends"}
            return {"type": "object", "properties": inherited | own}
        case _ if shape in JSON_TYPES:
            return {"type": shape}
        case _ if shape.startswith("Page of "):
            return _shape({"extends": "Paging", "items": [shape.removeprefix("Page of ")]})
        case _:
            return _shape(_source()["shapes"][shape])
