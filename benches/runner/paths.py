"""Where things are in the repository."""

from pathlib import Path

RUNNER = Path(__file__).resolve().parent
REPOSITORY = RUNNER.parent.parent
HUB_MCP_BINARY = REPOSITORY / "target" / "release" / "hub-mcp"
PEERS = RUNNER.parent / "peers"
RUST_BINARIES = PEERS / "target" / "release"
TYPESCRIPT = PEERS / "typescript"
PYTHON = PEERS / "python"
VENV = PYTHON / ".venv"
