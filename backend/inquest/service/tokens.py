"""API tokens and browser sessions. Only their hashes are stored."""

import hashlib
import secrets
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, or_, select

from inquest.domain.access import NotSignedInError, Role, User
from inquest.domain.base import Model
from inquest.domain.errors import NotFoundError
from inquest.service import audit
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.tables.team import TokenRow


class Token(Model):
    id: str
    user: str
    roles: dict[str, Role]
    is_session: bool
    created_at: datetime
    expires_at: datetime | None


def issue(context: Context, holder: User, by: str, lifetime: timedelta | None = None, is_session: bool = False) -> str:
    """The secret, which cannot be shown again."""
    token_id = secrets.token_hex(4)
    secret = f"inq_{token_id}_{secrets.token_urlsafe(32)}"
    with context.database.write() as session:
        session.add(
            TokenRow(
                id=token_id,
                digest=_digest(secret),
                user=holder.name,
                roles=holder.roles,
                is_session=is_session,
                expires_at=now() + lifetime if lifetime else None,
            )
        )
        detail = f"{holder.name}: {describe_roles(holder.roles)}"
        audit.record(session, by, "sign in" if is_session else "create token", token_id, detail=detail)
    return secret


def authenticate(context: Context, secret: str) -> User:
    with context.database.read() as session:
        row = session.scalar(select(TokenRow).where(TokenRow.digest == _digest(secret), _is_valid()))
    if row is None:
        raise NotSignedInError("The token is unknown, expired or revoked; sign in again, or ask for a new one.")
    return User(name=row.user, roles=row.roles, signed_in=True)


def valid_tokens(context: Context) -> list[Token]:
    with context.database.read() as session:
        rows = session.scalars(select(TokenRow).where(_is_valid()).order_by(TokenRow.created_at))
        return [Token.model_validate(row, from_attributes=True) for row in rows]


def revoke(context: Context, id_or_user: str, by: str) -> int:
    """Revoke one token, or every token and session of one user. Returns how many."""
    named = or_(TokenRow.id == id_or_user, TokenRow.user == id_or_user)
    with context.database.write() as session:
        rows = session.scalars(select(TokenRow).where(named, _is_valid())).all()
        for row in rows:
            row.revoked_at = now()
            audit.record(session, by, "revoke token", row.id, detail=row.user)
    if not rows:
        raise NotFoundError(f"No valid token has the id or user {id_or_user!r}; see `inquest token list`.")
    return len(rows)


def end_session(context: Context, secret: str) -> None:
    """An API token that was used to sign in stays valid."""
    with context.database.write() as session:
        if row := session.scalar(select(TokenRow).filter_by(digest=_digest(secret), is_session=True)):
            row.revoked_at = now()


def describe_roles(roles: dict[str, Role]) -> str:
    return ", ".join(f"{project}={role}" for project, role in roles.items())


def _is_valid() -> ColumnElement[bool]:
    return and_(TokenRow.revoked_at.is_(None), or_(TokenRow.expires_at.is_(None), TokenRow.expires_at > now()))


def _digest(secret: str) -> str:
    # A fast hash is enough: 256 random bits cannot be guessed, however cheap a guess is.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
