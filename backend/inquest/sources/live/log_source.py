"""What every log service shares: an adapter reads one page, and this module reads a period."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from inquest.domain.logs import LogRecord
from inquest.settings.live import Endpoint
from inquest.sources.http import HttpSource, Page, collect, collect_each, well_formed
from inquest.sources.live.entries import Entry, records_of
from inquest.sources.live.readings import Period, connect

SLICES = 6
"""A busy service exceeds any limit. Reading by slices keeps the baseline, the onset and the end in what is read."""

Settings = TypeVar("Settings", bound=Endpoint)


@dataclass
class LogSource(ABC, Generic[Settings]):
    name: str
    settings: Settings
    query: str

    @abstractmethod
    def page(self, http: HttpSource, query: str, period: Period, cursor: Any, wanted: int) -> Page[Entry]:
        """Entries of the period, oldest first."""

    @abstractmethod
    def only_errors(self) -> str:
        """The query, narrowed to errors."""

    def describe(self, period: Period) -> str:
        return f"{self.name} at {self.settings.url}: {self.query or 'all logs'} {period}"

    def search(self, period: Period, limit: int) -> Page[LogRecord]:
        """The first records of the period."""
        with connect(self.name, self.settings) as http:
            found = self._collect(http, self.query, period, limit)
        return Page(records_of(self.name, found.items), found.more, found.notices)

    def read(self, period: Period, limit: int) -> Page[LogRecord]:
        """The whole period; or, past the limit, the start and the errors of each slice of it."""
        share = max(1, limit // SLICES // 2)
        with connect(self.name, self.settings) as http:
            found = collect_each(partial(self._slice, http, share), period.split(SLICES))
        return Page(records_of(self.name, found.items), None, found.notices)

    def _slice(self, http: HttpSource, share: int, period: Period) -> Page[Entry]:
        found = self._collect(http, self.query, period, share)
        if found.more is not None and found.items:
            found.notices.append(
                f"Only the first {share:,} records of each of {SLICES} stretches of time, and up to as many later "
                "errors, were read, so counts and rates are too low; narrow the query, or raise max_records."
            )
            found.absorb(partial(self._later_errors, http, share, period, found.items))
        return found

    def _later_errors(self, http: HttpSource, share: int, period: Period, read: list[Entry]) -> Page[Entry]:
        seen = {(entry.time, entry.text) for entry in read}
        errors = self._collect(http, self.only_errors(), Period(max(seen)[0], period.end), share)
        return Page([entry for entry in errors.items if (entry.time, entry.text) not in seen])

    def _collect(self, http: HttpSource, query: str, period: Period, limit: int) -> Page[Entry]:
        def read_page(cursor: Any, wanted: int) -> Page[Entry]:
            with well_formed(self.name):
                return self.page(http, query, period, cursor, wanted)

        return collect(read_page, limit)
