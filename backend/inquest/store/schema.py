"""Opens the store, and brings its schema up to date."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock
import sqlalchemy as sql
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from inquest.settings.environment import Environment
from inquest.store.database import Database, StoreError

_IN_WHEEL = Path(__file__).with_name("migrations")
MIGRATIONS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "migrations"


def open_database(environment: Environment) -> Database:
    database = Database(environment)
    with database.explained_errors(), _alone(database):
        _migrate(database)
        if database.is_postgres:
            _install_library_tables(database)
    return database


def alembic_config(connection: sql.Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _migrate(database: Database) -> None:
    scripts = ScriptDirectory.from_config(alembic_config())
    with database.read() as session:
        current = set(MigrationContext.configure(session.connection()).get_current_heads())
        is_foreign = bool(current) and not sql.inspect(session.connection()).has_table("investigations")
    if is_foreign:
        raise StoreError(
            f"{database.location} holds another program's tables and was left untouched; "
            "set INQUEST_DATABASE_URL to an empty database."
        )
    if unknown := current - {script.revision for script in scripts.walk_revisions()}:
        raise StoreError(
            f"{database.location} was written by a newer Inquest (schema {', '.join(sorted(unknown))}) "
            "and was left untouched; upgrade Inquest."
        )
    if current == set(scripts.get_heads()):
        return
    if not database.is_postgres:
        with closing(database.engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA journal_mode = WAL")
    with database.write() as session:
        command.upgrade(alembic_config(session.connection()), "heads")


def _install_library_tables(database: Database) -> None:
    import psycopg
    from langgraph.checkpoint.postgres import PostgresSaver
    from procrastinate.schema import SchemaManager

    with PostgresSaver.from_conn_string(database.conninfo) as saver:
        saver.setup()
    with psycopg.connect(database.conninfo) as connection:
        if connection.execute("SELECT to_regclass('procrastinate_jobs')").fetchone() == (None,):
            connection.execute(SchemaManager.get_schema())


@contextmanager
def _alone(database: Database) -> Iterator[None]:
    """Processes that start together migrate one after another."""
    if not database.is_postgres:
        try:
            lock = filelock.FileLock(f"{database.file}.lock").acquire()
        except OSError as error:
            raise StoreError(
                f"Cannot write in {database.file.parent} ({error.strerror}); set INQUEST_HOME to a writable folder."
            ) from error
        with lock:
            yield
        return
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        # Polled, because a session that waits for the lock would block the holder's CREATE INDEX CONCURRENTLY.
        while not connection.scalar(sql.text("SELECT pg_try_advisory_lock(hashtext('inquest schema'))")):
            time.sleep(0.2)
        try:
            yield
        finally:
            connection.execute(sql.text("SELECT pg_advisory_unlock_all()"))
