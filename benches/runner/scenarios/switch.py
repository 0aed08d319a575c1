"""`tools disable`, beside a server that writes to SQLite without a pause."""

import time
from contextlib import suppress
from dataclasses import replace
from statistics import median

from .. import hub, wrk
from ..bench import HUB_MCP, Bench
from ..errors import BenchError
from ..report import Row, Section, Target, table
from .writes import SEND, agent_tokens

AT_ONCE = 128
TRIES_A_ROUND = 5
MAX_SECONDS = 1


def run(bench: Bench, _: list[str]) -> Section:
    tries = {name: _try_switching(replace(build, database_url=None)) for name, build in bench.builds().items()}
    rows: list[Row] = [[name, median(times), max(times), failed] for name, (times, failed) in tries.items()]
    times, failed = tries[HUB_MCP]
    title = "`tools disable` on a busy SQLite server"
    targets = [Target(f"{title}: the slowest, in s", max(times), MAX_SECONDS), Target(f"{title}: failures", failed, 0)]
    return Section(title, table(["Build", "Median s", "Slowest s", "Failed"], rows), targets)


def _try_switching(bench: Bench) -> tuple[list[float], int]:
    """Give the time of each try, and how many failed."""
    times, done = [], 0
    with hub.serving(bench) as server, wrk.in_background(SEND.load(agent_tokens(bench, server, SEND), AT_ONCE), server):
        for _ in range(bench.rounds * TRIES_A_ROUND):
            began = time.perf_counter()
            with suppress(BenchError):
                hub.command(server, "tools", "disable", "hubs_get")
                done += 1
            times.append(time.perf_counter() - began)
    return times, len(times) - done
