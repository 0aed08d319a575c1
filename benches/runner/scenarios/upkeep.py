"""The operator's long commands, at a size and at ten times that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median

from .. import hub, seed, wrk
from ..bench import CONNECTIONS, GROWTH, HUB_MCP, Bench
from ..errors import BenchError
from ..report import Row, Section, Target, table
from ..server import Server
from .writes import POST, agent_tokens

AUDITED_WRITES = 5000
DEAD_ROWS_OF_A_KIND = 10_000
MAX_CLEANUP_GROWTH = 12

Runs = Mapping[int, Sequence[hub.Finished]]


def audit(bench: Bench, _: list[str]) -> Section:
    usual = bench.scaled(AUDITED_WRITES)
    runs = {}
    with hub.serving(bench) as server:
        load = POST.load(agent_tokens(bench, server, POST), CONNECTIONS)
        for size, more in ((usual, usual), (usual * GROWTH, usual * (GROWTH - 1))):
            wrk.repeat(load, server, more)
            server.stop()
            runs[size] = [_handling(size, server, "records", "audit", "verify") for _ in range(bench.rounds)]
            server.start()
    return growth("`audit verify`", "Writes", runs)


def cleanup(bench: Bench, _: list[str]) -> Section:
    sections = {
        name: growth("`cleanup`", "Dead rows", _cleanups(build), MAX_CLEANUP_GROWTH)
        for name, build in bench.builds().items()
    }
    ours = sections.pop(HUB_MCP)
    return replace(ours, table=ours.table + "".join(f"\n\nThe {name}:\n\n{it.table}" for name, it in sections.items()))


def _cleanups(bench: Bench) -> Runs:
    usual = bench.scaled(DEAD_ROWS_OF_A_KIND)
    runs: dict[int, list[hub.Finished]] = {}
    with hub.serving(bench) as server:
        server.stop()
        for each in (usual, usual * GROWTH) * bench.rounds:
            dead = seed.dead_rows(server, each)
            finished = hub.command(server, "--json", "cleanup")
            if sum(finished.json().values()) < dead:
                raise BenchError(f"cleanup left some of {dead} dead rows: {finished.output}")
            runs.setdefault(dead, []).append(finished)
    return runs


def rotations(bench: Bench, server: Server, connections: int) -> list[hub.Finished]:
    """Rotate to a new key once a round, with the server stopped. It then serves with the last key."""
    server.stop()
    runs, settings = [], server.environment
    for _ in range(bench.rounds):
        settings.update(PREVIOUS_ENCRYPTION_KEYS=settings["TOKEN_ENCRYPTION_KEY"], TOKEN_ENCRYPTION_KEY=hub.new_key())
        runs.append(_handling(connections, server, "resealed", "keys", "rotate"))
    del settings["PREVIOUS_ENCRYPTION_KEYS"]
    server.start()
    return runs


def growth(title: str, unit: str, runs: Runs, at_most: float = GROWTH) -> Section:
    """`runs` has the usual size, then the large one."""
    seconds = {size: median(run.seconds for run in rounds) for size, rounds in runs.items()}
    rows: list[Row] = [[f"{size:,}", seconds[size], max(run.peak_mb for run in runs[size])] for size in runs]
    usual, large = seconds.values()
    target = Target(f"{title}: growth in time at ten times the size", large / usual, at_most)
    return Section(title, table([unit, "Seconds", "Peak MB"], rows), [target])


def _handling(at_least: int, server: Server, count: str, *arguments: str) -> hub.Finished:
    """Run a command, whose report must show that it did all of the work."""
    finished = hub.command(server, "--json", *arguments)
    if finished.json()[count] < at_least:
        raise BenchError(f"{' '.join(arguments)}: expected {at_least} {count}, got {finished.output}")
    return finished
