"""The connection to the store, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from inquest.domain.errors import BadInputError, InquestError
from inquest.domain.masking import register_secret
from inquest.settings.environment import Environment

_POSTGRES_DISK_FULL = "53100"
_POSTGRES_REMEDIES = {
    "42501": "make the role in INQUEST_DATABASE_URL the database's owner",
    "25006": "point INQUEST_DATABASE_URL at the primary, not at a replica",
}


class StoreError(InquestError):
    """The store cannot do what was asked. HTTP 503."""


class StoreUnreachableError(StoreError):
    """A failure that passes, such as a restart of the database."""


class Database:
    def __init__(self, environment: Environment) -> None:
        self.url = _url(environment)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self.engine = _postgres_engine(self.url) if self.is_postgres else _sqlite_engine(self.url)
        self._writing_engine = self.engine.execution_options(writes=True)
        # SQLite has one writer, and makes the others poll. Threads queue more fairly on a lock.
        self._writer: AbstractContextManager[object] = nullcontext() if self.is_postgres else threading.RLock()

    @property
    def location(self) -> str:
        return (
            self.url.set(drivername="postgresql", query={}).render_as_string() if self.is_postgres else str(self.file)
        )

    @property
    def file(self) -> Path:
        return Path(self.url.database or "")

    @property
    def conninfo(self) -> str:
        """The URL as libraries that use psycopg directly expect it."""
        return self.url.set(drivername="postgresql").render_as_string(hide_password=False)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self.explained_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed at the end of the block. Do not nest two."""
        session = Session(self._writing_engine, expire_on_commit=False)
        with self.explained_errors(), self._writer, session, session.begin():
            yield session

    def lock(self, session: Session, name: str) -> None:
        """Make writing transactions that ask for the same name take turns. On SQLite they always do."""
        if self.is_postgres:
            session.execute(sql.text("SELECT pg_advisory_xact_lock(hashtext(:name))"), {"name": ascii(name)})

    def ping(self) -> None:
        with self.read() as session:
            session.execute(sql.text("SELECT 1 FROM alembic_version"))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def explained_errors(self) -> Iterator[None]:
        """Turn a driver's failure into one line. Mistakes in a statement are left as they are."""
        try:
            yield
        except Exception as error:
            if explained := self._explain(error):
                raise explained from error
            raise

    def _explain(self, error: BaseException) -> StoreError | None:
        cause = error.orig if isinstance(error, sql.exc.DBAPIError) else error
        reason = str(cause).strip().partition("\n")[0]
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        state = getattr(cause, "sqlstate", None)
        if code == sqlite3.SQLITE_FULL or state == _POSTGRES_DISK_FULL:
            return StoreError(f"The disk that holds {self.location} is full; free some space. Nothing stored is lost.")
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            return StoreError(f"Cannot write {self.location} ({reason}); check that the disk is writable and not full.")
        if state in _POSTGRES_REMEDIES:
            return StoreError(f"Cannot use {self.location} ({reason}); {_POSTGRES_REMEDIES[state]}.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StoreError(f"{self.location} is damaged ({reason}); restore a backup, or move it away.")
        if code == sqlite3.SQLITE_BUSY or isinstance(error, sql.exc.TimeoutError):
            return StoreUnreachableError(f"The store {self.location} is busy; try again.")
        if self.is_postgres and isinstance(cause, self.engine.dialect.loaded_dbapi.OperationalError):
            return StoreUnreachableError(f"Cannot reach {self.location} ({reason}); check INQUEST_DATABASE_URL.")
        return None


def _url(environment: Environment) -> sql.URL:
    if environment.database_url is None:
        return sql.URL.create("sqlite", database=str(environment.home / "inquest.db"))
    refusal = BadInputError("INQUEST_DATABASE_URL is not understood; use postgresql://… or sqlite:///FILE.")
    try:
        url = sql.make_url(environment.database_url.get_secret_value())
    except (sql.exc.ArgumentError, ValueError):
        raise refusal from None
    register_secret(url.password)
    if url.get_backend_name() in ("postgres", "postgresql"):
        # Without this, a database that was created with no encoding answers in bytes.
        return url.set(drivername="postgresql+psycopg").update_query_dict({"client_encoding": "utf8"})
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise refusal
    return url.set(drivername="sqlite")


def _postgres_engine(url: sql.URL) -> sql.Engine:
    try:
        import psycopg
    except ImportError as error:
        raise BadInputError("PostgreSQL needs an extra; run: pip install 'inquest-rca[postgres]'") from error
    try:
        psycopg.conninfo.make_conninfo(**dict.fromkeys(url.query, ""))
    except psycopg.ProgrammingError as error:
        raise BadInputError(f"INQUEST_DATABASE_URL has an {str(error).strip()}; take it out.") from error
    return sql.create_engine(
        url, pool_pre_ping=True, max_overflow=10, hide_parameters=True, connect_args={"connect_timeout": 10}
    )


def _sqlite_engine(url: sql.URL) -> sql.Engine:
    folder = Path(url.database or "").parent
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"Cannot create {folder} ({error.strerror}); set INQUEST_HOME to a writable folder."
        ) from error
    engine = sql.create_engine(
        url, max_overflow=-1, hide_parameters=True, connect_args={"timeout": 30, "isolation_level": None}
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")

    @sql.event.listens_for(engine, "begin")
    def begin(connection: sql.Connection) -> None:
        # A transaction that reads first and asks for the write lock later is refused instead of made to wait.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine
