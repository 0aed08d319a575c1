"""Counts a process's fsync calls with perf, which unlike strace does not slow it."""

from functools import cache
from pathlib import Path

from .commands import Command, run
from .errors import BenchError

PERF = ["perf", "stat", "--field-separator=,", "--event=syscalls:sys_enter_fsync,syscalls:sys_enter_fdatasync"]


@cache
def countable() -> bool:
    """Whether perf is installed and may read the tracepoints."""
    try:
        run([*PERF, "true"])
    except BenchError:
        return False
    return True


def counter(pid: int, output: Path) -> Command:
    """A prefix that counts the calls of `pid` for as long as the command after it runs."""
    return [*PERF, f"--pid={pid}", f"--output={output}", "--"]


def total(output: Path) -> int:
    counts = [line.partition(",")[0] for line in output.read_text().splitlines() if "sys_enter_" in line]
    if not counts or not all(count.isdigit() for count in counts):
        raise BenchError(f"perf counted nothing: {counts}")
    return sum(map(int, counts))
