"""A call of each tool, as a member."""

from ... import mcp, web
from ...errors import BenchError
from ...tool_definitions import definitions
from .demo import AGENT, APPROVAL_ABOVE, FRIEND, MEMBER
from .tour import Tour

HUB = {"hub_id": 11}
THREAD = {"thread_id": 71}
PURCHASE = {"ven_amount": 110, "currency": "USD"}
WHEN = {"start_date": "2099-01-01", "end_date": "2099-01-01", "start_time": "18:00", "end_time": "21:00"}
SUCCESS = '"structuredContent"'


def call_each(tour: Tour, token: str, agent_token: str, number: int) -> None:
    # The request that the member declines.
    asking = mcp.call(agent_token, "hubid_send_friend_request", {"user_id": MEMBER, "message": f"Tour {number}"})
    web.send(tour.server.port, asking)
    arguments = _arguments(f"Tour number {number}", f"tour-number-{number}")
    arguments["actions_cancel"] = {"action_id": hold_send(tour, token, f"withdrawn-{number}").rpartition("/")[2]}
    for tool in (definition["name"] for definition in definitions()):
        reply = tour.send("tool", tool, mcp.call(token, tool, arguments.get(tool, {})), SUCCESS)
        if '"isError":true' in reply.text or '"replayed":true' in reply.text:
            raise BenchError(f"{tool}: {reply.text[:300]}")
        if tool == "hubs_create_event":
            event = {"event_id": reply.json()["result"]["structuredContent"]["id"]}
            arguments["hubs_invite_to_event"] |= event
            arguments["hubs_delete_event"] = event
    tour.send("MCP", "tools/list", mcp.list_tools(token), "ven_send")


def hold_send(tour: Tour, token: str, label: int | str) -> str:
    """Give the URL where the member approves it."""
    key = f"held-send-{label}"
    arguments = {"to_user_id": FRIEND, "amount": APPROVAL_ABOVE + 1, "purpose": key, "idempotency_key": key}
    reply = tour.send("tool", "ven_send, held", mcp.call(token, "ven_send", arguments), "approval_url")
    return str(reply.json()["result"]["structuredContent"]["approval_url"])


def _arguments(text: str, key: str) -> dict[str, dict[str, object]]:
    """For the tools that need any. The ids are those of the sandbox's data."""
    keyed = {"idempotency_key": key}
    return {
        "hubid_search": {"search": "Ada"},
        "hubid_send_friend_request": {"email": f"{key}@example.com", "message": text},
        "hubid_answer_friend_request": {"request_id": AGENT, "accept": False},
        "hubid_set_status": {"message": text},
        "hubs_get": {"hub": HUB["hub_id"]},
        "hubs_list_members": {**HUB},
        "hubs_read_discussions": {**HUB},
        "hubs_post_discussion": {**HUB, **keyed, "message": text},
        "hubs_get_event": {"event_id": 42},
        "hubs_create_event": {**HUB, **WHEN, **keyed, "title": text, "description": text, "address": text},
        "hubs_get_pavilion": {"pavilion_id": 51},
        "messages_get_thread": {**THREAD},
        "messages_send": {**keyed, "recipients": [FRIEND], "content": text},
        "messages_reply": {**THREAD, **keyed, "content": text},
        "ven_get_rate_history": {"currency": "USD"},
        "ven_get_transaction": {"transaction_id": 2},
        "ven_request": {**keyed, "from_user_id": FRIEND, "amount": 1, "message": text},
        "ven_send": {**keyed, "to_user_id": FRIEND, "amount": 0.01, "purpose": text},
        "ven_purchase_quote": {**PURCHASE},
        "ven_create_purchase_order": {**PURCHASE, **keyed},
        "ask_zeke": {"message": "What is Ven?"},
        "zeke_list_knowledge": {"feed": "news"},
        "search_messages_and_posts": {"query": "the"},
        "ven_convert": {"amount": 10, "from": "USD", "to": "VEN"},
        "messages_mark_read": {**THREAD},
        "hubs_attend_event": {"event_id": 43},
        "hubs_invite_to_event": {**keyed, "user_ids": [FRIEND]},
    }
