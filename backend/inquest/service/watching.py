"""Follows event logs as they grow, whichever process writes them."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from sqlalchemy import select

from inquest.domain.investigation import ACTIVE
from inquest.service.context import Context
from inquest.store.database import StoreError
from inquest.store.events import events_after, investigation_row
from inquest.store.tables.investigations import InvestigationRow

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.04
_RETRY_SECONDS = 1.0


@dataclass
class _Feed:
    events: list[str] = field(default_factory=list)
    """As JSON. Ids count from 1 without holes, so an event's place is its id less one."""
    watchers: set[asyncio.Event] = field(default_factory=set)
    is_active: bool = True


class Broadcaster:
    """One poll of the store serves all of a process's watchers, so their number adds no load on the database."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._feeds: dict[str, _Feed] = {}
        self._poller: asyncio.Task[None] | None = None

    @property
    def watchers(self) -> int:
        return sum(len(feed.watchers) for feed in list(self._feeds.values()))

    async def progress(self, investigation_id: str) -> tuple[int, bool]:
        """The last event's id, and whether more are to come."""

        def read() -> tuple[int, bool]:
            with self._context.database.read() as session:
                row = investigation_row(session, investigation_id)
                return row.last_event, row.status in ACTIVE

        return await asyncio.to_thread(read)

    async def follow(self, investigation_id: str, after: int) -> AsyncGenerator[list[tuple[int, str]], None]:
        """Batches of ids with their events, until the investigation is neither queued nor running."""
        known, _ = await self.progress(investigation_id)
        feed, changed = self._feeds.setdefault(investigation_id, _Feed()), asyncio.Event()
        feed.watchers.add(changed)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            while True:
                changed.clear()
                if batch := list(enumerate(feed.events[after:], start=after + 1)):
                    after += len(batch)
                    yield batch
                elif not feed.is_active and len(feed.events) >= known:
                    return
                else:
                    await changed.wait()
        finally:
            feed.watchers.remove(changed)
            if not feed.watchers:
                del self._feeds[investigation_id]

    async def wait_for_rest(self, investigation_id: str, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                while (await self.progress(investigation_id))[1]:
                    await asyncio.sleep(POLL_SECONDS)
        except TimeoutError:
            return

    async def _poll(self) -> None:
        while feeds := dict(self._feeds):
            try:
                news = await asyncio.to_thread(self._read, {id_: len(feed.events) for id_, feed in feeds.items()})
            except Exception as error:
                logger.warning("Watchers must wait: %s", error, exc_info=not isinstance(error, StoreError))
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            for investigation_id, (events, is_active) in news.items():
                feed = feeds[investigation_id]
                feed.events += events
                feed.is_active = is_active
                for changed in feed.watchers:
                    changed.set()
            await asyncio.sleep(POLL_SECONDS)

    def _read(self, seen: dict[str, int]) -> dict[str, tuple[list[str], bool]]:
        heads = select(InvestigationRow.id, InvestigationRow.last_event, InvestigationRow.status)
        news = {}
        with self._context.database.read() as session:
            for id_, last, status in session.execute(heads.where(InvestigationRow.id.in_(seen))).all():
                if last > seen[id_]:
                    # Only up to `last`, which is where `status` was true.
                    events = [stored for stored in events_after(session, id_, seen[id_]) if stored.id <= last]
                    news[id_] = ([stored.model_dump_json() for stored in events], status in ACTIVE)
        return news
