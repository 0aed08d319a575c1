"""The controls of the upstream stub (peers/src/bin/stub)."""

from dataclasses import dataclass

from . import web

# Of every agent.
OWNER = 2_000_000
RECIPIENT = 3_000_000
MEMBER_NAME = "Mira Okafor"


def agent_key(agent: int) -> str:
    return f"magk_{agent}"


@dataclass(frozen=True)
class Stub:
    """A running stub."""

    port: int

    @property
    def url(self) -> str:
        return web.origin(self.port)

    def jwt(self, agent: int) -> str:
        reply = web.send(self.port, web.post_json("/mandala/key/token", {"key": agent_key(agent)}))
        return str(reply.json()["data"]["token"])

    def set_feed_articles(self, articles: int) -> None:
        """Each article is 1,000 bytes."""
        self._control("PUT", f"feed/{articles}")

    def set_chat_tokens(self, tokens: int) -> None:
        self._control("PUT", f"chat/{tokens}")

    def waiting(self) -> int:
        """How many requests the slow route holds."""
        return int(self._control("GET", "waiting"))

    def release(self) -> None:
        self._control("PUT", "release")

    def _control(self, method: str, path: str) -> str:
        return web.send(self.port, web.Request(method, f"/control/{path}")).text
