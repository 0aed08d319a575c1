"""hub-mcp as a contender: its settings, its commands and its tokens."""

import base64
import json
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import web
from .bench import HUB_MCP, Bench
from .commands import Command, run
from .database import empty_database
from .server import Server, free_port
from .stub import agent_key

SCOPES = (
    "profile:read hubid:write hubs:read hubs:write messages:read messages:send "
    "ven:read ven:request ven:send ven:purchase zeke:ask"
)
# Limits and caps are still counted on every call; they are only out of reach.
OUT_OF_REACH = "100000000"
LIMITS = (
    "RATE_LIMIT_READ_PER_MINUTE",
    "RATE_LIMIT_WRITE_PER_MINUTE",
    "RATE_LIMIT_REQUESTS_PER_MINUTE",
    "RATE_LIMIT_ANONYMOUS_PER_MINUTE",
    "VEN_SEND_PER_DAY",
)
SERVICES = ("HUBID_URL", "VEN_RATES_URL", "PAYMENTS_URL", "ZEKE_URL")
CREDENTIALS = ("HUBID_PUBLIC_KEY", "HUBID_PRIVATE_KEY", "PAYMENTS_SHARED_SECRET", "ZEKE_SYSTEM_TOKEN")
COMMAND_SECONDS = 300


@dataclass(frozen=True)
class Finished:
    """A command that has run."""

    output: str
    seconds: float
    peak_mb: float

    def json(self) -> Any:
        return json.loads(self.output)


def new_key() -> str:
    return base64.b64encode(secrets.token_bytes(32)).decode()


@contextmanager
def serving(bench: Bench, changed: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run `hub-mcp serve` on an empty database, with every tool on and every service at the stub."""
    port, directory = free_port(), bench.new_directory()
    # An empty .env ends the search for one in the directories above.
    (directory / ".env").touch()
    with empty_database(bench.database_url, directory) as database_url:
        settings = {
            "PUBLIC_URL": web.origin(port),
            "DATABASE_URL": database_url,
            "TOKEN_ENCRYPTION_KEY": new_key(),
            "HUBID_CLIENT_ID": "1",
            "WORKERS": "1",
            # Long enough for the calls that the slow scenario holds through a round.
            "UPSTREAM_TIMEOUT_SECONDS": "120",
            **dict.fromkeys(LIMITS, OUT_OF_REACH),
            **dict.fromkeys(SERVICES, bench.stub.url),
            **{name: secrets.token_hex(16) for name in CREDENTIALS},
            **(changed or {}),
        }
        with Server(HUB_MCP, [bench.binary, "serve"], settings, directory, port).running() as server:
            web.send(port, web.Request("GET", "/readyz"))
            yield server


def command(server: Server, *arguments: str | Path) -> Finished:
    """Run a command with the server's settings."""
    peak = server.directory / "peak"
    # Through GNU time, because a direct child's peak would start at this process's own.
    measured = ["time", "--format=%M", f"--output={peak}", server.command[0], *arguments]
    began = time.perf_counter()
    output = run(measured, cwd=server.directory, env=server.environment, timeout=COMMAND_SECONDS)
    return Finished(output, time.perf_counter() - began, int(peak.read_text()) * 1024 / 1e6)


def key_file(server: Server, key: str) -> Path:
    file = server.directory / "agent.key"
    file.touch(0o600)
    file.write_text(key)
    return file


def issue_token(server: Server, agent: int) -> str:
    return tokens_issue(server, agent_key(agent))[0]


def tokens_issue(server: Server, key: str) -> tuple[str, Finished]:
    """Give a token with every scope, and the command that issued it."""
    token_file = server.directory / "agent.token"
    token_file.unlink(missing_ok=True)
    files: Command = ["--agent-key-file", key_file(server, key), "--output", token_file]
    finished = command(server, "tokens", "issue", *files, "--scopes", SCOPES)
    return token_file.read_text().strip(), finished
