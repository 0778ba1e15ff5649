"""A confirmed cause from the past, held against today's data before anything else is read."""

from collections.abc import Iterator

from inquest.agent.analyst.observations import Observation, observations
from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote
from inquest.domain.knowledge import MemoryEntry, MemorySurvey, Recalled
from inquest.knowledge.signs import is_among

_TOOL = "survey_memory"
_CORRECTED = 0.78
"""A person's correction outranks the reading of the logs that it corrected, but no commit or measurement."""
_CONFIRMED = 0.51
"""Enough to be the cause, yet behind the same cause found afresh, which has today's counts and times."""
_UNCHECKED = 0.3


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    for past in _confirmed(case) if parent is None else []:
        entry = past.entry
        claim = f"The incident of {entry.occurred_at:%Y-%m-%d} has come back, whose cause was: {_sentence(entry.cause)}"
        lead = Lead(claim=claim, origin="memory", prediction="The same failures show, and no others.")
        if misfit := _misfit(case, past):
            yield lead.model_copy(update={"quotes": [misfit], "strength": 0.1})
            continue
        shown = _showing(case, entry)
        lead.quotes = [_recollection(case, past)]
        lead.quotes += [Quote(receipt=s.receipt, text=s.quote, claim="This showed then too.") for s in shown]
        lead.kind, lead.mitigation = entry.signature.kind, entry.fix
        # An old commit is never blamed from memory: the history and the lab must tie it to the failure again.
        if shown and not entry.signature.commit:
            lead.strength = _CORRECTED if entry.is_corrected else _CONFIRMED
            lead.service = shown[0].service
        else:
            lead.strength, lead.commit = _UNCHECKED, entry.signature.commit
        yield lead


def amend(case: CaseFile, lead: Lead) -> Lead:
    """Records that a confirmed recurrence accounts for need not be read again; the past incident is cited instead."""
    past = recurrence(case) if lead.pattern else None
    if past is None or all(symptom.pattern.id != lead.pattern for symptom in symptoms_of(case)):
        return lead
    checks = [check for check in lead.checks if check.decisive]
    return lead.model_copy(update={"checks": checks, "quotes": [*lead.quotes, _recollection(case, past)]})


def recurrence(case: CaseFile) -> Recalled | None:
    """The confirmed incident that accounts for all that the survey found, so that there is no need to explore."""
    settled = (past for past in _confirmed(case) if _showing(case, past.entry) and not _misfit(case, past))
    return None if case.hints else next((past for past in settled if not past.entry.signature.commit), None)


def ruled_out(case: CaseFile, commit: str | None) -> set[str]:
    """The confirmed incidents that cannot vouch for a cause with this commit, however alike their words."""
    return {past.entry.id for past in _confirmed(case) if _misfit(case, past) or past.entry.signature.commit != commit}


def _confirmed(case: CaseFile) -> list[Recalled]:
    survey = case.survey.findings_of(_TOOL, MemorySurvey)
    return survey.confirmed if survey else []


def _showing(case: CaseFile, entry: MemoryEntry) -> list[Observation]:
    return [seen for seen in observations(case) if is_among(seen.sign, entry.signature.signs)][:3]


def _misfit(case: CaseFile, past: Recalled) -> Quote | None:
    """The first thing that speaks against the known cause. Data that this run lacks speak neither way."""
    known, today = past.entry.signature, observations(case)
    has_source = {"logs": case.survey.logs, "traffic": case.survey.logs, "telemetry": case.survey.telemetry}
    expected = [sign for sign in known.signs if has_source[sign.source]]
    if not expected:
        return None
    was_measured = any(sign.source == "telemetry" for sign in known.symptoms)
    for seen in today:
        if not is_among(seen.sign, known.symptoms) and (was_measured or seen.sign.source != "telemetry"):
            claim = "That incident had no such failure."
            return Quote(receipt=seen.receipt, text=seen.quote, claim=claim, contradicts=True)
    for suspect in case.survey.suspects[:1]:
        if suspect.tied and suspect.commit not in (known.commit, *known.tied_commits):
            receipt, claim = case.survey.receipts["rank_commits"], "The history now ties another commit to the failure."
            return Quote(receipt=receipt, text=suspect.reasons[0], claim=claim, contradicts=True)
    missing = [sign.text for sign in expected if not is_among(sign, [seen.sign for seen in today])]
    missing += [name for name in known.names if all(name not in seen.details for seen in today)]
    if missing:
        claim = f"That cause showed as “{missing[0]}”, which today's data do not."
        return Quote(receipt=case.survey.receipts[_TOOL], text=past.quote, claim=claim, contradicts=True)
    return None


def _recollection(case: CaseFile, past: Recalled) -> Quote:
    return Quote(receipt=case.survey.receipts[_TOOL], text=past.quote, claim="A confirmed incident was like this one.")


def _sentence(text: str) -> str:
    return " ".join(text.split()).rstrip(".") + "."
