"""Hybrid search: one ranking by words and one by meaning, fused by reciprocal rank."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select

from inquest.analysis.words import identifiers
from inquest.domain.errors import SourceError
from inquest.domain.incident import Gap
from inquest.domain.knowledge import Passage, SearchResult
from inquest.knowledge.embedders import Embedder
from inquest.knowledge.full_text import best_by_words
from inquest.knowledge.shelves import Shelf
from inquest.store.database import Database
from inquest.store.tables.knowledge import ChunkRow, DocumentRow, EmbeddingModelRow

WORDS_ONLY = "Searched by words only"

_DEPTH = 30
_DAMPING = 2
_WEIGHT_OF_MEANING = 2
"""With the usual damping of 60, two middling ranks beat a first place, and fusion did worse than the vectors alone.
With these, the best match by words still ties with the fourth by meaning, so that an exact error text is not lost."""


def search(
    database: Database, shelves: Sequence[Shelf], query: str, embedder: Embedder | None = None, limit: int = 10
) -> SearchResult:
    collections = [shelf.collection for shelf in shelves]
    by_words = best_by_words(database, collections, query, _DEPTH)
    by_meaning, gaps = [], []
    if embedder:
        from inquest.knowledge.vectors import best_by_meaning

        try:
            by_meaning = best_by_meaning(database, embedder, collections, query, _DEPTH)
        except SourceError as error:
            gaps.append(Gap(what=WORDS_ONLY, why=str(error)))
    found = passages(database, shelves, fuse(by_words, by_meaning))
    # To an embedding model DB_POOL_SIZE and DB_POOL_TIMEOUT are much the same, so the very name goes first.
    names = [name.lower() for name in identifiers(query)]
    found.sort(key=lambda passage: -sum(name in passage.text.lower() for name in names))
    return SearchResult(passages=found[:limit], method="hybrid" if by_meaning else "full-text", gaps=gaps)


def fuse(by_words: Sequence[int], by_meaning: Sequence[int]) -> list[int]:
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking, weight in ((by_words, 1), (by_meaning, _WEIGHT_OF_MEANING)):
        for rank, chunk_id in enumerate(ranking, 1):
            scores[chunk_id] += weight / (_DAMPING + rank)
    return sorted(scores, key=lambda chunk_id: -scores[chunk_id])


def passages(database: Database, shelves: Sequence[Shelf], chunk_ids: Sequence[int]) -> list[Passage]:
    kinds = {shelf.collection: shelf.kind for shelf in shelves}
    query = select(ChunkRow, DocumentRow.path, DocumentRow.commit).join(DocumentRow).where(ChunkRow.id.in_(chunk_ids))
    with database.read() as session:
        found = {
            chunk.id: Passage.model_validate(
                {**vars(chunk), "kind": kinds[chunk.collection], "path": path, "commit": commit}
            )
            for chunk, path, commit in session.execute(query)
        }
    return [found[chunk_id] for chunk_id in chunk_ids if chunk_id in found]


def passages_beside(database: Database, shelves: Sequence[Shelf], passage: Passage) -> list[Passage]:
    """Every passage of the same document, in order."""
    query = select(ChunkRow.id).join(DocumentRow).where(DocumentRow.path == passage.path).order_by(ChunkRow.first_line)
    with database.read() as session:
        ids = session.scalars(query.where(DocumentRow.collection.in_([shelf.collection for shelf in shelves]))).all()
    return passages(database, shelves, ids)


def embedding_model(database: Database) -> str | None:
    """The model that made the stored vectors, if there are any."""
    with database.read() as session:
        return session.scalar(select(EmbeddingModelRow.name))
