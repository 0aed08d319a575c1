"""One run of wrk, with every reply checked."""

import json
import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import paths, web
from .bench import CONNECTIONS
from .commands import Command, run
from .errors import BenchError
from .server import Server

REPEAT_SECONDS = 900


@dataclass(frozen=True)
class Load:
    """A POST to repeat, the text that each reply must hold, and the script in wrk_scripts that sends it."""

    request: web.Request
    expected: str
    connections: int = CONNECTIONS
    script: str = "checked.lua"
    arguments: Sequence[str] = ()


@dataclass(frozen=True)
class Totals:
    """What checked.lua prints."""

    replies: int
    failed: int
    microseconds: int
    bytes: int
    p99: int


def apply(load: Load, server: Server, seconds: int, wrapper: Command = ()) -> Totals:
    """Load the server. A single wrong or missing reply fails the run."""
    *_, first_wrong, last_line = _wrk(load, server, seconds, wrapper, {}).splitlines()
    totals = Totals(**json.loads(last_line))
    if totals.failed or not totals.replies:
        raise BenchError(f"{server.name}: {totals.replies} replies, {totals.failed} failures. {first_wrong}")
    return totals


def repeat(load: Load, server: Server, replies: int) -> None:
    """Load the server until that many replies have come. The requests then in flight may be served too."""
    _wrk(load, server, REPEAT_SECONDS, (), {"BENCH_REPLIES": str(replies)})


def _wrk(load: Load, server: Server, seconds: int, wrapper: Command, more_variables: Mapping[str, str]) -> str:
    command = [*wrapper, "wrk", "-t1", f"-c{load.connections}", f"-d{seconds}s", f"--timeout={web.TIMEOUT_SECONDS}s"]
    command += [f"--header={name}: {value}" for name, value in load.request.headers.items()]
    command += [f"--script={load.script}", "--", web.origin(server.port) + load.request.path, *load.arguments]
    variables = {
        "BENCH_BODY": load.request.body or "",
        "BENCH_EXPECTED": load.expected,
        "BENCH_PREFIX": f"{secrets.token_hex(4)}-",
        **more_variables,
    }
    return run(command, cwd=paths.RUNNER / "wrk_scripts", env=os.environ | variables, timeout=seconds + 30)
