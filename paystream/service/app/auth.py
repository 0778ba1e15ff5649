"""Merchants call the API with a bearer key, of which we keep only a hash."""

import hashlib
from typing import Annotated

from fastapi import Depends, Header, HTTPException, Request


def hash_key(api_key: str) -> str:
    return hashlib.sha256(api_key.encode()).hexdigest()


def current_merchant(request: Request, authorization: Annotated[str, Header()] = "") -> str:
    key_hash = hash_key(authorization.removeprefix("Bearer "))
    with request.app.state.pool.connection() as db:
        merchant = db.one("SELECT id FROM merchants WHERE key_hash = ?", key_hash)
    if merchant is None:
        raise HTTPException(401, "Unknown API key", headers={"WWW-Authenticate": "Bearer"})
    return merchant["id"]


Merchant = Annotated[str, Depends(current_merchant)]
