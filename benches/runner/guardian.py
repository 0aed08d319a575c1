"""A member's browser, on the pages where writes are allowed."""

from urllib.parse import urlsplit

from . import signin, web
from .hub import OUT_OF_REACH
from .stub import Stub


def allow_audience(port: int, stub: Stub, guardian: int, write: web.Request) -> None:
    """Make a write and, if it is held, approve it and put its audience on the allowed list."""
    approval_url = web.send(port, write).json()["result"].get("structuredContent", {}).get("approval_url")
    if approval_url is None:
        return
    path = urlsplit(approval_url).path
    asked = web.send(port, web.Request("GET", path))
    form = {**signin.HiddenFields(asked.text).fields, "decision": "member"}
    to_hubid = web.send(port, web.post_form("/sign-in", form, signin.browser_headers(port, asked)))
    signed_in = signin.return_from_hubid(port, stub.jwt(guardian), asked, to_hubid)
    headers = signin.browser_headers(port, asked, to_hubid, signed_in)
    page = web.send(port, web.Request("GET", path, headers))
    form = {**signin.HiddenFields(page.text).fields, "decision": "allow", "allow_per_24h": OUT_OF_REACH}
    web.send(port, web.post_form(path, form, headers))
