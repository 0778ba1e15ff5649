"""Serves the application, with its share of the work and the background jobs."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import uvicorn

from inquest.api.app import create_app
from inquest.api.guard import is_loopback
from inquest.domain.errors import BadInputError
from inquest.service import tokens
from inquest.service.context import Context
from inquest.service.lifecycle import background_jobs
from inquest.service.workers import working

_REQUEST_GRACE_SECONDS = 5


def serve(
    context: Context,
    host: str,
    port: int,
    *,
    take_work: bool,
    on_listening: Callable[[str], None],
    only_route: str | None = None,
) -> None:
    needs_sign_in = _needs_sign_in(context, host)
    with _listen(host, port) as listener:
        shown_host = f"[{host}]" if ":" in host else host
        context.url = context.url or f"http://{shown_host}:{listener.getsockname()[1]}"
        app = create_app(context, needs_sign_in=needs_sign_in, only_route=only_route)
        settings = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_REQUEST_GRACE_SECONDS,
        )
        with working(context, take_work=take_work), nullcontext() if only_route else background_jobs(context):
            server = uvicorn.Server(settings)
            with _stopping_on_signals(server):
                on_listening(context.url)
                server.run([listener])


@contextmanager
def _stopping_on_signals(server: uvicorn.Server) -> Iterator[None]:
    """Uvicorn catches signals only while it runs, and then raises them again, which would cut the shutdown short."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    yield
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)


def _needs_sign_in(context: Context, host: str) -> bool:
    settings = context.config.server
    if is_loopback(host) and not settings.public_url and not settings.oidc:
        return False
    if not settings.oidc and not any(not token.is_session for token in tokens.valid_tokens(context)):
        raise BadInputError(
            f"Serving at {settings.public_url or host} needs sign-in; "
            "run `inquest token create NAME` first, or set [server.oidc] in inquest.toml."
        )
    return True


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise BadInputError(f"Cannot listen on {host}:{port} ({reason}); choose another --host or --port.") from error
    # Connections inherit this. Without it, a response written in two parts waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
