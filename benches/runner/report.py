"""Markdown on standard output, progress on standard error."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .measure import Figures

Row = Sequence[str | float]


@dataclass(frozen=True)
class Target:
    """A figure of hub-mcp's, and the most that it may be."""

    what: str
    measured: float
    at_most: float


@dataclass(frozen=True)
class Section:
    """What a scenario gives back."""

    title: str
    table: str
    targets: Sequence[Target]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show(title: str, body: str) -> None:
    print(f"## {title}\n\n{body}\n", flush=True)


def table(header: Row, rows: Iterable[Row]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def figures_table(heading: str, cases: Mapping[str, Figures]) -> str:
    header = [heading, "CPU µs per request", "Requests a second", "p99 ms", "Peak MB", "Reply bytes"]
    counted = any(figures.fsyncs is not None for figures in cases.values())
    rows: list[Row] = [
        [label, f.cpu_us, f.per_second, f.p99_ms, f.peak_mb, f.reply_bytes, *([f.fsyncs or 0] if counted else [])]
        for label, f in cases.items()
    ]
    return table([*header, "fsyncs per request"] if counted else header, rows)


def targets_table(targets: Iterable[Target]) -> str:
    rows: list[Row] = [[t.what, t.measured, t.at_most, "met" if t.measured <= t.at_most else "MISSED"] for t in targets]
    return table(["hub-mcp", "Measured", "At most", "Verdict"], rows)


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
