"""The scenarios. To add one, write a function that gives a Section, and list it here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from .. import contenders, mcp
from ..bench import HUB_MCP, Bench
from ..report import Section
from . import (
    answers,
    calls,
    connections,
    ledger,
    memory,
    network,
    records,
    sizes,
    slow,
    start,
    switch,
    upkeep,
    wide,
    writes,
)


@dataclass(frozen=True)
class Scenario:
    """`run` is given those of the chosen contenders that the scenario applies to. A `long` one must be asked for."""

    run: Callable[[Bench, list[str]], Section]
    contenders: Sequence[str]
    long: bool = False
    needs_postgres: bool = False


SCENARIOS = {
    "call": Scenario(partial(calls.call, mcp.MODERN), contenders.NAMES),
    "call-handshake": Scenario(partial(calls.call, mcp.HANDSHAKE), contenders.NAMES),
    "list": Scenario(calls.list_tools, contenders.NAMES),
    "slow": Scenario(slow.run, [HUB_MCP, "rmcp"]),
    "post": Scenario(partial(writes.keyed, writes.POST), [HUB_MCP]),
    "send": Scenario(partial(writes.keyed, writes.SEND), [HUB_MCP]),
    "refresh": Scenario(writes.refresh, [HUB_MCP]),
    "network": Scenario(network.together, [HUB_MCP], needs_postgres=True),
    "round-trips": Scenario(network.alone, [HUB_MCP], needs_postgres=True),
    "storm": Scenario(network.storm, [HUB_MCP], needs_postgres=True),
    "switch": Scenario(switch.run, [HUB_MCP]),
    "page": Scenario(partial(sizes.run, sizes.PAGE), [HUB_MCP]),
    "feed": Scenario(partial(sizes.run, sizes.FEED), [HUB_MCP]),
    "feed-memory": Scenario(memory.run, [HUB_MCP]),
    "zeke": Scenario(partial(sizes.run, sizes.ZEKE), [HUB_MCP]),
    "answers": Scenario(answers.goals, [HUB_MCP]),
    "start": Scenario(start.run, contenders.NAMES),
    "wide": Scenario(wide.run, [HUB_MCP]),
    "audit": Scenario(upkeep.audit, [HUB_MCP]),
    "cleanup": Scenario(upkeep.cleanup, [HUB_MCP]),
    "answers-elsewhere": Scenario(answers.other_networks, [HUB_MCP], long=True),
    "ledger": Scenario(ledger.run, [HUB_MCP], long=True),
    "records": Scenario(records.run, [HUB_MCP], long=True),
    "connections": Scenario(connections.run, [HUB_MCP], long=True),
}
