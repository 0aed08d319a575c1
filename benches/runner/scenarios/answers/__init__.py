"""Six things that a busy member asks, in calls and in the bytes that a model must read. Each answer is checked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ... import signin
from ...bench import Bench
from ...errors import BenchError
from ...report import Row, Section, Target, progress, table
from ...server import Server
from ..wide import demo
from .assistant import Assistant
from .network import ADA, Network
from .requests import REQUESTS, Answer, Method, Request

MOST_SECONDS = 3
# The goals are for the first.
NETWORKS = {
    "As it comes, 100 ms away": ["--delay-ms", "100"],
    "Another seed": ["--seed", "1"],
    "Newest first": ["--seed", "2", "--order", "newest-first"],
    "Oldest first": ["--seed", "3", "--order", "oldest-first"],
    "Unsorted": ["--seed", "4", "--order", "unsorted"],
    "Pages of 20 at most": ["--seed", "5", "--max-page", "20"],
    "Three times the size": ["--seed", "6", "--scale", "3"],
    "Ten times the size": ["--seed", "7", "--scale", "10"],
    "Ten times, unsorted": ["--seed", "8", "--scale", "10", "--order", "unsorted"],
}


@dataclass(frozen=True)
class Cost:
    """What one request took."""

    calls: int
    kilobytes: float
    slowest_seconds: float
    is_partial: bool


def goals(bench: Bench, _names: list[str]) -> Section:
    with _large(bench, next(iter(NETWORKS.values()))) as (server, truths):
        costs = _ask_all(server, truths)
        rows: list[list[str | float]] = [
            [request.words, cost.calls, cost.kilobytes, cost.slowest_seconds]
            for request, cost in zip(REQUESTS, costs, strict=True)
        ]
        if any(cost.is_partial for cost in costs):
            raise BenchError("an answer was partial")
        rows.append(["All six", *_totals(costs), max(cost.slowest_seconds for cost in costs)])
        header = ["Request", "Calls", "kB", "Slowest call, s"]
        if bench.baseline is not None:
            with demo.beside(server, bench.baseline, bench.new_directory(), None) as baseline:
                before = _ask_all(baseline, truths, by_paging=True)
            header += ["Baseline: calls", "Baseline: kB"]
            figures = [*((cost.calls, cost.kilobytes) for cost in before), _totals(before)]
            rows = [[*row, *more] for row, more in zip(rows, figures, strict=True)]
    targets = [Target("Seconds for the slowest gathering call", max(it.slowest_seconds for it in costs), MOST_SECONDS)]
    for request, cost in zip(REQUESTS, costs, strict=True):
        targets.append(Target(f"Calls: {request.words}", cost.calls, request.most_calls))
        targets.append(Target(f"kB: {request.words}", cost.kilobytes, request.most_kilobytes))
    return Section("Answers for a busy member", table(header, rows), targets)


def other_networks(bench: Bench, _names: list[str]) -> Section:
    rows: list[Row] = []
    for name, flags in list(NETWORKS.items())[1:]:
        progress(f"  {name}")
        with _large(bench, flags) as (server, truths):
            costs = _ask_all(server, truths)
        partial = [str(number) for number, cost in enumerate(costs, 1) if cost.is_partial]
        rows.append([name, *_totals(costs), max(cost.slowest_seconds for cost in costs), ", ".join(partial) or "none"])
    header = ["Network", "Calls", "kB", "Slowest call, s", "Requests that say they are partial"]
    return Section("The six answers on other networks", table(header, rows), [])


@contextmanager
def _large(bench: Bench, flags: Sequence[str]) -> Iterator[tuple[Server, list[Answer]]]:
    with demo.serving(bench, ["--large", *flags]) as server:
        network = Network(server.environment)
        yield server, [request.truth(network) for request in REQUESTS]


def _ask_all(server: Server, truths: list[Answer], *, by_paging: bool = False) -> list[Cost]:
    token = signin.member_token(server.port, ADA, "profile:read hubs:read messages:read ven:read")
    return [
        _ask(Assistant(server.port, token), request, request.by_paging if by_paging else request.by_gathering, truth)
        for request, truth in zip(REQUESTS, truths, strict=True)
    ]


def _ask(assistant: Assistant, request: Request, method: Method, truth: Answer) -> Cost:
    answer = method(assistant)
    if not truth:
        raise BenchError(f"the network has no answer to: {request.words}")
    if answer != truth and not (assistant.was_told_partial and (request.is_a_sum or answer < truth)):
        raise BenchError(f"{request.words} lacks {list(truth - answer)[:5]}, and adds {list(answer - truth)[:5]}")
    return Cost(assistant.calls, assistant.bytes_read / 1000, assistant.slowest_seconds, assistant.was_told_partial)


def _totals(costs: list[Cost]) -> tuple[float, float]:
    return sum(cost.calls for cost in costs), sum(cost.kilobytes for cost in costs)
