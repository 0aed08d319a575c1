"""What every scenario is given."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from .stub import Stub

HUB_MCP = "hub-mcp"
BASELINE = "baseline"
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
    baseline: Path | None
    database_url: str | None
    scratch: Path
    tools_file: Path
    stub: Stub

    def builds(self) -> dict[str, "Bench"]:
        """This run, and the same with the baseline's binary if there is one."""
        return {HUB_MCP: self} | ({BASELINE: replace(self, binary=self.baseline)} if self.baseline else {})

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))
