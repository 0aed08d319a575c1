"""The command line."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from . import contenders
from .scenarios import SCENARIOS

MOST_ROUNDS = 50
# The stub holds a slow call for 120 s at most, and it must outlast a round.
MOST_SECONDS = 60


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Benchmark hub-mcp and its peers on loopback; print Markdown.")
    everyone, quick = contenders.NAMES, [name for name, scenario in SCENARIOS.items() if not scenario.long]
    parser.add_argument(
        "--contenders", type=_some_of(everyone), default=everyone, help=f"default: {','.join(everyone)}"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--scenarios", type=_some_of(SCENARIOS), default=quick, help=f"default: {','.join(quick)}")
    long = ",".join(name for name in SCENARIOS if name not in quick)
    which.add_argument("--all", action="store_const", dest="scenarios", const=list(SCENARIOS), help=f"also run {long}")
    parser.add_argument("--scale", type=_share, default=1, help="shrink the seeded sizes to this share; default: 1")
    parser.add_argument("--rounds", type=_up_to(MOST_ROUNDS), default=3, help="measured rounds; default: 3")
    parser.add_argument("--seconds", type=_up_to(MOST_SECONDS), default=2, help="length of a round; default: 2")
    parser.add_argument("--binary", type=_file, help="a hub-mcp to measure, in place of building one")
    parser.add_argument("--baseline", type=_file, help="a hub-mcp 0.1.0, for the scenarios that compare with it")
    parser.add_argument(
        "--database-url",
        type=_loopback_postgres,
        help="a PostgreSQL server on loopback, where scratch databases are made and dropped; default: SQLite",
    )
    return parser.parse_args()


def _some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        chosen = list(dict.fromkeys(text.split(",")))
        if unknown := [name for name in chosen if name not in known]:
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(unknown)}; choose from {','.join(known)}")
        return chosen

    return names


def _up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from 1 to {most}")
        return int(text)

    return count


def _share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError("must be above 0 and at most 1")
    return float(text)


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"no such file: {text}")
    return Path(text).resolve()


def _loopback_postgres(text: str) -> str:
    url = urlsplit(text)
    on_loopback = url.hostname in ("127.0.0.1", "localhost", "::1")
    redirected = parse_qs(url.query).keys() & {"host", "hostaddr", "dbname"}
    if url.scheme not in ("postgres", "postgresql") or not on_loopback or redirected:
        raise argparse.ArgumentTypeError("must look like postgres://USER@127.0.0.1:PORT/DATABASE")
    return text
