"""The hardware and the versions that a run's figures belong to."""

import json
import os
import platform
import re
import tomllib
from pathlib import Path

from . import paths
from .bench import HUB_MCP, Bench
from .commands import run


def describe(bench: Bench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    lines = [
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {gigabytes:.0f} GB, "
        f"Linux {platform.release()}",
        f"Load average before the run: {os.getloadavg()[0]:.2f}",
        f"Medians of {bench.rounds} rounds of {bench.seconds} s, after a warm-up",
        *([f"Seeded sizes scaled by {bench.scale:g}, so their targets do not count"] if bench.scale < 1 else []),
        *filter(None, (_version(bench, name) for name in bench.contenders)),
    ]
    return "\n".join(f"- {line}" for line in lines)


def _version(bench: Bench, contender: str) -> str | None:
    if contender == HUB_MCP:
        file_system = run(["df", "--output=fstype", bench.scratch]).split()[-1]
        return f"hub-mcp on {'PostgreSQL' if bench.database_url else f'SQLite ({file_system})'}"
    if contender == "rmcp":
        packages = tomllib.loads((paths.PEERS / "Cargo.lock").read_text())["package"]
        return next(f"rmcp {package['version']}" for package in packages if package["name"] == "rmcp")
    if contender == "typescript":
        sdk = json.loads((paths.TYPESCRIPT / "package.json").read_text())["dependencies"]
        return f"TypeScript SDK {sdk['@modelcontextprotocol/server']} on Node {run(['node', '--version']).strip()}"
    if contender == "fastmcp":
        pins = dict(re.findall(r"(.+)==(.+)", (paths.PYTHON / "requirements.txt").read_text()))
        return f"FastMCP {pins['fastmcp']} on {run([paths.VENV / 'bin' / 'python', '--version']).strip()}"
    return None
