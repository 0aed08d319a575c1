"""Durable writes, one at a time and 32 at once: keyed tool calls and token refreshes."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from .. import fsyncs, guardian, hub, mcp, measure, signin, web
from ..bench import CONNECTIONS, Bench
from ..report import Section, Target, figures_table, progress
from ..server import Server
from ..stub import OWNER, RECIPIENT
from ..wrk import Load

AGENTS = range(1, CONNECTIONS + 1)
SHARED_COMMIT = 0.5


@dataclass(frozen=True)
class KeyedWrite:
    """A tool call in which keyed.lua replaces UNIQUE, and the text that its reply must hold."""

    tool: str
    arguments: Mapping[str, object]
    expected: str

    def load(self, tokens: Sequence[str], connections: int) -> Load:
        request = mcp.call(tokens[0], self.tool, {**self.arguments, "idempotency_key": "UNIQUE"})
        return Load(request, self.expected, connections, "keyed.lua", tokens)

    def once(self, token: str) -> web.Request:
        request = self.load([token], 1).request
        return replace(request, body=(request.body or "").replace("UNIQUE", secrets.token_hex(8)))


POST = KeyedWrite("hubs_post_discussion", {"hub_id": 1, "message": "Post UNIQUE"}, '"posted":true')
# A new purpose each time, or the send would be refused as a repeat.
SEND = KeyedWrite("ven_send", {"to_user_id": RECIPIENT, "amount": 0.01, "purpose": "Send UNIQUE"}, '"status":"sent"')


def agent_tokens(bench: Bench, server: Server, write: KeyedWrite) -> list[str]:
    """Of agents whose owner has allowed this write."""
    tokens = [hub.issue_token(server, agent) for agent in AGENTS]
    for token in tokens:
        guardian.allow_audience(server.port, bench.stub, OWNER, write.once(token))
    return tokens


def refresh(bench: Bench, _: list[str]) -> Section:
    with hub.serving(bench) as server:
        client_id = signin.register_client(server.port)
        request = web.post_form("/token", {"grant_type": "refresh_token", "client_id": client_id})

        def load(connections: int) -> Load:
            # New tokens each round, since wrk drops its last replies; one spare, for the request it only inspects.
            tokens = [signin.refresh_token(server.port, client_id, agent) for agent in range(1, connections + 2)]
            return Load(request, '"refresh_token"', connections, "refresh.lua", tokens)

        return _measure(bench, server, "A refresh", load, commits_alone=1)


def keyed(write: KeyedWrite, bench: Bench, _: list[str]) -> Section:
    with hub.serving(bench) as server:
        load = partial(write.load, agent_tokens(bench, server, write))
        return _measure(bench, server, f"`{write.tool}`", load, commits_alone=2)


def _measure(bench: Bench, server: Server, title: str, load: Callable[[int], Load], commits_alone: int) -> Section:
    on_sqlite = bench.database_url is None
    if on_sqlite and not fsyncs.countable():
        progress("fsync calls are not counted: that needs perf, with the right to read tracepoints")

    def one_round(connections: int, seconds: int) -> measure.Figures:
        return measure.one_round(server, load(connections), seconds, count_fsyncs=on_sqlite and fsyncs.countable())

    figures = measure.compare(bench, {str(count): partial(one_round, count) for count in (1, CONNECTIONS)})
    alone, together = figures.values()
    targets = []
    if not on_sqlite:
        targets.append(Target(f"{title}: rate alone over rate at 32", alone.per_second / together.per_second, 1))
    if alone.fsyncs is not None and together.fsyncs is not None:
        # To one place, because SQLite's checkpoints add a few fsyncs that are not commits.
        targets.append(Target(f"{title}: commits, alone", round(alone.fsyncs, 1), commits_alone))
        targets.append(Target(f"{title}: commits each, at 32", together.fsyncs, SHARED_COMMIT))
    return Section(title, figures_table("At once", figures), targets)
