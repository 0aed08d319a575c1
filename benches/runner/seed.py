"""Invented rows, put straight into a stopped hub-mcp's tables by SQL that both databases take."""

import time
from collections.abc import Mapping

from . import database
from .commands import run
from .server import Server

DAY = 24 * 60 * 60 * 1000
YEAR = 365 * DAY
HUBIDS = 1000
# Row i's id sorts before any that the server makes, as an older one would.
ID = "'00000000-0000-7000-8000-' || (100000000000 + i)"
HUBID = f"1 + i % {HUBIDS}"
SCATTERED = "i * 2654435761 % 4294967296"


def ledger(server: Server, rows: int) -> None:
    """Finished sends by HubIDs 1 to 1,000, evenly over the past year, and as many audit records, which do not chain."""
    now, digest = _now(), _digest(server, SCATTERED)
    at = f"{now - YEAR} + i * {YEAR // rows}"

    sends = _action("ven_send", at, digest) | {
        "amount": "1 + i % 4999",
        "recipient": "1 + i % 9973",
        "counts_until": f"{at} + {DAY}",
    }
    digests = dict.fromkeys(("principal", "arguments", "result", "previous", "digest"), digest)
    _insert(server, "actions", rows, sends)
    _insert(server, "audit", rows, {"seq": "i", "at": at, "tool": "'ven_send'", "outcome": "'ok'", **digests})
    head = f"UPDATE heads SET seq = {rows}, digest = (SELECT digest FROM audit WHERE seq = {rows}) WHERE name = 'audit'"
    database.execute(server.environment["DATABASE_URL"], head)


def dead_rows(server: Server, each: int) -> int:
    """Access tokens, refresh tokens and keyed posts that expired a year ago. Gives how many there are in all."""
    at, digest = f"{_now() - YEAR} + i", _digest(server, SCATTERED)
    token = {"digest": digest, "connection_id": ID, "expires_at": at}
    tables = {"access_tokens": token | {"scopes": "'profile:read'"}, "refresh_tokens": token}
    if _has_actions(server):
        tables["actions"] = _action("hubs_post_discussion", at, digest)
    else:
        tables["writes"] = _write("hubs_post_discussion", at, digest) | {"expires_at": at}
    for table, columns in tables.items():
        _insert(server, table, each, columns)
    return each * len(tables)


def _has_actions(server: Server) -> bool:
    """Release 0.1.0 has a table of writes in their place."""
    return not run([server.command[0], "--version"]).strip().endswith(" 0.1.0")


def _write(tool: str, at: str, digest: str) -> dict[str, str]:
    return {
        "id": ID,
        "tool": f"'{tool}'",
        "principal": "'agent'",
        "hubid": HUBID,
        "connection_id": f"'00000000-0000-7000-9000-' || (100000000000 + {HUBID})",
        "key_digest": digest,
        "arguments": digest,
        "state": "'done'",
        "created_at": at,
        "ends_at": at,
    }


def _action(tool: str, at: str, digest: str) -> dict[str, str]:
    """Its sealed details are missing, as if they had been erased."""
    return _write(tool, at, digest) | {"scopes": "''", "owner": digest, "client_name": "'Bench'", "fingerprint": digest}


def _insert(server: Server, table: str, rows: int, columns: Mapping[str, str]) -> None:
    """Each column is an expression in `i`, which runs from 1."""
    url = server.environment["DATABASE_URL"]
    database.execute(
        url,
        f"WITH RECURSIVE n (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < {rows}) "
        f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(columns.values())} FROM n",
    )
    if not _on_sqlite(server):
        # Autovacuum would do this in the middle of a round. On SQLite, nothing gathers statistics.
        database.execute(url, f"VACUUM ANALYZE {table}")


def _digest(server: Server, number: str) -> str:
    """32 bytes, which differ as the number does."""
    return f"CAST((10000000000 + {number}) || '{'-' * 21}' AS {'BLOB' if _on_sqlite(server) else 'BYTEA'})"


def _on_sqlite(server: Server) -> bool:
    return server.environment["DATABASE_URL"].startswith(database.SQLITE)


def _now() -> int:
    return int(time.time() * 1000)
