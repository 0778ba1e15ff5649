"""Indexes behind a server's searches, so that none of them waits."""

import logging
import threading
import time
from datetime import timedelta

from inquest.domain.incident import Gap
from inquest.domain.knowledge import SearchResult
from inquest.knowledge.indexing import forget_others
from inquest.knowledge.search import WORDS_ONLY
from inquest.service.context import Context
from inquest.service.knowledge import index, shelves_of
from inquest.store.base import now

_REST_SECONDS = 60
_CLOSING_SECONDS = 5

logger = logging.getLogger(__name__)


class Indexer:
    """Starts at the first search, so a server that nobody searches pays nothing."""

    def __init__(self) -> None:
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._rests_until = 0.0
        self._problems: list[Gap] = []

    def explain(self, context: Context, result: SearchResult) -> None:
        """Add to a result why it is not hybrid."""
        result.gaps += [gap for gap in self._problems if gap not in result.gaps]
        if result.method != "hybrid" and all(gap.what != WORDS_ONLY for gap in result.gaps):
            is_off = context.config.knowledge.embeddings == "off"
            why = "Embeddings are off in inquest.toml." if is_off else "Vectors are being made; search again shortly."
            result.gaps.append(Gap(what=WORDS_ONLY, why=why))

    def wake(self, context: Context) -> None:
        with self._lock:
            if time.monotonic() >= self._rests_until and not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._work, args=(context,), name="indexer", daemon=True)
                self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)

    def _work(self, context: Context) -> None:
        projects = list(context.config.projects.values()) or [context.config.project()]
        try:
            kept = [shelf for project in projects for shelf in shelves_of(context, project)]
            forget_others(context.database, kept, now() - timedelta(days=context.config.server.retention.cache_days))
            gaps = index(context, projects, self._stop.is_set).gaps
            # The others may name another project's files, and each search finds its own.
            self._problems = [gap for gap in gaps if gap.what == WORDS_ONLY]
        except Exception:
            logger.exception("Indexing failed")
        self._rests_until = time.monotonic() + _REST_SECONDS
