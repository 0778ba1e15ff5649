"""Sign-in through an OpenID Connect provider: the authorization code flow with PKCE."""

import hashlib
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI
from starlette.middleware.sessions import SessionMiddleware

from inquest.domain.access import ForbiddenError, Role, User, rank
from inquest.settings.section import secret_from
from inquest.settings.server import OidcSettings


def enable_oidc(app: FastAPI, settings: OidcSettings, url: str) -> None:
    from authlib.integrations.starlette_client import OAuth

    secret = secret_from(settings.client_secret_env)
    app.state.oidc = OAuth().register(
        "provider",
        client_id=settings.client_id,
        client_secret=secret,
        server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": " ".join(settings.scopes), "code_challenge_method": "S256", "timeout": 15},
    )
    # This cookie holds only a sign-in under way. Its key is derived, so that any server can finish what another began.
    app.add_middleware(
        SessionMiddleware,
        secret_key=hashlib.sha256(f"inquest sign-in {secret}".encode()).hexdigest(),
        session_cookie="inquest_sign_in",
        max_age=600,
        https_only=url.startswith("https:"),
    )


def user_from_claims(settings: OidcSettings, claims: Mapping[str, Any]) -> User:
    subject = str(claims["sub"])
    # Some providers let anyone type any address, so an unverified one names nobody.
    email = str(claims["email"]).lower() if claims.get("email") and claims.get("email_verified") is True else None
    groups = claims.get(settings.groups_claim) or []
    grants = [roles for name, roles in settings.users.items() if name == subject or name.lower() == email]
    grants += [settings.groups.get(str(group), {}) for group in (groups if isinstance(groups, list) else [groups])]
    roles: dict[str, Role] = {}
    for grant in grants:
        roles |= {project: role for project, role in grant.items() if rank(role) > rank(roles.get(project))}
    if not roles:
        raise ForbiddenError(f"{email or subject} has no role here; ask for one in [server.oidc] of inquest.toml.")
    return User(name=email or subject, roles=roles, signed_in=True)
