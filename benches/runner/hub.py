"""hub-mcp as a contender: its settings and its tokens."""

import base64
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from . import web
from .bench import HUB_MCP, Bench
from .commands import run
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


@contextmanager
def serving(bench: Bench) -> Iterator[Server]:
    """Run `hub-mcp serve` on an empty database, with all 35 tools on and every service at the stub."""
    port, directory = free_port(), bench.new_directory()
    # An empty .env ends the search for one in the directories above.
    (directory / ".env").touch()
    with empty_database(bench.database_url, directory) as database_url:
        settings = {
            "PUBLIC_URL": web.origin(port),
            "DATABASE_URL": database_url,
            "TOKEN_ENCRYPTION_KEY": base64.b64encode(secrets.token_bytes(32)).decode(),
            "HUBID_CLIENT_ID": "1",
            "WORKERS": "1",
            # Long enough for the calls that the slow scenario holds through a round.
            "UPSTREAM_TIMEOUT_SECONDS": "120",
            **dict.fromkeys(LIMITS, OUT_OF_REACH),
            **dict.fromkeys(SERVICES, bench.stub.url),
            **{name: secrets.token_hex(16) for name in CREDENTIALS},
        }
        with Server(HUB_MCP, [bench.binary, "serve"], settings, directory, port).running() as server:
            web.send(port, web.Request("GET", "/readyz"))
            yield server


def issue_token(server: Server, agent: int) -> str:
    """Give a token with every scope, from `tokens issue`."""
    key_file, token_file = server.directory / "agent.key", server.directory / "agent.token"
    key_file.touch(0o600)
    key_file.write_text(agent_key(agent))
    token_file.unlink(missing_ok=True)
    arguments = ["--agent-key-file", str(key_file), "--output", str(token_file), "--scopes", SCOPES]
    run([server.command[0], "tokens", "issue", *arguments], cwd=server.directory, env=server.environment)
    return token_file.read_text().strip()
