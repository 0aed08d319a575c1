"""A server process on loopback, and what /proc says about it."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from . import web
from .commands import Command, wait_until
from .errors import BenchError

START_SECONDS = 30
STOP_SECONDS = 5
QUIET_SECONDS = 0.03
# Nothing else is passed on, so no proxy or real setting of the caller's reaches a server.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "PGPASSWORD")


def free_port() -> int:
    with socket.create_server((web.LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    """One process, which listens on `PORT` and writes its output to a log in its own directory."""

    def __init__(self, name: str, command: Command, settings: Mapping[str, str], directory: Path, port: int) -> None:
        self.name = name
        self.command = command
        self.directory = directory
        self.port = port
        inherited = {key: os.environ[key] for key in INHERITED if key in os.environ}
        self.environment = {**inherited, "HOME": str(directory), "PORT": str(port), **settings}
        self._log = directory / "output.log"
        self._process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def running(self) -> Iterator["Server"]:
        try:
            self.start()
            yield self
        finally:
            self.stop()

    def start(self) -> None:
        """Return once the port accepts connections."""
        try:
            with self._log.open("ab") as log:
                process = self._process = subprocess.Popen(
                    self.command,
                    cwd=self.directory,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
        except OSError as error:
            raise BenchError(f"cannot start {self.name}: {error}") from error
        wait_until(lambda: process.poll() is not None or self._listens(), START_SECONDS)
        if process.poll() is not None or not self._listens():
            raise BenchError(f"{self.name} did not start:\n{self._log.read_text(errors='replace')[-2000:]}")

    def stop(self) -> None:
        if self._process is None:
            return
        self._process.terminate()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._process = None

    @property
    def pid(self) -> int:
        if self._process is None or self._process.poll() is not None:
            raise BenchError(f"{self.name} is not running")
        return self._process.pid

    def cpu_seconds_when_idle(self) -> float:
        """User and system time of all threads, read once work in flight has ended."""

        def idle() -> bool:
            before = self._cpu_ticks()
            time.sleep(QUIET_SECONDS)
            return self._cpu_ticks() == before

        wait_until(idle, STOP_SECONDS)
        return self._cpu_ticks() / os.sysconf("SC_CLK_TCK")

    def reset_peak_memory(self) -> None:
        self._proc("clear_refs").write_text("5")

    def peak_megabytes(self) -> float:
        return self._megabytes("VmHWM")

    def resident_megabytes(self) -> float:
        return self._megabytes("VmRSS")

    def _megabytes(self, field: str) -> float:
        kibibytes = self._proc("status").read_text().split(f"{field}:")[1].split()[0]
        return int(kibibytes) * 1024 / 1e6

    def _cpu_ticks(self) -> int:
        # Counted from the end of the command's name, which may hold spaces: utime and stime of proc(5).
        fields = self._proc("stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def _proc(self, name: str) -> Path:
        return Path("/proc", str(self.pid), name)

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((web.LOOPBACK, self.port)) == 0
