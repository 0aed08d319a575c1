"""One call at a time, at the usual size and at ten times that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .. import contenders, mcp, measure
from ..bench import GROWTH, HUB_MCP, Bench
from ..report import Section, Target, figures_table
from ..stub import Stub
from ..wrk import Load


@dataclass(frozen=True)
class Job:
    """`prepare` sets the stub to a size, and gives the load that meets it."""

    title: str
    unit: str
    usual: int
    prepare: Callable[[Stub, str, int], Load]


def _page(_: Stub, token: str, users: int) -> Load:
    return Load(mcp.call(token, "hubid_list_friends", {"limit": users}), f'"id":{users},', connections=1)


def _feed(stub: Stub, token: str, articles: int) -> Load:
    stub.set_feed_articles(articles)
    return Load(mcp.call(token, "zeke_list_knowledge", {"feed": "news"}), f'"total":{articles}', connections=1)


def _zeke(stub: Stub, token: str, tokens: int) -> Load:
    stub.set_chat_tokens(tokens)
    return Load(mcp.call(token, "ask_zeke", {"message": "What is Ven?"}), f'"{tokens} tokens"', connections=1)


PAGE = Job("A page of users", "Users", 5, _page)
FEED = Job("A feed", "kB", 500, _feed)
ZEKE = Job("A Zeke stream", "Frames", 1000, _zeke)


def run(job: Job, bench: Bench, _: list[str]) -> Section:
    def one_round(entrant: contenders.Contender, size: int, seconds: int) -> measure.Figures:
        return measure.one_round(entrant.server, job.prepare(bench.stub, entrant.token, size), seconds)

    # A process for each size, so that one's memory does not count against the other.
    with contenders.started(bench, [HUB_MCP, HUB_MCP]) as entrants:
        sizes = zip(entrants, (job.usual, job.usual * GROWTH), strict=True)
        figures = measure.compare(bench, {f"{size:,}": partial(one_round, entrant, size) for entrant, size in sizes})
    usual, large = figures.values()
    target = Target(f"{job.title}: growth in time at ten times the size", usual.per_second / large.per_second, GROWTH)
    return Section(job.title, figures_table(job.unit, figures), [target])
