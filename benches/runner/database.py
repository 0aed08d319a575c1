"""An empty database for each hub-mcp process, and SQL run on it."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .commands import run
from .errors import BenchError

SQLITE = "sqlite://"
SQL_SECONDS = 600


@contextmanager
def empty_database(postgres_url: str | None, directory: Path) -> Iterator[str]:
    """Give a `DATABASE_URL`: a SQLite file, or a new database on that PostgreSQL server, dropped afterwards."""
    if postgres_url is None:
        yield f"{SQLITE}{directory / 'hub-mcp.db'}"
        return
    name = f"hub_mcp_bench_{secrets.token_hex(6)}"
    execute(postgres_url, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(postgres_url)._replace(path=f"/{name}").geturl()
    finally:
        execute(postgres_url, f"DROP DATABASE {name} WITH (FORCE)")


def execute(url: str, statements: str) -> None:
    if not url.startswith(SQLITE):
        run(["psql", "--no-psqlrc", "--no-password", "--dbname", url, "--command", statements], timeout=SQL_SECONDS)
        return
    try:
        with closing(sqlite3.connect(url.removeprefix(SQLITE))) as connection:
            connection.executescript(f"PRAGMA cache_size = -500000; {statements}")
    except sqlite3.Error as error:
        raise BenchError(f"SQLite: {error}") from error
