"""What every scenario is given."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from .stub import Stub

HUB_MCP = "hub-mcp"
CONNECTIONS = 32
GROWTH = 10


@dataclass(frozen=True)
class Bench:
    """The options of this run, and what it has set up."""

    contenders: list[str]
    rounds: int
    seconds: int
    scale: float
    binary: Path
    database_url: str | None
    scratch: Path
    tools_file: Path
    stub: Stub

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))
