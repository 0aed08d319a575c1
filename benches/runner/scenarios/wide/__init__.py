"""Every tool, endpoint, page and command, one at a time, against the demo's sandbox."""

from statistics import median

from ...bench import Bench
from ...report import Row, Section, table
from . import commands, demo, pages, tools
from .tour import Tour

TOURS = 10


def run(bench: Bench, _: list[str]) -> Section:
    with demo.serving(bench) as server:
        tour = Tour(server)
        for number in range(1 + TOURS):
            if number == 1:  # The first tour is the warm-up.
                tour.seconds.clear()
            pages.public(tour)
            token = pages.connect_member(tour)["access_token"]
            tools.call_each(tour, token, commands.agent_token(tour), number)
            pages.signed_in(tour, commands.create_client(tour), tools.hold_send(tour, token, number))
            pages.revoke(tour)
            commands.operate(tour)
    times = {step: [seconds * 1000 for seconds in all_times] for step, all_times in tour.seconds.items()}
    slowest_first = sorted(times.items(), key=lambda item: -median(item[1]))
    rows: list[Row] = [[kind, f"`{name}`", median(ms), max(ms)] for (kind, name), ms in slowest_first]
    return Section("Everything, one at a time", table(["Kind", "Step", "Median ms", "Worst ms"], rows), [])
