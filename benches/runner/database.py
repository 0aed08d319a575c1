"""An empty database for each hub-mcp process."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .commands import run


@contextmanager
def empty_database(postgres_url: str | None, directory: Path) -> Iterator[str]:
    """Give a `DATABASE_URL`: a SQLite file, or a new database on that PostgreSQL server, dropped afterwards."""
    if postgres_url is None:
        yield f"sqlite://{directory / 'hub-mcp.db'}"
        return
    name = f"hub_mcp_bench_{secrets.token_hex(6)}"
    psql = ["psql", "--no-psqlrc", "--no-password", "--dbname", postgres_url, "--command"]
    run([*psql, f"CREATE DATABASE {name}"])
    try:
        yield urlsplit(postgres_url)._replace(path=f"/{name}").geturl()
    finally:
        run([*psql, f"DROP DATABASE {name} WITH (FORCE)"])
