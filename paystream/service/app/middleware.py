"""Gives each request an id and one line in the access log."""

import logging
import time

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from app import logs
from app.gateway import GatewayUnavailable
from app.ids import new_id

log = logging.getLogger("app.http")


async def log_request(request: Request, call_next) -> Response:
    logs.request_id.set(new_id("req"))
    started = time.perf_counter()
    try:
        response = await call_next(request)
    except GatewayUnavailable as error:
        log.error("gateway unavailable: %s", error)
        response = JSONResponse({"detail": "The card gateway is unavailable"}, 502)
    except Exception:
        log.exception("unhandled error")
        response = JSONResponse({"detail": "Internal server error"}, 500)
    details = {
        "method": request.method,
        "path": request.url.path + (f"?{request.url.query}" if request.url.query else ""),
        "status": response.status_code,
        "duration_ms": round((time.perf_counter() - started) * 1000, 1),
        "client_ip": request.client.host,
    }
    log.info("request finished", extra=details)
    response.headers["X-Request-Id"] = logs.request_id.get()
    response.headers["Cache-Control"] = "no-store"
    return response
