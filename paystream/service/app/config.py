"""Settings come from the environment; docs/configuration.md lists them."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    release: str
    database_path: str
    pool_size: int
    pool_timeout: float
    slow_query_ms: float
    gateway_url: str
    gateway_timeout: float
    gateway_attempts: int
    currencies: tuple[str, ...]


def load_settings() -> Settings:
    env = os.environ
    return Settings(
        release=env.get("RELEASE", "dev"),
        database_path=env.get("DATABASE_PATH", "paystream.db"),
        pool_size=int(env.get("DB_POOL_SIZE", "5")),
        pool_timeout=float(env.get("DB_POOL_TIMEOUT", "1")),
        slow_query_ms=float(env.get("DB_SLOW_QUERY_MS", "100")),
        gateway_url=env.get("GATEWAY_URL", "https://sandbox.cardgate.example"),
        gateway_timeout=float(env.get("GATEWAY_TIMEOUT", "5")),
        gateway_attempts=int(env.get("GATEWAY_ATTEMPTS", "4")),
        currencies=tuple(env.get("CURRENCIES", "EUR").split(",")),
    )
