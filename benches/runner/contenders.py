"""The servers under comparison."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from . import hub, paths
from .bench import HUB_MCP, Bench
from .commands import Command
from .server import Server, free_port

PEERS: dict[str, Command] = {
    "floor": [paths.RUST_BINARIES / "floor"],
    "rmcp": [paths.RUST_BINARIES / "rmcp"],
    "typescript": ["node", paths.TYPESCRIPT / "dist" / "server.js"],
    "fastmcp": [paths.VENV / "bin" / "python", paths.PYTHON / "server.py"],
}
NAMES = [HUB_MCP, *PEERS]
AGENT = 1


@dataclass(frozen=True)
class Contender:
    """A running server, and the bearer token to send it."""

    server: Server
    token: str


@contextmanager
def started(bench: Bench, names: Iterable[str]) -> Iterator[list[Contender]]:
    """Start a new process for each name, and end them all afterwards."""
    with ExitStack() as stack:
        yield [_start(bench, name, stack) for name in names]


def _start(bench: Bench, name: str, stack: ExitStack) -> Contender:
    if name == HUB_MCP:
        server = stack.enter_context(hub.serving(bench))
        return Contender(server, hub.issue_token(server, AGENT))
    settings = {
        "TOOLS_FILE": str(bench.tools_file),
        "HUBID_URL": bench.stub.url,
        "HUBID_JWT": bench.stub.jwt(AGENT),
        "HUBID_PRIVATE_KEY": secrets.token_hex(16),
        "NODE_ENV": "production",
    }
    server = Server(name, PEERS[name], settings, bench.new_directory(), free_port())
    # A peer ignores the token, but gets one so that every contender reads the same request.
    return Contender(stack.enter_context(server.running()), secrets.token_urlsafe(32))
