"""The commands that run to an end, but for `clients check`, which needs the internet, and `database copy`."""

import time

from ... import database, hub, signin
from .demo import AGENT, AGENT_KEY, MEMBER
from .tour import Tour

CLIENT_ID = "benchmark-device"
# Within this time, a serving process hears of what a command changed.
CHANGE_SECONDS = 1
NEVER = 2**62
WITHOUT_ARGUMENTS = (
    "doctor",
    "healthcheck",
    "keys generate",
    "keys rotate",
    "clients list",
    "grants list",
    "actions list",
    "audit export",
    "audit verify",
    "tools list",
    "cleanup",
    "completions bash",
)


def create_client(tour: Tour) -> dict[str, str]:
    """Give the id and the secret of a client that a device may use."""
    client = ["--client-id", CLIENT_ID, "--name", "Benchmark", "--redirect-uri", signin.REDIRECT_URI]
    secret = tour.command("clients create", *client, "--json").json()["client_secret"]
    return {"client_id": CLIENT_ID, "client_secret": secret}


def agent_token(tour: Tour) -> str:
    token, finished = hub.tokens_issue(tour.server, AGENT_KEY)
    tour.seconds["command", "tokens issue"].append(finished.seconds)
    return token


def operate(tour: Tour) -> None:
    for name in WITHOUT_ARGUMENTS:
        tour.command(name)
    tour.command("doctor --agent-key-file", hub.key_file(tour.server, AGENT_KEY))
    send = tour.command("sends list", "--json").json()[-1]["id"]
    # The sandbox answers every send, so none becomes unknown by itself.
    doubt = f"UPDATE actions SET state = 'unknown', next_check_at = {NEVER} WHERE id = '{send}'"
    database.execute(tour.server.environment["DATABASE_URL"], doubt)
    tour.command("sends list --unknown")
    tour.command("sends settle", send, "--sent")
    tour.command("tools disable", "ven_send")
    tour.command("database restored")
    tour.command("tools enable", "ven_send")
    tour.command("grants revoke", "--hubid", str(AGENT))
    tour.command("members export", "--hubid", str(MEMBER))
    tour.command("members erase", "--hubid", str(MEMBER))
    tour.command("clients delete", CLIENT_ID)
    time.sleep(CHANGE_SECONDS)
