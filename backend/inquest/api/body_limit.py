"""Bounds a request's body. A route may raise the bound with `max_body_size`."""

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inquest.api.problems import problem

_MAX_MEGABYTES = 1


class LimitBody:
    """Starlette's own refusal is plain text, unlike every other failure."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, _MAX_MEGABYTES << 20)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = False

        async def send_unless_refused(message: Message) -> None:
            nonlocal is_refused
            if message["type"] == "http.response.start" and message["status"] == 413:
                is_refused = Headers(scope=message).get("content-type") != "application/json"
            if not is_refused:
                await send(message)

        await self._app(scope, receive, send_unless_refused)
        if is_refused:
            refusal = problem(413, f"The body is over {_MAX_MEGABYTES} MB; shorten it, and send files to /api/uploads.")
            await refusal(scope, receive, send)
