"""Work that was logged steadily has stopped, with no error to say so."""

from collections.abc import Iterator

from inquest.agent.analyst.symptoms import changes_of, headline_of, is_described, symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.logs import LogPattern, LogSurvey

_STEADY = 20
_MAIN_WORK = 0.25


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    logs = case.survey.logs
    if parent is not None or logs is None or symptoms_of(case):
        return
    stopped = [
        p for p in logs.patterns if p.novelty == "vanished" and p.level in (None, "info") and p.before >= _STEADY
    ]
    missed = [p for p in stopped if (is_described(case, p) or _is_main_work(p, logs)) and not _is_reworded(case, p)]
    for pattern in missed[:1]:
        yield Lead(
            claim=f"Lines such as “{headline_of(pattern)}” were logged {pattern.before:,} times, "
            f"and stopped at {pattern.last_seen:%H:%M:%S} UTC.",
            prediction="The message was steady before the trouble, and is absent during it.",
            service=pattern.service,
            strength=0.3,
            quotes=[Quote(receipt=case.survey.receipts["summarise_logs"], text=pattern.quote, claim="It stopped.")],
        )


def _is_main_work(pattern: LogPattern, logs: LogSurvey) -> bool:
    records = sum(source.records for source in logs.coverage if source.source == pattern.example.source)
    return pattern.before >= _MAIN_WORK * records


def _is_reworded(case: CaseFile, stopped: LogPattern) -> bool:
    """A release may say the same in other words, and a new replica under another name."""
    return any(
        new.pattern.novelty == "new"
        and new.count >= _STEADY
        and (new.pattern.id == stopped.id or new.pattern.service == stopped.service)
        for new in changes_of(case)
    )
