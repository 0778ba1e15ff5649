"""Ranks chunks by their words, with FTS5 on SQLite and with PostgreSQL's own full-text search."""

import math
from collections.abc import Sequence
from itertools import accumulate

from sqlalchemy import text
from sqlalchemy.orm import Session

from inquest.knowledge.terms import query_terms
from inquest.store.database import Database

_CANDIDATES = 3000
"""Scoring every chunk that holds a common word would take seconds, so only the rarest words admit candidates."""


def best_by_words(database: Database, collections: Sequence[str], query: str, limit: int) -> list[int]:
    terms = query_terms(query)
    if not terms or not collections:
        return []
    with database.read() as session:
        index = (_Postgres if database.is_postgres else _Sqlite)(session, list(collections))
        counts = {term: count for term, count in index.counts(terms).items() if count}
        by_rarity = sorted(counts, key=counts.__getitem__)
        within_budget = sum(total <= _CANDIDATES for total in accumulate(counts[term] for term in by_rarity))
        return index.best(by_rarity[: within_budget or 1], counts, limit) if counts else []


class _Sqlite:
    def __init__(self, session: Session, collections: list[str]) -> None:
        self._session = session
        self._scope = self._any("collection", collections)

    def counts(self, terms: list[str]) -> dict[str, int]:
        count = text("SELECT count(*) FROM (SELECT 1 FROM chunk_words WHERE chunk_words MATCH :match LIMIT :most)")
        matches = {term: f"{self._scope} AND {self._any('terms', [term])}" for term in terms}
        return {
            term: self._session.scalar(count, {"match": match, "most": _CANDIDATES}) for term, match in matches.items()
        }

    def best(self, rare: list[str], counts: dict[str, int], limit: int) -> list[int]:
        # The second group always holds, and is there so that the common words count towards the score.
        groups = [rare] if len(rare) == len(counts) else [rare, list(counts)]
        match = " AND ".join([self._scope, *(self._any("terms", group) for group in groups)])
        ranked = text("""
            SELECT id FROM (
                SELECT rowid AS id, bm25(chunk_words, 0, 1) AS score FROM chunk_words
                WHERE chunk_words MATCH :match LIMIT :most
            ) ORDER BY score, id LIMIT :limit""")
        return list(self._session.scalars(ranked, {"match": match, "most": 5 * _CANDIDATES, "limit": limit}))

    @staticmethod
    def _any(column: str, terms: list[str]) -> str:
        # Terms are letters and digits alone, so quoting them leaves no syntax.
        return column + ':("' + '" OR "'.join(terms) + '")'


class _Postgres:
    def __init__(self, session: Session, collections: list[str]) -> None:
        self._session = session
        self._scope = {"collections": collections, "most": _CANDIDATES}

    def counts(self, terms: list[str]) -> dict[str, int]:
        count = text("""
            SELECT term, (
                SELECT count(*) FROM (
                    SELECT FROM chunks
                    WHERE words @@ plainto_tsquery('english', term) AND collection = ANY(:collections) LIMIT :most
                ) AS found
            ) FROM unnest(CAST(:terms AS text[])) AS term""")
        return {row[0]: row[1] for row in self._session.execute(count, {**self._scope, "terms": terms})}

    def best(self, rare: list[str], counts: dict[str, int], limit: int) -> list[int]:
        """ts_rank does not know how rare a word is, so each word's rank is weighted as BM25 would."""
        size = text("SELECT count(*) FROM (SELECT FROM chunks WHERE collection = ANY(:collections) LIMIT :most) AS few")
        total = self._session.scalar(size, {**self._scope, "most": 5 * _CANDIDATES})
        ranked = text("""
            WITH weighted AS MATERIALIZED (
                SELECT plainto_tsquery('english', term) AS query, weight
                FROM unnest(CAST(:terms AS text[]), CAST(:weights AS float[])) AS given (term, weight)
            ), found AS MATERIALIZED (
                SELECT id, words FROM chunks
                WHERE words @@ (SELECT to_tsquery('english', :rare)) AND collection = ANY(:collections) LIMIT :most
            )
            SELECT id FROM found, weighted WHERE words @@ query
            GROUP BY id ORDER BY sum(weight * ts_rank(words, query, 1)) DESC, id LIMIT :limit""")
        weights = [math.log((total + 1) / (count + 0.5)) for count in counts.values()]
        values = {"terms": list(counts), "weights": weights, "rare": " | ".join(rare), "limit": limit}
        return list(self._session.scalars(ranked, {**self._scope, **values}))
