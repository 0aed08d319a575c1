"""PostgreSQL at a distance, behind peers/src/bin/delay.rs."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from . import paths, web
from .bench import Bench
from .errors import BenchError
from .server import Server, free_port

ROUND_TRIP_MS = 2.4
IDLE_SECONDS = 4


@dataclass(frozen=True)
class Distant:
    """The server of `--database-url`, by way of the delay."""

    url: str
    count_port: int

    def round_trips(self) -> int:
        with socket.create_connection((web.LOOPBACK, self.count_port)) as counter:
            return int(counter.makefile().read())

    def idle_round_trips_a_second(self) -> float:
        """What a server's timers cost, whether or not anyone calls."""
        before = self.round_trips()
        time.sleep(IDLE_SECONDS)
        return (self.round_trips() - before) / IDLE_SECONDS


@contextmanager
def distant(bench: Bench) -> Iterator[Distant]:
    if bench.database_url is None:
        raise BenchError("this scenario needs --database-url")
    url, port, count_port = urlsplit(bench.database_url), free_port(), free_port()
    settings = {
        "TARGET_PORT": str(url.port or 5432),
        "COUNT_PORT": str(count_port),
        "DELAY_MICROSECONDS": str(round(ROUND_TRIP_MS * 1000)),
    }
    with Server("delay", [paths.RUST_BINARIES / "delay"], settings, bench.new_directory(), port).running():
        user, at, _ = url.netloc.rpartition("@")
        yield Distant(url._replace(netloc=f"{user}{at}{web.LOOPBACK}:{port}").geturl(), count_port)
