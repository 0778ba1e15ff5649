"""A synthetic index of 100,000 chunks, loaded in bulk and then searched through the product's own code."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path

import numpy as np
from sqlalchemy import insert

from inquest.knowledge import vectors
from inquest.knowledge.embedders import Embedder, load_embedder
from inquest.knowledge.search import search
from inquest.knowledge.shelves import Shelf
from inquest.settings.config import Config
from inquest.settings.environment import Environment
from inquest.store.database import Database
from inquest.store.schema import open_database
from inquest.store.tables.knowledge import ChunkRow, DocumentRow
from tests.support.postgres import PostgresServer

CHUNKS = 100_000

_WORDS_PER_CHUNK = 60
_QUERIES = 60
_CENTRES = 2000
_VOCABULARY = np.array(["".join(letters) for letters in product("bcdfgklmnprt", "aou", repeat=3)])


@contextmanager
def stores(folder: Path) -> Iterator[dict[str, Callable[[], Config]]]:
    """For each kind of store, a way to configure a new, empty one."""

    def config(url: str) -> Config:
        return Config(environment=Environment.model_validate({"home": folder, "database_url": url}))

    with PostgresServer() as postgres:
        yield {
            "SQLite": lambda: config(f"sqlite:///{folder}/{uuid.uuid4().hex}.db"),
            "PostgreSQL": lambda: config(postgres.create_database()),
        }


def query_milliseconds(config: Config) -> list[float]:
    random, embedder = np.random.default_rng(1), load_embedder(config)
    shelf = Shelf("doc", "default", "synthetic", list)
    times = []
    with closing(open_database(config.environment)) as database:
        _add_chunks(database, shelf, random)
        _add_vectors(database, embedder, shelf, random)
        search(database, [shelf], "warm", embedder)
        for words in _words(random, _QUERIES, 8):
            started = time.perf_counter()
            result = search(database, [shelf], " ".join(words[: random.integers(3, 9)]), embedder)
            times.append(1000 * (time.perf_counter() - started))
            if result.method != "hybrid" or not result.passages:
                raise RuntimeError(f"The search was not hybrid, or found nothing: {result}")
    return times


def _words(random: np.random.Generator, rows: int, length: int) -> list[list[str]]:
    weights = 1 / np.arange(1, len(_VOCABULARY) + 1)
    return list(random.choice(_VOCABULARY, (rows, length), p=weights / weights.sum()).tolist())


def _add_chunks(database: Database, shelf: Shelf, random: np.random.Generator) -> None:
    same = {"document_id": 1, "collection": shelf.collection, "title": "", "first_line": 1, "last_line": 1}
    texts = map(" ".join, _words(random, CHUNKS, _WORDS_PER_CHUNK))
    with database.write() as session:
        session.add(DocumentRow(id=1, collection=shelf.collection, path="synthetic", stamp="", digest=""))
        session.flush()
        session.execute(insert(ChunkRow), [{**same, "text": words, "terms": words} for words in texts])


def _add_vectors(database: Database, embedder: Embedder, shelf: Shelf, random: np.random.Generator) -> None:
    centres = random.standard_normal((_CENTRES, embedder.dimensions), np.float32)
    matrix = centres[random.integers(_CENTRES, size=CHUNKS)]
    matrix += 0.5 * random.standard_normal(matrix.shape, np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    vectors.prepare(database, embedder)
    if not database.is_postgres:
        vectors.store_vectors(database, embedder, range(1, CHUNKS + 1), matrix)
        return
    import psycopg
    from pgvector import HalfVector
    from pgvector.psycopg import register_vector

    # The same index, built once at the end, which is many times faster than row by row.
    with psycopg.connect(database.conninfo, autocommit=True) as connection:
        register_vector(connection)
        connection.execute("DROP INDEX ix_vectors_nearest; SET maintenance_work_mem = '400MB'")
        with connection.cursor().copy("COPY vectors FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int4", "text", "halfvec"])
            for chunk_id, vector in enumerate(matrix, 1):
                copy.write_row((chunk_id, shelf.collection, HalfVector(vector)))
        connection.execute("SET max_parallel_maintenance_workers = 0")
        connection.execute(vectors.HNSW_INDEX)
        connection.execute("VACUUM ANALYZE")
