"""The authorization code flow, which is where refresh tokens, members and many connections come from."""

import base64
import hashlib
import secrets
from collections.abc import Iterable
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from . import web, wrk
from .bench import CONNECTIONS
from .errors import BenchError
from .server import Server
from .stub import Stub, agent_key

# Never visited: the code is read from the redirect.
REDIRECT_URI = f"http://{web.LOOPBACK}/callback"
SCOPE = "profile:read"
VERIFIER = secrets.token_urlsafe(32)
REGISTRATION = web.post_json(
    "/register", {"redirect_uris": [REDIRECT_URI], "grant_types": ["authorization_code", "refresh_token"]}
)


class HiddenFields(HTMLParser):
    """The hidden inputs of a page."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.fields: dict[str, str] = {}
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "input" and attributes.get("type") == "hidden":
            self.fields[attributes["name"]] = attributes.get("value", "")


def register_client(port: int) -> str:
    return str(web.send(port, REGISTRATION).json()["client_id"])


def authorization(client_id: str, scope: str = SCOPE) -> web.Request:
    query = {
        "response_type": "code",
        "client_id": client_id,
        "redirect_uri": REDIRECT_URI,
        "scope": scope,
        "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    return web.Request("GET", f"/authorize?{urlencode(query)}")


def exchange(client_id: str, code: str) -> web.Request:
    form = {"grant_type": "authorization_code", "client_id": client_id, "code": code, "code_verifier": VERIFIER}
    return web.post_form("/token", form)


def code_in(redirect: web.Reply) -> str:
    location = redirect.headers.get("Location", "")
    codes = parse_qs(urlsplit(location).query).get("code")
    if not codes:
        raise BenchError(f"consent gave no code: {location or redirect.text[:300]}")
    return codes[0]


def browser_headers(port: int, *replies: web.Reply) -> dict[str, str]:
    """What a browser sends after these replies."""
    cookies = [cookie.partition(";")[0] for reply in replies for cookie in reply.headers.get_all("Set-Cookie", [])]
    return {"Cookie": "; ".join(cookies), "Origin": web.origin(port)}


def callback_from_sandbox(redirect: web.Reply, member: int) -> str:
    """Choose a member on the sandbox's sign-in page, and give the path to which it sends the browser back."""
    hubid = urlsplit(redirect.headers["Location"])
    if hubid.port is None:
        raise BenchError(f"not the sandbox: {hubid.geturl()}")
    chosen = web.send(hubid.port, web.Request("GET", f"{hubid.path}?{hubid.query}&member={member}"))
    callback = urlsplit(chosen.headers["Location"])
    return f"{callback.path}?{callback.query}"


def member_token(port: int, member: int, scope: str) -> str:
    """Connect one of the sandbox's members, and give the access token."""
    client_id = register_client(port)
    page = web.send(port, authorization(client_id, scope))
    form: dict[str, str | list[str]] = {**HiddenFields(page.text).fields, "decision": "member", "scope": scope.split()}
    redirect = web.send(port, web.post_form("/consent", form, browser_headers(port, page)))
    callback = web.Request("GET", callback_from_sandbox(redirect, member), browser_headers(port, page, redirect))
    return str(web.send(port, exchange(client_id, code_in(web.send(port, callback)))).json()["access_token"])


def refresh_token(port: int, client_id: str, agent: int) -> str:
    """Make a new connection and give its refresh token."""
    page = web.send(port, authorization(client_id))
    form = {**HiddenFields(page.text).fields, "decision": "agent", "agent_key": agent_key(agent), "scope": SCOPE}
    redirect = web.send(port, web.post_form("/consent", form, browser_headers(port, page)))
    return str(web.send(port, exchange(client_id, code_in(redirect))).json()["refresh_token"])


def member_tokens(port: int, stub: Stub, hubids: Iterable[int], scope: str) -> list[str]:
    """Connect each member, in the browser's place and in HubID's, and give their access tokens."""
    client_id, tokens = register_client(port), []
    for hubid in hubids:
        page = web.send(port, authorization(client_id, scope))
        form = {**HiddenFields(page.text).fields, "decision": "member", "scope": scope}
        to_hubid = web.send(port, web.post_form("/consent", form, browser_headers(port, page)))
        redirect = return_from_hubid(port, stub.jwt(hubid), page, to_hubid)
        tokens.append(str(web.send(port, exchange(client_id, code_in(redirect))).json()["access_token"]))
    return tokens


def return_from_hubid(port: int, jwt: str, page: web.Reply, to_hubid: web.Reply) -> web.Reply:
    state = parse_qs(urlsplit(to_hubid.headers["Location"]).query)["state"][0]
    callback = f"/hubid/callback?{urlencode({'state': state, 'access_token': jwt})}"
    return web.send(port, web.Request("GET", callback, browser_headers(port, page, to_hubid)))


def connect_many(server: Server, agents: range, token_file: Path) -> None:
    """Sign each agent in, and add its access token to the file."""
    client_id = register_client(server.port)
    first = authorization(client_id)
    headers = {**web.FORM, **browser_headers(server.port, web.send(server.port, first))}
    request = web.Request("GET", first.path, headers, exchange(client_id, "CODE").body)
    arguments = [str(token_file), str(agents.start), agent_key(0).removesuffix("0"), SCOPE]
    load = wrk.Load(request, '"access_token"', min(CONNECTIONS, len(agents)), "signin.lua", arguments)
    wrk.repeat(load, server, len(agents))
