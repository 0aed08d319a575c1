"""The OAuth endpoints and the pages, in the order that a client and a member's browser meet them."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from ... import hub, signin, web
from .demo import MEMBER
from .tour import Tour

DISCOVERY = ("/.well-known/oauth-authorization-server", "/.well-known/oauth-protected-resource/mcp")
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class Browser:
    """Keeps its cookies, and the hidden fields of the last page that had any."""

    def __init__(self, tour: Tour) -> None:
        self._tour = tour
        self._replies: list[web.Reply] = []
        self._hidden: dict[str, str] = {}

    def get(self, name: str, path: str, expected: str) -> web.Reply:
        return self._send(name, web.Request("GET", path, self._headers()), expected)

    def post(self, name: str, path: str, expected: str, **fields: str | list[str]) -> web.Reply:
        return self._send(name, web.post_form(path, {**self._hidden, **fields}, self._headers()), expected)

    def through_hubid(self, name: str, redirect: web.Reply, expected: str) -> web.Reply:
        """Choose the member on the sandbox's sign-in page, and come back."""
        return self.get(name, signin.callback_from_sandbox(redirect, MEMBER), expected)

    def _headers(self) -> dict[str, str]:
        return signin.browser_headers(self._tour.server.port, *self._replies)

    def _send(self, name: str, request: web.Request, expected: str) -> web.Reply:
        reply = self._tour.send("page", f"{request.method} {name}", request, expected)
        self._replies.append(reply)
        self._hidden = signin.HiddenFields(reply.text).fields or self._hidden
        return reply


def public(tour: Tour) -> None:
    for kind, paths in (("OAuth", DISCOVERY), ("page", ("/", "/style.css")), ("health", ("/healthz", "/readyz"))):
        for path in paths:
            tour.send(kind, f"GET {path}", web.Request("GET", path))


def connect_member(tour: Tour) -> dict[str, str]:
    """Give the tokens of a new connection with every scope, and its `client_id`."""
    client_id = tour.send("OAuth", "POST /register", signin.REGISTRATION).json()["client_id"]
    browser = Browser(tour)
    browser.get("/authorize", signin.authorization(client_id, hub.SCOPES).path, "/consent")
    redirect = browser.post("/consent", "/consent", "state=", decision="member", scope=hub.SCOPES.split())
    code = signin.code_in(browser.through_hubid("/hubid/callback, for a client", redirect, "code="))
    tokens = tour.send("OAuth", "POST /token, code", signin.exchange(client_id, code)).json()
    refresh = {"grant_type": "refresh_token", "client_id": client_id, "refresh_token": tokens["refresh_token"]}
    return {
        "client_id": client_id,
        **tour.send("OAuth", "POST /token, refresh", web.post_form("/token", refresh)).json(),
    }


def signed_in(tour: Tour, device_client: Mapping[str, str], approval_url: str) -> None:
    browser = Browser(tour)
    browser.get("/connections, signed out", "/connections", "/sign-in")
    redirect = browser.post("/sign-in", "/sign-in", "state=", decision="member")
    browser.through_hubid("/hubid/callback, for the pages", redirect, "/connections")

    approval = urlsplit(approval_url).path
    for path in ("/approvals", "/allowed", "/activity"):
        browser.get(path, path, "/sign-out")
    browser.get("/approvals/{id}", approval, 'value="approve"')
    browser.post("/approvals/{id}", approval, approval, decision="approve")

    _connect_device(tour, browser, device_client)
    browser.get("/connections", "/connections", 'value="revoke"')
    browser.post("/connections, save", "/connections", "/connections", decision="save", scope=signin.SCOPE)
    browser.post("/connections, revoke", "/connections", "/connections", decision="revoke")
    browser.post("/sign-out", "/sign-out", "/connections")


def revoke(tour: Tour) -> None:
    tokens = connect_member(tour)
    form = {"client_id": tokens["client_id"], "token": tokens["refresh_token"]}
    tour.send("OAuth", "POST /revoke", web.post_form("/revoke", form))


def _connect_device(tour: Tour, browser: Browser, client: Mapping[str, str]) -> None:
    asking = web.post_form("/device_authorization", {**client, "scope": signin.SCOPE})
    device = tour.send("OAuth", "POST /device_authorization", asking).json()
    browser.get("/activate", "/activate", "user_code")
    confirm = browser.post("/activate, code", "/activate", "step=confirm", user_code=device["user_code"])
    browser.get("/activate, confirm", f"/activate?{urlsplit(confirm.headers['Location']).query}", 'value="approve"')
    browser.post("/activate, approve", "/activate", "step=done", decision="approve", scope=signin.SCOPE)
    poll = {"grant_type": DEVICE_GRANT, **client, "device_code": device["device_code"]}
    tour.send("OAuth", "POST /token, device", web.post_form("/token", poll), "access_token")
