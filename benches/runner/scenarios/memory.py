"""Memory while many clients read a large feed at once, and after they have."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from itertools import cycle, islice

from .. import contenders, mcp, web
from ..bench import HUB_MCP, Bench
from ..commands import wait_until
from ..errors import BenchError
from ..report import Section, Target, table

READERS = 60
# Of 1,000 bytes each, which makes 15 MiB.
ARTICLES = 15_728
CASES = {"One feed": ["news"], "Four feeds": ["news", "events", "pavilions", "store-items"]}
MAX_PEAK_MB = 200
GIVE_BACK_SECONDS = 15
# Less than one feed: what is left is not a reply.
MAX_KEPT_MB = 15


@dataclass(frozen=True)
class Burst:
    """What one burst of reads cost."""

    seconds: float
    slowest_other_ms: float
    before_mb: float
    peak_mb: float
    after_mb: float
    seconds_to_give_back: float


def run(bench: Bench, _: list[str]) -> Section:
    bench.stub.set_feed_articles(ARTICLES)
    bursts = {label: _burst(bench, feeds) for label, feeds in CASES.items()}
    header = ["", "Seconds", "Slowest other call, ms", "MB before", "Peak MB", "MB after", "Seconds to give back"]
    title = f"{READERS} parallel reads of 15 MiB"
    peak = max(burst.peak_mb for burst in bursts.values())
    kept = max(burst.after_mb - burst.before_mb for burst in bursts.values())
    targets = [
        Target(f"{title}: peak MB", peak, MAX_PEAK_MB),
        Target(f"{title}: MB not given back in {GIVE_BACK_SECONDS} s", kept, MAX_KEPT_MB),
    ]
    return Section(title, table(header, [[label, *astuple(burst)] for label, burst in bursts.items()]), targets)


def _burst(bench: Bench, feeds: Sequence[str]) -> Burst:
    with contenders.started(bench, [HUB_MCP]) as [entrant], ThreadPoolExecutor(READERS) as readers:
        server = entrant.server
        _time_a_profile(entrant)
        server.reset_peak_memory()
        before = server.resident_megabytes()

        began = time.perf_counter()
        reads = [readers.submit(_read, entrant, feed) for feed in islice(cycle(feeds), READERS)]
        others = [_time_a_profile(entrant)]
        while not all(read.done() for read in reads):
            others.append(_time_a_profile(entrant))
        for read in reads:
            read.result()
        ended = time.perf_counter()

        wait_until(lambda: server.resident_megabytes() <= before + MAX_KEPT_MB, GIVE_BACK_SECONDS)
        given_back = time.perf_counter()
        time.sleep(max(0, ended + GIVE_BACK_SECONDS - given_back))
        return Burst(
            seconds=ended - began,
            slowest_other_ms=max(others) * 1000,
            before_mb=before,
            peak_mb=server.peak_megabytes(),
            after_mb=server.resident_megabytes(),
            seconds_to_give_back=given_back - ended,
        )


def _read(entrant: contenders.Contender, feed: str) -> None:
    reply = web.send(entrant.server.port, mcp.call(entrant.token, "zeke_list_knowledge", {"feed": feed}))
    if f'"total":{ARTICLES}' not in reply.text:
        raise BenchError(f"not the whole feed: {reply.text[:300]}")


def _time_a_profile(entrant: contenders.Contender) -> float:
    began = time.perf_counter()
    mcp.check_profile(web.send(entrant.server.port, mcp.call(entrant.token, mcp.PROFILE_TOOL, {})))
    return time.perf_counter() - began
