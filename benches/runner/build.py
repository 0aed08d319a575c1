"""Builds what the chosen contenders need, and nothing else."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from . import paths
from .commands import Command, run
from .report import progress

BUILD_SECONDS = 1800


def hub_mcp() -> None:
    _cargo(paths.REPOSITORY)


def peers(contenders: Collection[str]) -> None:
    _cargo(paths.PEERS)
    if "typescript" in contenders:
        _install(paths.TYPESCRIPT / "package-lock.json", paths.TYPESCRIPT / "node_modules", [["npm", "ci"]])
        run(["npm", "run", "build"], cwd=paths.TYPESCRIPT, timeout=BUILD_SECONDS)
    if "fastmcp" in contenders:
        create: Command = [sys.executable, "-m", "venv", "--clear", paths.VENV]
        install: Command = [paths.VENV / "bin" / "pip", "install", "--requirement", "requirements.txt"]
        _install(paths.PYTHON / "requirements.txt", paths.VENV, [create, install])


def _cargo(package: Path) -> None:
    progress(f"building {package}")
    run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=package, timeout=BUILD_SECONDS)


def _install(lock_file: Path, destination: Path, steps: Sequence[Command]) -> None:
    """Run the steps, unless `destination` was installed from this very lock file."""
    stamp = destination / ".installed-from"
    if stamp.exists() and stamp.read_bytes() == lock_file.read_bytes():
        return
    progress(f"installing {lock_file}")
    for step in steps:
        run(step, cwd=lock_file.parent, timeout=BUILD_SECONDS)
    stamp.write_bytes(lock_file.read_bytes())
