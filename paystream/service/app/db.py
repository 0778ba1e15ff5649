"""A fixed-size pool of SQLite connections, and the migrations."""

import logging
import queue
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.config import Settings

log = logging.getLogger(__name__)
MIGRATIONS = Path(__file__).parent.parent / "migrations"


class PoolTimeout(Exception):
    pass


class Connection:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.raw = sqlite3.connect(settings.database_path, isolation_level=None, check_same_thread=False)
        self.raw.row_factory = sqlite3.Row
        self.raw.execute("PRAGMA journal_mode = WAL")
        self.raw.execute("PRAGMA synchronous = NORMAL")
        self.raw.execute("PRAGMA foreign_keys = ON")

    def run(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        started = time.perf_counter()
        rows = self.raw.execute(sql, parameters).fetchall()
        elapsed_ms = (time.perf_counter() - started) * 1000
        if elapsed_ms > self.settings.slow_query_ms:
            log.warning("slow query: %s", sql, extra={"duration_ms": round(elapsed_ms, 1), "rows": len(rows)})
        return rows

    def one(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(self.run(sql, *parameters)), None)


class Pool:
    def __init__(self, settings: Settings) -> None:
        self.size = settings.pool_size
        self.timeout = settings.pool_timeout
        self._idle: queue.LifoQueue[Connection] = queue.LifoQueue()
        for _ in range(self.size):
            self._idle.put(Connection(settings))

    def acquire(self) -> Connection:
        try:
            return self._idle.get(timeout=self.timeout)
        except queue.Empty:
            raise PoolTimeout(f"no free connection after {self.timeout:g}s (pool size {self.size})") from None

    def release(self, connection: Connection) -> None:
        self._idle.put(connection)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        connection = self.acquire()
        try:
            yield connection
        finally:
            self.release(connection)


def migrate(pool: Pool) -> None:
    with pool.connection() as db:
        db.run("CREATE TABLE IF NOT EXISTS schema_migrations (name TEXT PRIMARY KEY)")
        applied = {row["name"] for row in db.run("SELECT name FROM schema_migrations")}
        for file in sorted(MIGRATIONS.glob("*.sql")):
            if file.name not in applied:
                db.raw.executescript(file.read_text())
                db.run("INSERT INTO schema_migrations VALUES (?)", file.name)
