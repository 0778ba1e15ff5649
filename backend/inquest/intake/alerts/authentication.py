"""Proves who sent a delivery: by the vendor's signature over the raw bytes, or by a shared secret."""

import base64
import hashlib
import hmac
import time
from collections.abc import Mapping

from inquest.domain.access import NotSignedInError
from inquest.domain.alerts import AlertSource
from inquest.settings.config import Config
from inquest.settings.section import secret_from

MAX_AGE_SECONDS = 300

_SIGNATURE_HEADERS: dict[AlertSource, str] = {
    "grafana": "x-grafana-alerting-signature",
    "pagerduty": "x-pagerduty-signature",
    "sentry": "sentry-hook-signature",
}


def authenticate(config: Config, source: AlertSource, headers: Mapping[str, str], body: bytes) -> str | None:
    """Raises NotSignedInError. Returns the delivery's identity if its sender never signs the same bytes twice.

    The names of `headers` are in lower case.
    """
    sender, shared = config.alerts.senders.get(source), config.environment.alert_secret
    secret = secret_from(sender.secret_env) if sender else shared and shared.get_secret_value()
    if not secret:
        raise NotSignedInError("This server takes no alerts; start it with INQUEST_ALERT_SECRET set.")
    if source in _SIGNATURE_HEADERS:
        time_header = sender.timestamp_header if sender and source == "grafana" else None
        signed = f"{headers.get(time_header.lower(), '')}:".encode() + body if time_header else body
        if _is_signed(headers.get(_SIGNATURE_HEADERS[source], ""), secret, signed):
            if time_header:
                _require_recent(headers.get(time_header.lower(), ""))
            if source == "sentry" and "sentry-hook-timestamp" in headers:
                _require_recent(headers["sentry-hook-timestamp"])
            # Without a signed time, Grafana's honest reminders are the same bytes again.
            is_unique = source != "grafana" or time_header
            return hashlib.sha256(source.encode() + signed).hexdigest() if is_unique else None
        if sender:
            raise NotSignedInError("The signature is missing or wrong; check that both sides hold the same secret.")
    if not _is_equal(_presented_secret(headers.get("authorization", "")), secret):
        raise NotSignedInError("The secret or signature is missing or wrong; send `Authorization: Bearer SECRET`.")
    return None


def _is_signed(header: str, secret: str, signed: bytes) -> bool:
    expected = hmac.new(secret.encode(errors="replace"), signed, hashlib.sha256).hexdigest()
    # PagerDuty sends one signature for each secret while they are rotated.
    return any(_is_equal(signature.strip().removeprefix("v1="), expected) for signature in header.split(","))


def _require_recent(timestamp: str) -> None:
    if not (timestamp.isdecimal() and len(timestamp) < 20 and abs(time.time() - int(timestamp)) <= MAX_AGE_SECONDS):
        raise NotSignedInError(f"The delivery's time is over {MAX_AGE_SECONDS} s off: a replay, or a wrong clock.")


def _presented_secret(authorization: str) -> str:
    """A bearer token, or the password of basic authentication."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(value).decode().partition(":")[2]
        except ValueError:
            return ""
    return value.strip() if scheme.lower() == "bearer" else ""


def _is_equal(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))
