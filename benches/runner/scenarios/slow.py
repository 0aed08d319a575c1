"""Ordinary calls, while thousands of others wait on a slow upstream."""

from contextlib import ExitStack, closing
from functools import partial

from .. import contenders, mcp, measure, web
from ..bench import HUB_MCP, Bench
from ..commands import wait_until
from ..errors import BenchError
from ..report import Section, Target, figures_table
from .calls import profile_load

WAITING = 2000
# Opened a batch at a time, so that no listen queue overflows.
BATCH = 100
ARRIVAL_SECONDS = 10
FIRST_OTHER_USER = 1_000_000


def run(bench: Bench, names: list[str]) -> Section:
    # The baseline has a process of its own, free of the memory and pooled sockets that waiting calls leave.
    with contenders.started(bench, names) as idle, contenders.started(bench, names) as crowded:
        cases = {
            _label(entrant.server.name, waiting): partial(_round, bench, entrant, waiting)
            for pair in zip(idle, crowded, strict=True)
            for entrant, waiting in zip(pair, (0, WAITING), strict=True)
        }
        figures = measure.compare(bench, cases)
    targets = []
    if HUB_MCP in names:
        growth = figures[_label(HUB_MCP, WAITING)].p99_ms / figures[_label(HUB_MCP, 0)].p99_ms
        targets.append(Target(f"p99 with {WAITING:,} calls waiting, over p99 with none", growth, 2))
    return Section("`tools/call` beside calls that wait", figures_table("Contender", figures), targets)


def _label(name: str, waiting: int) -> str:
    return f"{name}, {waiting:,} waiting"


def _round(bench: Bench, entrant: contenders.Contender, waiting: int, seconds: int) -> measure.Figures:
    with ExitStack() as stack:
        stack.callback(bench.stub.release)
        held = []
        for count in range(1, waiting + 1):
            request = mcp.call(entrant.token, mcp.PROFILE_TOOL, {"user_id": FIRST_OTHER_USER + count})
            held.append(stack.enter_context(closing(web.begin(entrant.server.port, request))))
            if count % BATCH == 0:
                _expect_waiting(bench, count)
        figures = measure.one_round(entrant.server, profile_load(entrant.token), seconds)
        _expect_waiting(bench, waiting)
        bench.stub.release()
        for connection in held:
            mcp.check_profile(web.finish(connection))
    return figures


def _expect_waiting(bench: Bench, count: int) -> None:
    if not wait_until(lambda: bench.stub.waiting() == count, ARRIVAL_SECONDS):
        raise BenchError(f"{bench.stub.waiting()} calls wait at the upstream, not {count}")
