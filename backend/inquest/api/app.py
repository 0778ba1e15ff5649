"""Builds the HTTP application from the modules of `routes`."""

import warnings
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.responses import FileResponse
from fastapi.routing import iter_route_contexts
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.middleware.gzip import GZipMiddleware

from inquest.api.access import Needs, ServerState, open_to_anyone
from inquest.api.body_limit import LimitBody
from inquest.api.guard import BrowserGuard
from inquest.api.metrics import MeasureRequests, build_registry
from inquest.api.oidc import enable_oidc
from inquest.api.problems import Problem, explain_failures, problem
from inquest.domain.access import Role
from inquest.domain.discovery import modules_of
from inquest.service.context import Context
from inquest.service.limits import RateLimiter
from inquest.service.watching import Broadcaster

WEB_APP = Path(__file__).with_name("static")


def create_app(context: Context, *, needs_sign_in: bool, only_route: str | None = None) -> FastAPI:
    """With `only_route`, the name of a module of `routes`, nothing else is served."""
    settings = context.config.server
    app = create_api(only_route)
    app.state.server = ServerState(
        context, needs_sign_in, RateLimiter(settings.limits.requests_per_minute), Broadcaster(context)
    )
    app.state.metrics = build_registry(context, app.state.server.broadcaster)
    if settings.oidc:
        enable_oidc(app, settings.oidc, context.url or "")
    app.add_middleware(LimitBody)
    app.add_middleware(GZipMiddleware, compresslevel=5)
    app.add_middleware(BrowserGuard, loopback_only=not needs_sign_in, public_url=settings.public_url)
    app.add_middleware(MeasureRequests, registry=app.state.metrics)
    if only_route is None:
        _serve_web_app(app)
    return app


def create_api(only_route: str | None = None) -> FastAPI:
    """The routes alone, which is all that the OpenAPI document needs."""
    # FastAPI hides this warning about its own fields, but not for models that are built on first use, as ours are.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="Inquest",
        version=version("inquest-rca"),
        openapi_url="/api/openapi.json",
        # Both pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    explain_failures(app)
    failures: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem}, "5XX": {"model": Problem}}
    for module in modules_of("inquest.api.routes"):
        if only_route in (None, module.__name__.rpartition(".")[2]):
            app.include_router(module.router, prefix="/api", responses=failures)
    list(declared_roles(app))
    return app


def declared_roles(app: FastAPI) -> Iterator[tuple[str, str, Role | None]]:
    """Each route's method, path and role. A route that declares none keeps the server from starting."""
    for route in iter_route_contexts(app.routes):
        if route.path == app.openapi_url or not (route.path or "").startswith("/api"):
            continue
        calls = list(_calls(route.dependant)) if hasattr(route, "dependant") else []
        roles = [call.role for call in calls if isinstance(call, Needs)]
        if not roles and open_to_anyone not in calls:
            raise TypeError(f"The route {route.path} must take Viewer, Responder, Approver or Anyone.")
        for method in sorted(route.methods or ()):
            yield method, route.path or "", roles[0] if roles else None


def _calls(dependant: Dependant) -> Iterator[object]:
    for dependency in dependant.dependencies:
        yield dependency.call
        yield from _calls(dependency)


def _serve_web_app(app: FastAPI) -> None:
    index = WEB_APP / "index.html"
    if index.exists():
        app.frontend("/", directory=WEB_APP, fallback=None)

    @app.exception_handler(404)
    async def serve_page(request: Request, _: Exception) -> Response:
        """The web app routes its pages itself, so any path that is neither the API's nor a file's is one of them."""
        path = request.scope["path"]
        if request.method not in ("GET", "HEAD") or path.split("/")[1:2] == ["api"] or Path(path).suffix:
            return problem(404, "There is nothing at this address; see /api/openapi.json.")
        if not index.exists():
            return problem(503, "The web app is not built; run `make setup`, which needs Node. The API is at /api.")
        return FileResponse(index)
