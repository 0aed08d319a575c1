"""The large network's own data, read whole from the sandbox's HubID with no connector in between."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from ... import web

ADA = 101
BRAM = 102
CLEO = 103
LONG_THREAD = 81


class Network:
    """As Ada sees it."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._port = urlsplit(settings["HUBID_URL"]).port or 0
        query = {"response_type": "token", "client_id": settings["HUBID_CLIENT_ID"], "member": ADA}
        sign_in = f"/oauth/authorization?{urlencode(query | {'redirect_uri': settings['HUBID_URL']})}"
        callback = web.send(self._port, web.Request("GET", sign_in)).headers["Location"]
        self._headers = {
            "Accept": "application/json",
            "Private-Key": settings["HUBID_PRIVATE_KEY"],
            "Authorization": f"Bearer {parse_qs(urlsplit(callback).query)['access_token'][0]}",
        }

    def every(self, path: str) -> list[Any]:
        items: list[Any] = []
        while True:
            request = web.Request("GET", f"{path}?offset={len(items)}&limit=1000", self._headers)
            data = web.send(self._port, request).json()["data"]
            if isinstance(data, list):
                return data
            items += data["items"]
            if len(items) >= int(data["total"]):
                return items

    @cached_property
    def threads(self) -> list[Any]:
        return self.every("/v2/messages/thread/all")

    @cached_property
    def transactions(self) -> list[Any]:
        return self.every("/v2/transactions")

    @cached_property
    def events(self) -> list[Any]:
        return self.every("/events/list/group/0")

    def messages(self, thread: int) -> list[Any]:
        return self.every(f"/v2/messages/thread/{thread}")
