"""Signing in and out."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from inquest.api.access import SESSION_COOKIE, Anyone, Bearer, Ctx, Server, identify
from inquest.api.oidc import user_from_claims
from inquest.domain.access import ForbiddenError, NotSignedInError, User
from inquest.domain.base import Model
from inquest.domain.errors import NotFoundError
from inquest.domain.masking import mask
from inquest.service import tokens
from inquest.service.context import Context
from inquest.settings.server import OidcSettings

logger = logging.getLogger(__name__)
router = APIRouter(tags=["session"])

# It travels in a cookie.
_MAX_REFUSAL_CHARACTERS = 300


class Session(Model):
    user: User | None
    """None when one must sign in first."""
    needs_sign_in: bool
    oidc: bool
    """Whether /api/session/oidc leads to a provider."""
    refusal: str | None
    """Why the sign-in through the provider has just failed. It is told once."""


class TokenSignIn(Model):
    token: str = Field(max_length=200)


@router.get("/session")
def get_session(_: Anyone, request: Request, server: Server, bearer: Bearer) -> Session:
    try:
        user = identify(request, server, bearer)
    except NotSignedInError:
        user = None
    has_provider = server.context.config.server.oidc is not None
    refusal = request.session.pop("refusal", None) if has_provider else None
    return Session(user=user, needs_sign_in=server.needs_sign_in, oidc=has_provider, refusal=refusal)


@router.post("/session")
def sign_in(_: Anyone, context: Ctx, body: TokenSignIn, response: Response) -> User:
    """Keep an API token in a cookie that scripts cannot read. Revoking the token ends the session."""
    user = tokens.authenticate(context, body.token.strip())
    _set_cookie(context, response, body.token.strip())
    return user


@router.delete("/session", status_code=204)
def sign_out(_: Anyone, context: Ctx, request: Request, response: Response) -> None:
    if secret := request.cookies.get(SESSION_COOKIE):
        tokens.end_session(context, secret)
    response.delete_cookie(SESSION_COOKIE)


@router.get("/session/oidc", status_code=302, response_class=RedirectResponse)
async def begin_oidc_sign_in(
    _: Anyone,
    context: Ctx,
    request: Request,
    page: Annotated[str, Query(alias="next", pattern=r"^/([\w-][\w/.?=&%-]*)?$", max_length=300)] = "/",
) -> Response:
    _oidc_settings(context)
    request.session["page"] = page
    callback = f"{context.config.server.public_url or str(request.base_url).rstrip('/')}/api/session/oidc/callback"
    try:
        with _provider_failures():
            redirect: Response = await request.app.state.oidc.authorize_redirect(request, callback)
    except NotSignedInError as error:
        return _back_to_sign_in(request, error)
    return redirect


@router.get("/session/oidc/callback", status_code=302, response_class=RedirectResponse)
async def finish_oidc_sign_in(_: Anyone, context: Ctx, request: Request) -> Response:
    settings = _oidc_settings(context)
    try:
        with _provider_failures():
            claims = (await request.app.state.oidc.authorize_access_token(request))["userinfo"]
        user = user_from_claims(settings, claims)
    except (NotSignedInError, ForbiddenError) as error:
        return _back_to_sign_in(request, error)
    lifetime = timedelta(hours=settings.session_hours)
    secret = await asyncio.to_thread(tokens.issue, context, user, user.name, lifetime, is_session=True)
    response = RedirectResponse(request.session.pop("page", "/"), 302)
    _set_cookie(context, response, secret)
    return response


def _back_to_sign_in(request: Request, error: Exception) -> Response:
    """The browser has left the web app, and would show an error's JSON as it is."""
    request.session["refusal"] = mask(str(error))[:_MAX_REFUSAL_CHARACTERS]
    logger.warning("Sign-in refused: %s", request.session["refusal"])
    return RedirectResponse(request.session.pop("page", "/"), 302)


def _oidc_settings(context: Context) -> OidcSettings:
    if context.config.server.oidc is None:
        raise NotFoundError("This server has no sign-in provider; use a token, or set [server.oidc] in inquest.toml.")
    return context.config.server.oidc


@contextmanager
def _provider_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Authlib, its JWT library and its HTTP client share no base class, and each failure must end the sign-in.
        raise NotSignedInError(f"Signing in failed ({error}); try again, or check [server.oidc].") from error


def _set_cookie(context: Context, response: Response, secret: str) -> None:
    is_https = (context.url or "").startswith("https:")
    response.set_cookie(SESSION_COOKIE, secret, httponly=True, samesite="lax", secure=is_https)
