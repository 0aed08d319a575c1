"""The commands that answer for one person, and `database copy`, on a ledger and on one ten times its size."""

from dataclasses import replace

from .. import database, hub, seed
from ..bench import GROWTH, Bench
from ..report import Row, Section, table

ROWS = 100_000
HUBID = "42"
READING = (
    f"actions list --hubid {HUBID} --show-text",
    "actions list --since 1d",
    f"sends list --hubid {HUBID}",
    f"audit export --hubid {HUBID}",
    f"members export --hubid {HUBID}",
    "database restored",
)
ERASE = f"members erase --hubid {HUBID}"


def run(bench: Bench, _: list[str]) -> Section:
    sizes = [bench.scaled(ROWS), bench.scaled(ROWS) * GROWTH]
    small, large = (_commands(bench, rows) | _copy(bench, rows) for rows in sizes)
    rows: list[Row] = [[f"`{line}`", small[line].seconds, large[line].seconds, large[line].peak_mb] for line in small]
    header = ["Command", *(f"Seconds at {size:,} sends" for size in sizes), "Peak MB"]
    return Section("Records", table(header, rows), [])


def _commands(bench: Bench, rows: int) -> dict[str, hub.Finished]:
    with hub.serving(bench) as server:
        server.stop()
        seed.ledger(server, rows)
        finished = {line: hub.command(server, *line.split()) for line in READING}
        # Something to erase, which is never opened.
        database.execute(server.environment["DATABASE_URL"], f"UPDATE actions SET sealed = owner WHERE hubid = {HUBID}")
        return finished | {ERASE: hub.command(server, *ERASE.split())}


def _copy(bench: Bench, rows: int) -> dict[str, hub.Finished]:
    if bench.database_url is None:
        return {}
    with (
        hub.serving(replace(bench, database_url=None)) as server,
        database.empty_database(bench.database_url, server.directory) as target,
    ):
        server.stop()
        seed.ledger(server, rows)
        return {"database copy": hub.command(server, "database", "copy", "--to", target)}
