"""Members' sends with PostgreSQL at a distance: many at once, one alone, and one beside a client that floods."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from statistics import median

from .. import guardian, hub, measure, signin, web, wrk
from ..bench import BASELINE, HUB_MCP, Bench
from ..distance import ROUND_TRIP_MS, Distant, distant
from ..errors import BenchError
from ..report import Row, Section, Target, figures_table, table
from ..server import Server
from .writes import SEND

MEMBERS = 128
SPEED_UP = 10
MAX_ROUND_TRIPS = 7
STORM_SOCKETS = 500
MAX_SLOWDOWN = 2
# Until each connection has prepared a statement for each size of batch.
WARM_UP_SECONDS = 3
AWAY = f"PostgreSQL {ROUND_TRIP_MS} ms away"


@dataclass(frozen=True)
class Network:
    """A server, its database, and the access tokens of members who have allowed sends to the recipient."""

    server: Server
    database: Distant
    tokens: Sequence[str]


@dataclass(frozen=True)
class Sends:
    """Sends made one after another."""

    median_ms: float
    failed: int
    count: int
    seconds: float
    round_trips: int


def together(bench: Bench, _: list[str]) -> Section:
    with _networks(bench, MEMBERS, {}) as networks:
        cases = {
            name: partial(measure.one_round, network.server, SEND.load(network.tokens, MEMBERS))
            for name, network in networks.items()
        }
        cases[HUB_MCP](WARM_UP_SECONDS)
        figures = measure.compare(bench, cases)
    title = f"`ven_send` by {MEMBERS} members, {AWAY}"
    targets = []
    if BASELINE in figures:
        share = figures[BASELINE].per_second / figures[HUB_MCP].per_second
        targets.append(Target(f"{title}: the baseline's rate over ours", share, 1 / SPEED_UP))
    return Section(title, figures_table("Build", figures), targets)


def alone(bench: Bench, _: list[str]) -> Section:
    with _networks(bench, 1, {}) as networks:
        idle = {name: network.database.idle_round_trips_a_second() for name, network in networks.items()}
        rounds = measure.interleave(bench, {name: partial(_one_by_one, network) for name, network in networks.items()})
    if any(sends.failed for each in rounds.values() for sends in each):
        raise BenchError("a send failed")
    trips = {
        name: median((sends.round_trips - idle[name] * sends.seconds) / sends.count for sends in rounds[name])
        for name in rounds
    }
    rows: list[Row] = [[name, trips[name], _median_ms(rounds[name])] for name in rounds]
    title = f"One `ven_send` alone, {AWAY}"
    # To the nearest, since the timers' share is an estimate.
    target = Target(f"{title}: round trips", round(trips[HUB_MCP]), MAX_ROUND_TRIPS)
    return Section(title, table(["Build", "Round trips", "Median ms"], rows), [target])


def storm(bench: Bench, _: list[str]) -> Section:
    # An empty value gives the default, which is what limits refreshes.
    with _networks(bench, 1, {"RATE_LIMIT_ANONYMOUS_PER_MINUTE": ""}) as networks:
        usual = measure.interleave(bench, {name: partial(_one_by_one, network) for name, network in networks.items()})
        stormy = {name: _during_a_storm(bench, network) for name, network in networks.items()}
    slowdown = {name: stormy[name].median_ms / _median_ms(usual[name]) for name in usual}
    rows: list[Row] = [
        [name, _median_ms(usual[name]), sends.median_ms, slowdown[name], f"{sends.failed} of {sends.count}"]
        for name, sends in stormy.items()
    ]
    title = f"`ven_send` while another client repeats a refresh from {STORM_SOCKETS} sockets, {AWAY}"
    targets = [
        Target("`ven_send` in a storm of refreshes: median over the usual", slowdown[HUB_MCP], MAX_SLOWDOWN),
        Target("`ven_send` in a storm of refreshes: failures", stormy[HUB_MCP].failed, 0),
    ]
    return Section(title, table(["Build", "Usual ms", "In the storm, ms", "Ratio", "Failed"], rows), targets)


@contextmanager
def _networks(bench: Bench, members: int, settings: Mapping[str, str]) -> Iterator[dict[str, Network]]:
    with ExitStack() as stack:
        networks = {}
        for name, build in bench.builds().items():
            database = stack.enter_context(distant(bench))
            server = stack.enter_context(hub.serving(replace(build, database_url=database.url), settings))
            hubids = range(1, members + 1)
            tokens = signin.member_tokens(server.port, bench.stub, hubids, "ven:send")
            for hubid, token in zip(hubids, tokens, strict=True):
                guardian.allow_audience(server.port, bench.stub, hubid, SEND.once(token))
            networks[name] = Network(server, database, tokens)
        yield networks


def _during_a_storm(bench: Bench, network: Network) -> Sends:
    port = network.server.port
    client_id = signin.register_client(port)
    token = signin.refresh_token(port, client_id, MEMBERS + 1)
    refresh = web.post_form("/token", {"grant_type": "refresh_token", "client_id": client_id, "refresh_token": token})
    with wrk.in_background(wrk.Load(refresh, "", STORM_SOCKETS), network.server):
        return _one_by_one(network, bench.seconds * bench.rounds)


def _one_by_one(network: Network, seconds: int) -> Sends:
    times, failed = [], 0
    trips_before, began = network.database.round_trips(), time.perf_counter()
    while (sent_at := time.perf_counter()) < began + seconds:
        try:
            failed += SEND.expected not in web.send(network.server.port, SEND.once(network.tokens[0])).text
        except BenchError:
            failed += 1
        times.append(time.perf_counter() - sent_at)
    round_trips = network.database.round_trips() - trips_before
    return Sends(median(times) * 1000, failed, len(times), sent_at - began, round_trips)


def _median_ms(rounds: Sequence[Sends]) -> float:
    return median(sends.median_ms for sends in rounds)
