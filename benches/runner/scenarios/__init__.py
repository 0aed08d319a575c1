"""The scenarios. To add one, write a function that gives a Section, and list it here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from .. import contenders, mcp
from ..bench import HUB_MCP, Bench
from ..report import Section
from . import calls, sizes, slow, start, writes


@dataclass(frozen=True)
class Scenario:
    """`run` is given those of the chosen contenders that the scenario applies to."""

    run: Callable[[Bench, list[str]], Section]
    contenders: Sequence[str]


SCENARIOS = {
    "call": Scenario(partial(calls.call, mcp.MODERN), contenders.NAMES),
    "call-handshake": Scenario(partial(calls.call, mcp.HANDSHAKE), contenders.NAMES),
    "list": Scenario(calls.list_tools, contenders.NAMES),
    "slow": Scenario(slow.run, [HUB_MCP, "rmcp"]),
    "post": Scenario(writes.post, [HUB_MCP]),
    "send": Scenario(writes.send, [HUB_MCP]),
    "refresh": Scenario(writes.refresh, [HUB_MCP]),
    "page": Scenario(partial(sizes.run, sizes.PAGE), [HUB_MCP]),
    "feed": Scenario(partial(sizes.run, sizes.FEED), [HUB_MCP]),
    "zeke": Scenario(partial(sizes.run, sizes.ZEKE), [HUB_MCP]),
    "start": Scenario(start.run, contenders.NAMES),
}
