"""What engineers wrote down about a symptom."""

from collections.abc import Iterator

from inquest.agent.analyst.symptoms import changes_of
from inquest.agent.case import CaseFile
from inquest.analysis.words import stems
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.knowledge import MemorySurvey, Note
from inquest.knowledge.recall import is_about

_TOOL = "survey_memory"
_STRENGTH = 0.45
"""Below what makes a root cause: a note says what usually happens, not what happened today."""


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    survey = case.survey.findings_of(_TOOL, MemorySurvey)
    for recalled in survey.notes if survey and parent is None else []:
        cited = Quote(receipt=case.survey.receipts[_TOOL], text=recalled.quote, claim="An engineer's note applies.")
        yield Lead(
            claim=f"{recalled.note.author} noted: {' '.join(recalled.note.text.split())}",
            origin="memory",
            prediction="What the note describes shows in the data.",
            strength=_STRENGTH,
            quotes=[cited, *_observations(case, recalled.note)[:2]],
        )


def _observations(case: CaseFile, note: Note) -> list[Quote]:
    seen = [(symptom.receipt, symptom.pattern.quote) for symptom in changes_of(case)]
    for ranked in case.survey.telemetry.ranking[:3] if case.survey.telemetry else []:
        seen += [(case.survey.receipts["rank_services"], quote) for quote in ranked.quotes]
    claim = "This is what the note describes."
    return [Quote(receipt=receipt, text=text, claim=claim) for receipt, text in seen if is_about(note, stems(text))]
