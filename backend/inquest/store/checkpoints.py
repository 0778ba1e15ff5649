"""LangGraph's checkpoints, kept beside the store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import filelock
from langgraph.checkpoint.base import BaseCheckpointSaver

from inquest.store.database import Database


@contextmanager
def open_checkpointer(database: Database) -> Iterator[BaseCheckpointSaver[Any]]:
    """A checkpointer with a connection of its own, for one run."""
    with database.explained_errors():
        if database.is_postgres:
            from langgraph.checkpoint.postgres import PostgresSaver

            with PostgresSaver.from_conn_string(database.conninfo) as shared:
                yield shared
        else:
            from langgraph.checkpoint.sqlite import SqliteSaver

            file = database.file.with_suffix(".checkpoints.db")
            with closing(sqlite3.connect(file, timeout=30, check_same_thread=False)) as connection:
                connection.execute("PRAGMA synchronous = NORMAL")
                local = SqliteSaver(connection)
                # Two connections that switch a new file to WAL at once do not wait for each other; one fails.
                with filelock.FileLock(f"{database.file}.lock"):
                    local.setup()
                yield local
