"""A whole run: build, start the stub, run each scenario, judge the targets."""

import argparse
import json
import resource
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import build, machine, options, paths, report, tool_definitions
from .bench import HUB_MCP, Bench
from .errors import BenchError
from .scenarios import SCENARIOS
from .server import Server, free_port
from .stub import Stub


def main() -> int:
    """Exit with 1 if something could not be measured. A missed target is a result, not a failure."""
    arguments = options.parse()
    # As an interrupt, SIGTERM unwinds the stack, which ends every server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The slow scenario holds thousands of sockets, here and in the servers, which inherit the limit.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    try:
        with _prepared(arguments) as bench:
            return 0 if _run_scenarios(bench, arguments.scenarios) else 1
    except BenchError as error:
        report.progress(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


@contextmanager
def _prepared(arguments: argparse.Namespace) -> Iterator[Bench]:
    build.peers(arguments.contenders)
    if HUB_MCP in arguments.contenders and arguments.binary is None:
        build.hub_mcp()
    with tempfile.TemporaryDirectory(prefix="hub-mcp-bench-") as directory:
        scratch = Path(directory)
        tools_file = scratch / "tools.json"
        tools_file.write_text(json.dumps(tool_definitions.definitions()))
        with Server("stub", [paths.RUST_BINARIES / "stub"], {}, scratch, free_port()).running() as stub:
            yield Bench(
                contenders=arguments.contenders,
                rounds=arguments.rounds,
                seconds=arguments.seconds,
                scale=arguments.scale,
                binary=arguments.binary or paths.HUB_MCP_BINARY,
                baseline=arguments.baseline,
                database_url=arguments.database_url,
                scratch=scratch,
                tools_file=tools_file,
                stub=Stub(stub.port),
            )


def _run_scenarios(bench: Bench, names: list[str]) -> bool:
    setup = machine.describe(bench)
    targets: list[report.Target] = []
    all_measured = True
    for name in names:
        scenario = SCENARIOS[name]
        entrants = [contender for contender in bench.contenders if contender in scenario.contenders]
        if not entrants:
            report.progress(f"skipping {name}, which needs {' or '.join(scenario.contenders)}")
            continue
        if scenario.needs_postgres and bench.database_url is None:
            report.progress(f"skipping {name}, which needs --database-url")
            continue
        report.progress(f"running {name}")
        try:
            section = scenario.run(bench, entrants)
        except BenchError as error:
            report.show(name, f"Failed: {error}")
            all_measured = False
        else:
            report.show(section.title, section.table)
            targets += section.targets
    if targets:
        report.show("Targets", report.targets_table(targets))
    report.show("Machine", setup)
    return all_measured
