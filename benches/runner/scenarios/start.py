"""From starting the process to its first answer to a tool call."""

import time
from functools import partial
from statistics import median

from .. import contenders, mcp, measure, web
from ..bench import HUB_MCP, Bench
from ..report import Row, Section, Target, table
from .calls import profile_load

MOST_SECONDS = 0.2


def run(bench: Bench, names: list[str]) -> Section:
    with contenders.started(bench, names) as entrants:
        rounds = measure.interleave(bench, {entrant.server.name: partial(_restart, entrant) for entrant in entrants})
    seconds = {name: median(times) for name, times in rounds.items()}
    targets = []
    if HUB_MCP in seconds:
        targets.append(Target("Seconds to first answer, one connection stored", seconds[HUB_MCP], MOST_SECONDS))
    rows: list[Row] = list(seconds.items())
    return Section("Start to first answer", table(["Contender", "Seconds"], rows), targets)


def _restart(entrant: contenders.Contender, _seconds: int) -> float:
    entrant.server.stop()
    began = time.perf_counter()
    entrant.server.start()
    reply = web.send(entrant.server.port, profile_load(entrant.token).request)
    elapsed = time.perf_counter() - began
    mcp.check_profile(reply)
    return elapsed


def on_large_database(bench: Bench, entrant: contenders.Contender, holding: str) -> Target:
    (times,) = measure.interleave(bench, {holding: partial(_restart, entrant)}).values()
    return Target(f"Seconds to first answer, {holding}", median(times), MOST_SECONDS)
