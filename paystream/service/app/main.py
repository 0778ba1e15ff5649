import logging

import httpx
from fastapi import FastAPI

from app import customers, health, payments, reconciliation, refunds, reports, sessions, webhooks
from app.config import load_settings
from app.db import Pool, migrate
from app.gateway import Gateway
from app.middleware import log_request

log = logging.getLogger(__name__)


def create_app(gateway_transport: httpx.BaseTransport | None = None) -> FastAPI:
    settings = load_settings()
    app = FastAPI(title="PayStream", redoc_url=None)
    app.state.settings = settings
    app.state.pool = Pool(settings)
    app.state.gateway = Gateway(settings, gateway_transport)
    migrate(app.state.pool)

    app.middleware("http")(log_request)
    app.include_router(health.router)
    app.include_router(payments.router)
    app.include_router(refunds.router)
    app.include_router(webhooks.router)
    app.include_router(customers.router)
    app.include_router(reports.router)
    app.include_router(sessions.router)
    app.include_router(reconciliation.router)
    log.info("paystream started", extra={"release": settings.release})
    return app
