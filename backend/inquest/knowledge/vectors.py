"""Ranks chunks by meaning: exactly, in NumPy, on SQLite; through pgvector's HNSW index on PostgreSQL.

The table is made on first use, since its width is the model's, and a PostgreSQL without pgvector must still open.
"""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import delete, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from inquest.domain.errors import SourceError
from inquest.knowledge.embedders import Embedder
from inquest.store.database import Database
from inquest.store.tables.knowledge import EmbeddingModelRow

Array = np.ndarray[Any, Any]

HNSW_INDEX = "CREATE INDEX ix_vectors_nearest ON vectors USING hnsw (vector halfvec_ip_ops)"

_BATCH = 32
_COLUMNS = "chunk_id integer NOT NULL UNIQUE REFERENCES chunks ON DELETE CASCADE, collection text NOT NULL"
_matrices: WeakKeyDictionary[Database, dict[str, tuple[object, Array, Array]]] = WeakKeyDictionary()


def embed_missing(database: Database, embedder: Embedder, should_stop: Callable[[], bool] = lambda: False) -> int:
    """Give each chunk its vector, and return how many needed one. Another model's vectors are thrown away first."""
    prepare(database, embedder)
    missing = text("""
        SELECT id, title, text FROM chunks
        WHERE id > :after AND NOT EXISTS (SELECT 1 FROM vectors WHERE chunk_id = chunks.id) ORDER BY id LIMIT :limit""")
    count = after = 0
    while not should_stop():
        with database.read() as session:
            rows = session.execute(missing, {"after": after, "limit": _BATCH}).all()
        if not rows:
            break
        vectors = embedder.embed([f"{row.title}\n{row.text}" for row in rows])
        store_vectors(database, embedder, [row.id for row in rows], vectors)
        count, after = count + len(rows), rows[-1].id
    return count


def prepare(database: Database, embedder: Embedder) -> None:
    with database.write() as session:
        database.lock(session, "vectors")
        if _is_by(session, embedder):
            return
        session.execute(text("DROP TABLE IF EXISTS vectors"))
        if database.is_postgres:
            _create_with_pgvector(session, embedder.dimensions)
        else:
            session.execute(text(f"CREATE TABLE vectors ({_COLUMNS}, vector blob NOT NULL)"))
        session.execute(text("CREATE INDEX ix_vectors_collection ON vectors (collection, chunk_id)"))
        session.execute(delete(EmbeddingModelRow))
        session.add(EmbeddingModelRow(name=embedder.name))


def store_vectors(database: Database, embedder: Embedder, chunk_ids: Sequence[int], vectors: Array) -> None:
    value = "CAST(:vector AS halfvec)" if database.is_postgres else ":vector"
    encode = _literal if database.is_postgres else np.ndarray.tobytes
    add = text(f"INSERT INTO vectors SELECT id, collection, {value} FROM chunks WHERE id = :id ON CONFLICT DO NOTHING")
    rows = [{"id": chunk_id, "vector": encode(vector)} for chunk_id, vector in zip(chunk_ids, vectors, strict=True)]
    with database.write() as session:
        database.lock(session, "vectors")
        if not _is_by(session, embedder):
            raise SourceError("Another process indexes with another model; give every server the same [knowledge].")
        session.execute(add, rows)


def best_by_meaning(
    database: Database, embedder: Embedder, collections: Sequence[str], query: str, limit: int
) -> list[int]:
    """Empty while this model has embedded nothing in these collections."""
    [vector] = embedder.embed([query])
    with database.read() as session:
        if not collections or not _is_by(session, embedder):
            return []
        if database.is_postgres:
            return _nearest_in_postgres(session, collections, vector, limit)
        held = [_matrix(database, session, embedder, collection) for collection in collections]
    ids = np.concatenate([ids for ids, _ in held])
    distances = -np.concatenate([matrix @ vector for _, matrix in held])
    nearest = np.argpartition(distances, limit)[:limit] if len(ids) > limit else np.arange(len(ids))
    return [int(chunk_id) for chunk_id in ids[nearest[np.argsort(distances[nearest])]]]


def _is_by(session: Session, embedder: Embedder) -> bool:
    return session.scalar(select(EmbeddingModelRow.name)) == embedder.name


def _create_with_pgvector(session: Session, dimensions: int) -> None:
    try:
        session.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
        session.execute(text(f"CREATE TABLE vectors ({_COLUMNS}, vector halfvec({dimensions}) NOT NULL)"))
        session.execute(text("ALTER TABLE vectors ALTER vector SET STORAGE MAIN"))
        session.execute(text(HNSW_INDEX))
    except DBAPIError as error:
        reason = str(error.orig).partition("\n")[0]
        raise SourceError(
            f"PostgreSQL cannot hold vectors ({reason}); install pgvector 0.8 and run CREATE EXTENSION vector."
        ) from error


def _nearest_in_postgres(session: Session, collections: Sequence[str], vector: Array, limit: int) -> list[int]:
    # Without this, the filter is applied to the index's first 40 answers, and a small collection finds nothing.
    session.execute(text("SET LOCAL hnsw.iterative_scan = strict_order"))
    nearest = text("""
        SELECT chunk_id FROM vectors WHERE collection = ANY(:collections)
        ORDER BY vector <#> CAST(:vector AS halfvec) LIMIT :limit""")
    values = {"collections": list(collections), "vector": _literal(vector), "limit": limit}
    return list(session.scalars(nearest, values))


def _literal(vector: Array) -> str:
    return str(vector.astype(float).round(5).tolist())


def _matrix(database: Database, session: Session, embedder: Embedder, collection: str) -> tuple[Array, Array]:
    """A collection's ids and vectors, kept in memory until they change."""
    where, scope = "FROM vectors WHERE collection = :collection", {"collection": collection}
    state = (embedder.name, *session.execute(text(f"SELECT count(*), total(chunk_id) {where}"), scope).one())
    cache = _matrices.setdefault(database, {})
    if collection not in cache or cache[collection][0] != state:
        rows = session.execute(text(f"SELECT chunk_id, vector {where}"), scope).all()
        matrix = np.frombuffer(b"".join(row.vector for row in rows), np.float32).reshape(len(rows), embedder.dimensions)
        cache[collection] = state, np.array([row.chunk_id for row in rows], dtype=np.int64), matrix
    return cache[collection][1:]
