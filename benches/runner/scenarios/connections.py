"""Many live connections: calls on them at random, a restart, and `keys rotate`."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from .. import hub, measure, signin, wrk
from ..bench import CONNECTIONS, GROWTH, Bench
from ..contenders import Contender
from ..report import Section, Target, figures_table, progress
from ..server import Server
from . import start, upkeep
from .calls import profile_load

LIVE = 100_000
MOST_GROWTH = 1.2
MOST_MEGABYTES = 150
# The server stores each connection's first use within 5 s.
SETTLE_SECONDS = 6


def run(bench: Bench, _: list[str]) -> Section:
    tenth = bench.scaled(LIVE // GROWTH)
    live = tenth * GROWTH
    with hub.serving(bench) as one, hub.serving(bench) as many:
        progress(f"signing in {live:,} agents")
        signin.connect_many(one, range(1, 2), _token_file(one))
        signin.connect_many(many, range(1, tenth + 1), _token_file(many))
        rotations = {tenth: upkeep.rotations(bench, many, tenth)}
        signin.connect_many(many, range(tenth + 1, live + 1), _token_file(many))

        progress("calling each once")
        wrk.repeat(_load(many, "in-turn"), many, live + CONNECTIONS)
        time.sleep(SETTLE_SECONDS)
        peak_before_rounds = many.peak_megabytes()
        servers = {"1": one, f"{live:,}": many}
        cases = {label: partial(measure.one_round, it, _load(it, "at-random")) for label, it in servers.items()}
        figures = measure.compare(bench, cases)

        token = _token_file(many).read_text().split()[0]
        restart = start.on_large_database(bench, Contender(many, token), f"{live:,} connections stored")
        rotations[live] = upkeep.rotations(bench, many, live)
    alone, among_many = figures.values()
    rotate = upkeep.growth("`keys rotate`", "Connections", rotations)
    targets = [
        Target(f"{live:,} connections: CPU per call over one's", among_many.cpu_us / alone.cpu_us, MOST_GROWTH),
        Target(f"{live:,} connections: peak MB", max(peak_before_rounds, among_many.peak_mb), MOST_MEGABYTES),
        restart,
        *rotate.targets,
    ]
    tables = f"{figures_table('Connections', figures)}\n\n### {rotate.title}\n\n{rotate.table}"
    return Section("Live connections, called at random", tables, targets)


def _token_file(server: Server) -> Path:
    return server.directory / "tokens"


def _load(server: Server, order: str) -> wrk.Load:
    return replace(profile_load("replaced"), script="tokens.lua", arguments=[str(_token_file(server)), order])
