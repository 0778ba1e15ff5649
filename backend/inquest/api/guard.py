"""Keeps other web sites from using a visitor's browser against this server."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inquest.api.problems import problem

_PROTECTIVE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class BrowserGuard:
    def __init__(self, app: ASGIApp, *, loopback_only: bool, public_url: str | None) -> None:
        self._app = app
        self._loopback_only = loopback_only
        self._public_host = urlsplit(public_url or "").netloc.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_PROTECTIVE_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        refusal = self._refusal(Headers(scope=scope))
        await (problem(403, refusal) if refusal else self._app)(scope, receive, send_protected)

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            # Without sign-in, a foreign name that resolves to loopback would give its pages the whole API.
            if self._loopback_only and not is_loopback(urlsplit(f"//{host}").hostname or ""):
                return "This server answers only as localhost; set server.public_url to reach it by another name."
            if origin is not None and urlsplit(origin.lower()).netloc not in {host, self._public_host} - {""}:
                return "Requests from the pages of other sites are refused."
        except ValueError:
            return "The Host or Origin header is malformed."
        return None
