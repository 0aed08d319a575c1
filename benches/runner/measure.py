"""Interleaved rounds, and the figures that come of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

from . import fsyncs, wrk
from .bench import Bench
from .server import Server

WARM_UP_SECONDS = 1

Key = TypeVar("Key")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Figures:
    """One round's figures, or the summary of several."""

    cpu_us: float
    per_second: float
    p99_ms: float
    peak_mb: float
    reply_bytes: float
    fsyncs: float | None


def one_round(server: Server, load: wrk.Load, seconds: int, *, count_fsyncs: bool = False) -> Figures:
    counts = server.directory / "fsyncs.csv"
    server.reset_peak_memory()
    cpu_before = server.cpu_seconds_when_idle()
    totals = wrk.apply(load, server, seconds, fsyncs.counter(server.pid, counts) if count_fsyncs else ())
    cpu_seconds = server.cpu_seconds_when_idle() - cpu_before
    return Figures(
        # wrk stops with a request open on each connection. Leaving those out would overcharge a slow server.
        cpu_us=cpu_seconds * 1e6 / (totals.replies + load.connections),
        per_second=totals.replies * 1e6 / totals.microseconds,
        p99_ms=totals.p99 / 1000,
        peak_mb=server.peak_megabytes(),
        reply_bytes=totals.bytes / totals.replies,
        fsyncs=fsyncs.total(counts) / totals.replies if count_fsyncs else None,
    )


def interleave(bench: Bench, cases: Mapping[Key, Callable[[int], Result]]) -> dict[Key, list[Result]]:
    """Run each case once a round, for the seconds that it is given, after a warm-up whose results are dropped."""
    results: dict[Key, list[Result]] = {key: [] for key in cases}
    for seconds in [WARM_UP_SECONDS] + [bench.seconds] * bench.rounds:
        for key, case in cases.items():
            results[key].append(case(seconds))
    return {key: rounds[1:] for key, rounds in results.items()}


def compare(bench: Bench, cases: Mapping[Key, Callable[[int], Figures]]) -> dict[Key, Figures]:
    """Give each case's median figures over interleaved rounds, with the highest memory."""
    return {key: _summary(rounds) for key, rounds in interleave(bench, cases).items()}


def _summary(rounds: Sequence[Figures]) -> Figures:
    counted = [figures.fsyncs for figures in rounds if figures.fsyncs is not None]
    return Figures(
        cpu_us=median(figures.cpu_us for figures in rounds),
        per_second=median(figures.per_second for figures in rounds),
        p99_ms=median(figures.p99_ms for figures in rounds),
        peak_mb=max(figures.peak_mb for figures in rounds),
        reply_bytes=median(figures.reply_bytes for figures in rounds),
        fsyncs=median(counted) if counted else None,
    )
