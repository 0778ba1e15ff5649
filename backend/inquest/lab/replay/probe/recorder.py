"""Records the requests that test clients make, and what the test could name at that moment."""

import contextlib
import functools
import inspect
import json
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any
from urllib.parse import parse_qsl

from .clues import Request
from .script import Exchange
from .values import body_of, flatten, parts_of

MAX_EXCHANGES = 60
_AUTOMATIC_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "user-agent",
    "content-length",
    "content-type",
    "cookie",
}

exchanges: list[Exchange] = []
step = 0
"""A study sets this before each of its statements."""


def start(test_file: str, with_names: bool) -> None:
    """Wrap the clients of the libraries that are loaded. Safe to call again once more of them are."""
    hooks: list[tuple[str, str, str, Callable[..., tuple[str, Request]]]] = [
        *(
            (library, kind, "send", _from_httpx)
            for library in ("httpx", "httpx2")
            for kind in ("Client", "AsyncClient")
        ),
        ("flask.testing", "FlaskClient", "open", _from_werkzeug),
        ("django.test.client", "Client", "generic", _from_django),
        *((name, "AppClient", "send", _from_own) for name in list(sys.modules) if f"{name}.py".endswith(test_file)),
    ]
    for module, kind, method, read in hooks:
        owner = getattr(sys.modules.get(module), kind, None)
        if owner is not None and not hasattr(getattr(owner, method), "is_recorded"):
            setattr(owner, method, _recording(getattr(owner, method), read, test_file, with_names))


def _recording(send: Any, read: Callable[..., tuple[str, Request]], test_file: str, with_names: bool) -> Any:
    def begin(client: Any) -> Exchange:
        exchange = Exchange(Request("", ""))
        frame = _test_frame(test_file)
        if frame is not None:
            exchange.step = step
            if with_names:
                exchange.client, exchange.names = _names(frame, client)
        return exchange

    def end(exchange: Exchange, client: Any, response: Any, arguments: Any, options: Any) -> Any:
        with contextlib.suppress(Exception):
            exchange.flavour, exchange.request = read(client, response, *arguments, **options)
            exchange.request.status, exchange.reply = response.status_code, body_of(response)
            if exchange.flavour and len(exchanges) < MAX_EXCHANGES:
                exchanges.append(exchange)
        return response

    @functools.wraps(send)
    def blocking(client: Any, *arguments: Any, **options: Any) -> Any:
        return end(begin(client), client, send(client, *arguments, **options), arguments, options)

    @functools.wraps(send)
    async def awaited(client: Any, *arguments: Any, **options: Any) -> Any:
        return end(begin(client), client, await send(client, *arguments, **options), arguments, options)

    wrapper: Any = awaited if inspect.iscoroutinefunction(send) else blocking
    wrapper.is_recorded = True
    return wrapper


def _test_frame(test_file: str) -> FrameType | None:
    frame = inspect.currentframe()
    while frame and not (frame.f_code.co_filename.endswith(test_file) and frame.f_code.co_name.startswith("test")):
        frame = frame.f_back
    return frame


def _names(frame: FrameType, client: Any) -> tuple[str, dict[str, Any]]:
    scope = {name: value for name, value in {**frame.f_globals, **frame.f_locals}.items() if name[0] not in "_@"}
    test = scope.pop("self", None)
    if test is not None:
        own = {**vars(type(test)), **vars(test)}
        scope.update({f"self.{name}": getattr(test, name) for name in own if name[0] != "_"})
    holders = {f"{name}{suffix}": item for name, value in scope.items() for suffix, item in parts_of(value)}
    named_client = next((name for name, value in {**scope, **holders}.items() if value is client), "")
    values = {e: v for name, value in scope.items() if value is not client for e, v in flatten(name, value, 3)}
    return named_client, values


def _from_httpx(client: Any, response: Any, request: Any, **_: Any) -> tuple[str, Request]:
    transport = type(client._transport).__name__
    if not any(kind in transport for kind in ("TestClient", "ASGI", "WSGI")):
        return "", Request("", "")
    headers = {name.decode(): value.decode() for name, value in request.headers.raw}
    own = {name: value for name, value in headers.items() if client.headers.get(name) != value}
    kind = request.headers.get("content-type", "")
    return "httpx", _request(request.method, request.url.raw_path.decode(), own, kind, request.content)


def _from_werkzeug(client: Any, response: Any, *_: Any, **options: Any) -> tuple[str, Request]:
    sent = (*response.history, response)[0].request
    defaults = {name[5:].replace("_", "-").lower() for name in client.environ_base}
    own = {name: value for name, value in sent.headers.items() if name.lower() not in defaults}
    request = _request(sent.method, sent.full_path.rstrip("?"), own, sent.content_type or "", options.get("data"))
    request.body = json.loads(json.dumps(options["json"], default=str)) if "json" in options else request.body
    return "flask", request


def _from_django(
    client: Any, response: Any, method: str, path: str, data: Any = "", *_: Any, **__: Any
) -> tuple[str, Request]:
    sent = response.wsgi_request
    defaults = {**client.defaults, **getattr(client, "_credentials", {})}
    own = {n: v for n, v in sent.headers.items() if f"HTTP_{n.upper().replace('-', '_')}" not in defaults}
    is_form = "form" in (sent.content_type or "")
    request = _request(
        method, sent.get_full_path(), own, sent.content_type or "", sent.POST.dict() if is_form else data
    )
    return "rest_framework" if hasattr(client, "force_authenticate") else "django", request


def _from_own(
    client: Any, response: Any, method: str, url: str, headers: dict[str, str], content: bytes
) -> tuple[str, Request]:
    return "httpx", _request(method, url, headers, headers.get("Content-Type", ""), content)


def _request(method: str, path: str, headers: dict[str, str], content_type: str, content: Any) -> Request:
    request = Request(method, path, headers={n: v for n, v in headers.items() if n.lower() not in _AUTOMATIC_HEADERS})
    text = content.decode(errors="replace") if isinstance(content, bytes) else content
    request.is_form = "form" in content_type
    if isinstance(text, dict):
        request.body = {key: str(value) for key, value in text.items()}
    elif text and request.is_form:
        request.body = dict(parse_qsl(text))
    elif text:
        with contextlib.suppress(ValueError):
            request.body = json.loads(text)
    return request
