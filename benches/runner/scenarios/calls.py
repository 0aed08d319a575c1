"""The head-to-head comparison: tools/call and tools/list."""

from collections.abc import Callable, Mapping
from functools import partial

from .. import contenders, mcp, measure, web
from ..bench import HUB_MCP, Bench
from ..errors import BenchError
from ..report import Section, Target, figures_table
from ..stub import MEMBER_NAME
from ..wrk import Load

MOST_MEGABYTES = 30


def profile_load(token: str, version: str = mcp.MODERN) -> Load:
    return Load(mcp.call(token, mcp.PROFILE_TOOL, {}, version), expected=MEMBER_NAME)


def call(version: str, bench: Bench, names: list[str]) -> Section:
    load = partial(profile_load, version=version)
    shares = {"rmcp": 1 / 2, "typescript": 1 / 10}
    return _compare(bench, names, f"`tools/call`, {version}", load, mcp.check_profile, shares)


def list_tools(bench: Bench, names: list[str]) -> Section:
    def load(token: str) -> Load:
        return Load(mcp.list_tools(token), expected="zeke_list_knowledge")

    return _compare(bench, names, "`tools/list`", load, mcp.check_tool_list, {"rmcp": 1 / 3})


def _compare(
    bench: Bench,
    names: list[str],
    title: str,
    load_for: Callable[[str], Load],
    check: Callable[[web.Reply], None],
    cpu_shares: Mapping[str, float],
) -> Section:
    with contenders.started(bench, names) as entrants:
        cases = {}
        for entrant in entrants:
            server, load = entrant.server, load_for(entrant.token)
            try:
                check(web.send(server.port, load.request))
            except BenchError as error:
                raise BenchError(f"{server.name}: {error}") from error
            cases[server.name] = partial(measure.one_round, server, load)
        figures = measure.compare(bench, cases)
    targets = []
    if ours := figures.get(HUB_MCP):
        targets = [
            Target(f"{title}: CPU over {peer}'s", ours.cpu_us / figures[peer].cpu_us, share)
            for peer, share in cpu_shares.items()
            if peer in figures
        ]
        targets.append(Target(f"{title}: peak MB", ours.peak_mb, MOST_MEGABYTES))
    return Section(title, figures_table("Contender", figures), targets)
