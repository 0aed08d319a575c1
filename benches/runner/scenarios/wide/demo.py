"""`hub-mcp demo`, and the invented people in its sandbox."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ... import hub, web
from ...bench import HUB_MCP, Bench
from ...database import empty_database
from ...server import Server, free_port

MEMBER = 102
FRIEND = 101
AGENT = 201
AGENT_KEY = "magk_sandbox_201_agent_key"
APPROVAL_ABOVE = 2
SETTINGS = {
    **dict.fromkeys(hub.LIMITS, hub.OUT_OF_REACH),
    # So that each write is made, and timed whole.
    "ASK_FIRST": "never",
    "VEN_APPROVAL_ABOVE": str(APPROVAL_ABOVE),
    "DEVICE_AUTHORIZATION_ENABLED": "true",
}


@contextmanager
def serving(bench: Bench, flags: Sequence[str] = ()) -> Iterator[Server]:
    """The demo, which keeps its data in SQLite; or for PostgreSQL, a `serve` that uses the demo's sandbox."""
    port, directory = free_port(), bench.new_directory()
    (directory / ".env").touch()
    (directory / "limits.toml").write_text("".join(f'{name.lower()} = "{it}"\n' for name, it in SETTINGS.items()))
    command = [str(bench.binary), "demo", "--config", "limits.toml", "--port", str(port), "--data-dir", "."]
    with Server(HUB_MCP, [*command, *flags], {}, directory, port).running() as demo:
        web.send(port, web.Request("GET", "/readyz"))
        # Other processes take the demo's settings from the environment.
        saved = tomllib.loads((directory / "demo.toml").read_text())
        demo.environment |= SETTINGS | {name.upper(): value for name, value in saved.items()}
        if bench.database_url is None:
            yield demo
            return
        with beside(demo, bench.binary, directory, bench.database_url) as server:
            yield server


@contextmanager
def beside(demo: Server, binary: Path, directory: Path, postgres_url: str | None) -> Iterator[Server]:
    """A `serve` on an empty database, which uses the demo's sandbox."""
    (directory / ".env").touch()
    with empty_database(postgres_url, directory) as url:
        port = free_port()
        settings = demo.environment | {"DATABASE_URL": url, "PORT": str(port), "PUBLIC_URL": web.origin(port)}
        with Server(HUB_MCP, [binary, "serve"], settings, directory, port).running() as server:
            web.send(port, web.Request("GET", "/readyz"))
            yield server
