"""Sign-in for the merchant dashboard."""

import hashlib
import hmac
import logging
import secrets

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from app import clock
from app.auth import hash_key

log = logging.getLogger(__name__)
router = APIRouter()


class Credentials(BaseModel):
    username: str
    password: str


def hash_password(password: str, salt: str, rounds: int) -> str:
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), rounds).hex()


@router.post("/v1/sessions", status_code=201)
def sign_in(credentials: Credentials, request: Request):
    details = {"username": credentials.username, "client_ip": request.client.host}
    with request.app.state.pool.connection() as db:
        user = db.one("SELECT * FROM users WHERE username = ?", credentials.username)
        offered = hash_password(credentials.password, user["salt"], user["rounds"]) if user else ""
        if user is None or not hmac.compare_digest(offered, user["password_hash"]):
            log.warning("login failed", extra=details)
            raise HTTPException(401, "Wrong username or password")
        token = secrets.token_urlsafe()
        db.run("INSERT INTO sessions VALUES (?, ?, ?)", hash_key(token), user["username"], clock.to_text(clock.now()))
    log.info("login succeeded", extra=details)
    return {"token": token}
