"""One run of wrk, with every reply checked."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from . import paths, web
from .bench import CONNECTIONS
from .commands import Command, run
from .errors import BenchError
from .server import Server

REPEAT_SECONDS = 900
RAMP_SECONDS = 0.5
SCRIPTS = paths.RUNNER / "wrk_scripts"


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


@contextmanager
def in_background(load: Load, server: Server) -> Iterator[None]:
    """Keep the server loaded, whatever it replies."""
    command = _command(load, server, REPEAT_SECONDS)
    with subprocess.Popen(command, cwd=SCRIPTS, env=_environment(load), stdout=subprocess.DEVNULL) as process:
        try:
            time.sleep(RAMP_SECONDS)
            yield
            if process.poll() is not None:
                raise BenchError(f"wrk ended early, with {process.returncode}")
        finally:
            process.kill()


def _wrk(load: Load, server: Server, seconds: int, wrapper: Command, more_variables: Mapping[str, str]) -> str:
    command = [*wrapper, *_command(load, server, seconds)]
    return run(command, cwd=SCRIPTS, env={**_environment(load), **more_variables}, timeout=seconds + 30)


def _command(load: Load, server: Server, seconds: int) -> list[str]:
    command = ["wrk", "-t1", f"-c{load.connections}", f"-d{seconds}s", f"--timeout={web.TIMEOUT_SECONDS}s"]
    command += [f"--header={name}: {value}" for name, value in load.request.headers.items()]
    return [*command, f"--script={load.script}", "--", web.origin(server.port) + load.request.path, *load.arguments]


def _environment(load: Load) -> dict[str, str]:
    return {
        **os.environ,
        "BENCH_BODY": load.request.body or "",
        "BENCH_EXPECTED": load.expected,
        "BENCH_PREFIX": f"{secrets.token_hex(4)}-",
    }
