"""Each request three ways: from the network's data, with the tools that gather, and by paging, sparing of bytes.

Paging is all that 0.1.0 offers. It is given the order of each list, which it could not know, and stops as soon as
that allows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import takewhile
from typing import Any

from .assistant import Assistant
from .network import ADA, BRAM, CLEO, LONG_THREAD, Network

Answer = set[object]
Method = Callable[[Assistant], Answer]

TODAY = datetime.now(UTC).date()
# Asked on a Saturday, whatever day it is, so that runs compare.
TUESDAY = TODAY - timedelta(days=4)
SIXTY_DAYS_AGO = TODAY - timedelta(days=60)
LAST_YEAR = (date(TODAY.year - 1, 1, 1), date(TODAY.year - 1, 12, 31))
NEXT_WEEK = (TODAY + timedelta(days=2), TODAY + timedelta(days=8))
# Which events count as coming at either end of the seven days depends on their zones, so only these are compared.
COMING_DAYS = (TODAY + timedelta(days=2), TODAY + timedelta(days=6))
SMALL_PAGE = 10


@dataclass(frozen=True)
class Request:
    """What the member asks, the goals for it, and the three ways to its answer."""

    words: str
    most_calls: int
    most_kilobytes: int
    truth: Callable[[Network], Answer]
    by_gathering: Method
    by_paging: Method
    is_a_sum: bool = False


def _day(item: Any) -> date:
    """Of anything dated, in HubID's form or the connector's. For an event, the local day on which it starts."""
    if "dates" in item:
        return date.fromisoformat(item["dates"]["start"]["dateTimeString"][:10])
    when = item.get("start") or item.get("last") or item["timestamp"]
    return datetime.fromtimestamp(when, UTC).date() if isinstance(when, int) else date.fromisoformat(when[:10])


def _within(days: tuple[date, date], items: Iterable[Any]) -> list[Any]:
    return [item for item in items if days[0] <= _day(item) <= days[1]]


def _since(day: date, items: Iterable[Any]) -> list[Any]:
    return _within((day, date.max), items)


def _back_to(day: date, newest_first: Iterable[Any]) -> list[Any]:
    return list(takewhile(lambda item: _day(item) >= day, newest_first))


def _ids(items: Iterable[Any]) -> Answer:
    return {int(item["id"] if "id" in item else item["thread"]) for item in items}


def _range(days: tuple[date, date]) -> dict[str, str]:
    return {"since": days[0].isoformat(), "until": days[1].isoformat()}


def _by_section(sections: dict[str, Any]) -> Answer:
    sections["events"] = _within(COMING_DAYS, sections["events"])
    names = ("messages", "alerts", "friend_requests", "posts", "news", "transactions", "events")
    return {(name, one) for name in names for one in _ids(sections[name])}


def _missed(network: Network) -> Answer:
    hubs = _ids(network.every("/user/hubs"))
    dated = {
        "messages": network.every("/v2/messages/thread/inbox"),
        "alerts": network.every("/v2/alerts"),
        "posts": [post for hub in hubs for post in network.every(f"/wall/group/{hub}/list")],
        "news": [article for hub in hubs for article in network.every(f"/articles/group/{hub}/news")],
        "transactions": network.transactions,
    }
    undated = {"friend_requests": network.every("/v2/friends/requests"), "events": network.events}
    return _by_section({name: _since(TUESDAY, items) for name, items in dated.items()} | undated)


def _missed_by_paging(assistant: Assistant) -> Answer:
    sections = {
        "messages": _back_to(TUESDAY, assistant.pages("messages_list", SMALL_PAGE)),
        "alerts": _back_to(TUESDAY, assistant.pages("messages_list_alerts", SMALL_PAGE, filter="all")),
        "friend_requests": list(assistant.pages("hubid_list_friend_requests")),
        "transactions": _back_to(TUESDAY, assistant.pages("ven_list_transactions", SMALL_PAGE)),
        "events": _back_to(TODAY, assistant.pages("hubs_list_events")),
        "posts": [],
        "news": [],
    }
    for hub in _ids(assistant.call("hubs_list")["items"]):
        # Articles are long, and one limit serves both lists.
        for offset in range(0, 1000, 3):
            both = assistant.call("hubs_read_discussions", hub_id=hub, offset=offset, limit=3)
            posts, news = (_since(TUESDAY, both[name]["items"]) for name in ("discussions", "news"))
            sections["posts"] += posts
            sections["news"] += news
            if max(len(posts), len(news)) < 3:
                break
    return _by_section(sections)


def _said(messages: Iterable[Any]) -> Answer:
    return {(message["id"], int(message["sender"]["id"]), message["content"]) for message in messages}


def _unanswered(network: Network) -> Answer:
    return _ids(thread for thread in _since(SIXTY_DAYS_AGO, network.threads) if int(thread["sender"]["id"]) != ADA)


def _unanswered_by_paging(assistant: Assistant) -> Answer:
    def last_sender(thread: object) -> object:
        # Only a thread's own page names senders. Two pages of one message are shorter than the whole thread.
        page = assistant.call("messages_get_thread", thread_id=thread, limit=1)
        if page["total"] > 1:
            page = assistant.call("messages_get_thread", thread_id=thread, limit=1, offset=page["total"] - 1)
        return page["items"][0]["sender"]["id"]

    recent = _ids(_back_to(SIXTY_DAYS_AGO, assistant.pages("messages_list")))
    return {thread for thread in recent if last_sender(thread) != ADA}


def _keys(threads: Iterable[Any], messages_of: Callable[[int], Iterable[Any]], friend: int) -> Answer:
    shared = [thread["thread"] for thread in threads if friend in _ids(thread["participants"])]
    messages = [message for thread in shared for message in messages_of(thread)]
    return _ids(it for it in messages if int(it["sender"]["id"]) == friend and "key" in str(it["content"]).lower())


def _bram(assistant: Assistant) -> int:
    return int(assistant.call("hubid_list_friends", name="Bram Tinderwick")["items"][0]["id"])


def _key_by_gathering(assistant: Assistant) -> Answer:
    found = assistant.whole("search_messages_and_posts", query="key", from_user_id=_bram(assistant))
    return _ids(item for item in found if item["kind"] == "message")


def _key_by_paging(assistant: Assistant) -> Answer:
    threads = assistant.pages("messages_list")
    return _keys(threads, lambda thread: assistant.pages("messages_get_thread", thread_id=thread), _bram(assistant))


def _sent_to_cleo(transactions: Iterable[Any]) -> Answer:
    return {sum(Decimal(it["amount"]) for it in _within(LAST_YEAR, transactions) if int(it["to"]) == CLEO)}


def _sent_by_gathering(assistant: Assistant) -> Answer:
    result = assistant.call("ven_list_transactions", user_id=CLEO, direction="sent", **_range(LAST_YEAR))
    return {Decimal(result["totals"]["sent"])}


REQUESTS = [
    Request(
        "What did I miss since Tuesday?",
        most_calls=1,
        most_kilobytes=25,
        truth=_missed,
        by_gathering=lambda it: _by_section(it.call("catch_up", since=TUESDAY.isoformat())),
        by_paging=_missed_by_paging,
    ),
    Request(
        "Summarise a thread of 12 people and 120 messages",
        most_calls=3,
        most_kilobytes=25,
        truth=lambda network: _said(network.messages(LONG_THREAD)),
        by_gathering=lambda it: _said(it.whole("messages_get_thread", thread_id=LONG_THREAD, offset=0, limit=50)),
        by_paging=lambda it: _said(it.pages("messages_get_thread", thread_id=LONG_THREAD)),
    ),
    Request(
        "Who have I not answered in 60 days?",
        most_calls=1,
        most_kilobytes=25,
        truth=_unanswered,
        by_gathering=lambda it: _ids(it.whole("messages_list", unanswered=True, since=SIXTY_DAYS_AGO.isoformat())),
        by_paging=_unanswered_by_paging,
    ),
    Request(
        "Find where Bram mentioned the key",
        most_calls=2,
        most_kilobytes=3,
        truth=lambda network: _keys(network.threads, network.messages, BRAM),
        by_gathering=_key_by_gathering,
        by_paging=_key_by_paging,
    ),
    Request(
        "How much did I send Cleo last year?",
        most_calls=1,
        most_kilobytes=8,
        truth=lambda network: _sent_to_cleo(network.transactions),
        by_gathering=_sent_by_gathering,
        by_paging=lambda it: _sent_to_cleo(_back_to(LAST_YEAR[0], it.pages("ven_list_transactions"))),
        is_a_sum=True,
    ),
    Request(
        "What is on next week?",
        most_calls=1,
        most_kilobytes=8,
        truth=lambda network: _ids(_within(NEXT_WEEK, network.events)),
        by_gathering=lambda it: _ids(it.whole("hubs_list_events", **_range(NEXT_WEEK))),
        by_paging=lambda it: _ids(_within(NEXT_WEEK, _back_to(NEXT_WEEK[0], it.pages("hubs_list_events")))),
    ),
]
