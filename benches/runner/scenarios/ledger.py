"""`ven_send` and a restart, with a year of sends behind them."""

from functools import partial

from .. import hub, measure, seed
from ..bench import CONNECTIONS, Bench
from ..contenders import Contender
from ..report import Section, Target, figures_table, progress
from . import start
from .writes import SEND, agent_tokens

ROWS = 1_000_000
MOST_GROWTH = 1.2
AT_ONCE = (1, CONNECTIONS)


def run(bench: Bench, _: list[str]) -> Section:
    rows = bench.scaled(ROWS)
    with hub.serving(bench) as empty, hub.serving(bench) as large:
        progress(f"inserting {rows:,} sends and audit records")
        large.stop()
        seed.ledger(large, rows)
        large.start()
        tokens = {server: agent_tokens(bench, server, SEND) for server in (empty, large)}
        cases = {
            (size, at_once): partial(measure.one_round, server, SEND.load(tokens[server], at_once))
            for at_once in AT_ONCE
            for size, server in ((0, empty), (rows, large))
        }
        figures = measure.compare(bench, cases)
        restart = start.on_large_database(bench, Contender(large, tokens[large][0]), f"{rows:,} ledger rows")
    targets = [
        Target(
            f"`ven_send`, {at_once} at once: time with {rows:,} ledger rows over none",
            figures[0, at_once].per_second / figures[rows, at_once].per_second,
            MOST_GROWTH,
        )
        for at_once in AT_ONCE
    ]
    labelled = {f"{size:,}; {at_once}": case for (size, at_once), case in figures.items()}
    return Section("`ven_send` on a large ledger", figures_table("Rows; at once", labelled), [*targets, restart])
