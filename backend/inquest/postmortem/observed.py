"""What the logs show of the incident, whoever tells the story. Each fact can be cited."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from inquest.analysis.course import Course, History, Signal
from inquest.analysis.logs.groups import Group
from inquest.analysis.spells import Spell
from inquest.domain.logs import LogRecord
from inquest.domain.postmortem import Statement
from inquest.postmortem.dossier import Dossier
from inquest.postmortem.landmarks import Landmark, find_landmarks, find_precursors
from inquest.postmortem.wording import at, clock, counted, quoted, shortened
from inquest.sources.times import format_time

_SIGNALS_TOLD = 3
_ROUTES_TOLD = 3
_ERROR_FIELDS = ("err", "error", "exception", "reason")


@dataclass
class Observed:
    history: History
    course: Course
    dossier: Dossier

    @cached_property
    def landmarks(self) -> list[Landmark]:
        return find_landmarks(self.history, self.course)

    @cached_property
    def precursors(self) -> list[Landmark]:
        return find_precursors(self.history, self.course)

    @cached_property
    def first_record(self) -> LogRecord:
        """The first of the most telling kind of failure: an access line says less than the error behind it."""
        course = self.course
        errors = [signal for signal in course.signals if not self._is_access_line(signal)] or [course.main]
        firsts = [self.history.index.record(int(signal.during(course.start, course.end)[0])) for signal in errors]
        return next((record for record in firsts if record.stack), firsts[0])

    def clock(self, seconds: float) -> str:
        return clock(seconds, self.course.start)

    def error(self) -> str:
        return self.dossier.record(self.first_record, "The error.")

    def first_of(self, spell: Spell) -> str:
        claim = "The first failure." if spell == self.course.spells[0] else "The first failure of the relapse."
        return self.dossier.record(self.history.index.record(self.course.edges(spell)[0]), claim)

    def last_of(self, spell: Spell) -> str:
        claim = "The last failure." if spell == self.course.spells[-1] else "The last failure before a pause."
        return self.dossier.record(self.history.index.record(self.course.edges(spell)[1]), claim)

    def landmark(self, mark: Landmark) -> str:
        claim = f"Release {mark.release} first appears." if mark.release else f"The action at {self.clock(mark.time)}."
        return self.dossier.record(mark.record, claim if mark.acts else "First logged just before the failures.")

    def tally(self, kind: Signal | Group) -> str:
        """How often one kind of record came before, during and after the incident."""
        course = self.course
        before, until = np.searchsorted(kind.times, course.start), np.searchsorted(kind.times, course.end, "right")
        text = kind.text if isinstance(kind, Signal) else kind.template.text
        line = (
            f"{shortened(text)}\n"
            f"before: {before:,} since {format_time(at(kind.span.start))}\n"
            f"during: {until - before:,} from {format_time(at(course.start))} to {format_time(at(course.end))}\n"
            f"after:  {len(kind.times) - until:,} until {format_time(at(kind.span.end))}"
        )
        template = self.history.index.record(int(kind.rows[0])).template
        return self.dossier.count(line, "Counted before, during and after the incident.", template)

    def impact(self) -> list[Statement]:
        course = self.course
        signals = sorted(course.signals, key=lambda signal: -len(signal.during(course.start, course.end)))
        requests = self.failed_requests()
        told = [signal for signal in signals if not requests or not self._is_access_line(signal)]
        return requests + [self._signal_in_words(signal) for signal in told[:_SIGNALS_TOLD]]

    def _is_access_line(self, signal: Signal) -> bool:
        record = self.history.index.record(int(signal.rows[0]))
        return signal.kind == "logged" and "status" in record.fields and record.stack is None

    def _signal_in_words(self, signal: Signal) -> Statement:
        rows = signal.during(self.course.start, self.course.end)
        record = self.history.index.record(int(rows[0]))
        before = int(np.searchsorted(signal.times, self.course.start))
        baseline = f"against {before:,} in the logs before it" if before else "and never in the logs before it"
        what = f"{logger_of(record)} recorded {quoted(headline_of(record))}"
        text = f"{signal.text if signal.kind == 'slow' else what} {counted(len(rows), 'time')} during the incident"
        return Statement(
            text=f"{text}, {baseline}." if self.course.is_start_seen else f"{text}.", evidence=[self.tally(signal)]
        )

    def failed_requests(self) -> list[Statement]:
        columns, course = self.history.index.columns, self.course
        times = columns.times[columns.requests["row"]]
        during = columns.requests[np.any([(times >= start) & (times <= end) for start, end in course.spells], axis=0)]
        own = np.concatenate([signal.during(course.start, course.end) for signal in course.signals])
        failed = during[np.isin(during["row"], own) & (during["status"] >= 400)]
        statements: list[Statement] = []
        routes, counts = np.unique(failed["route"], return_counts=True)
        for route, count in sorted(zip(routes.tolist(), counts.tolist(), strict=True), key=lambda pair: -pair[1]):
            name, total = columns.routes[route], int(np.count_nonzero(during["route"] == route))
            if name and len(statements) < _ROUTES_TOLD:
                statuses = " or ".join(map(str, np.unique(failed["status"][failed["route"] == route]).tolist()))
                text = f"{count:,} of {counted(total, 'logged request')} to {name} ({count / total:.0%})"
                text += f" failed with status {statuses}"
                period = " and ".join(f"from {format_time(at(a))} to {format_time(at(b))}" for a, b in course.spells)
                path = name.split()[-1].split("{")[0].split("<")[0].split(":")[0]
                cited = self.dossier.count(f"{text} {period}", "Requests counted during the incident.", path)
                statements.append(Statement(text=f"{text}.", evidence=[cited]))
        return statements


def headline_of(record: LogRecord) -> str:
    stack = record.stack
    text = f"{stack.error_type}: {stack.message}" if stack and stack.message else record.message
    headline = text.strip().partition("\n")[0]
    error = "" if stack else _error_field(record).strip().partition("\n")[0]
    return headline if error in headline else f"{headline}: {error}"


def logger_of(record: LogRecord) -> str:
    return record.service or Path(record.source).name


def _error_field(record: LogRecord) -> str:
    """A structured log keeps what went wrong beside a message such as "request failed"."""
    errors = (record.fields.get(name) for name in _ERROR_FIELDS)
    told = (error.get("message") if isinstance(error, dict) else error for error in errors)
    return next((text for text in told if isinstance(text, str)), "")
