"""The authorization code flow with an agent key, which is where refresh tokens come from."""

import base64
import hashlib
import secrets
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlencode, urlsplit

from . import web
from .errors import BenchError
from .stub import agent_key

# Never visited: the code is read from the redirect.
REDIRECT_URI = f"http://{web.LOOPBACK}/callback"
SCOPE = "profile:read"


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
    metadata = {"redirect_uris": [REDIRECT_URI], "grant_types": ["authorization_code", "refresh_token"]}
    return str(web.send(port, web.post_json("/register", metadata)).json()["client_id"])


def refresh_token(port: int, client_id: str, agent: int) -> str:
    """Make a new connection and give its refresh token."""
    verifier = secrets.token_urlsafe(32)
    code = _consent(port, client_id, agent, verifier)
    exchange = {"grant_type": "authorization_code", "client_id": client_id, "code": code, "code_verifier": verifier}
    return str(web.send(port, web.post_form("/token", exchange)).json()["refresh_token"])


def _consent(port: int, client_id: str, agent: int, verifier: str) -> str:
    query = {
        "response_type": "code",
        "client_id": client_id,
        "redirect_uri": REDIRECT_URI,
        "scope": SCOPE,
        "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    page = web.send(port, web.Request("GET", f"/authorize?{urlencode(query)}"))
    cookies = "; ".join(cookie.partition(";")[0] for cookie in page.headers.get_all("Set-Cookie", []))
    form = {**HiddenFields(page.text).fields, "decision": "agent", "agent_key": agent_key(agent), "scope": SCOPE}
    redirect = web.send(port, web.post_form("/consent", form, {"Cookie": cookies, "Origin": web.origin(port)}))
    location = redirect.headers.get("Location", "")
    codes = parse_qs(urlsplit(location).query).get("code")
    if not codes:
        raise BenchError(f"consent gave no code: {location or redirect.text[:300]}")
    return codes[0]
