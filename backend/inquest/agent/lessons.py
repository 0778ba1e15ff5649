"""What is worth remembering of a finished investigation."""

import json
import textwrap

from inquest.agent.analyst.observations import observations
from inquest.agent.case import CaseFile
from inquest.domain.investigation import Investigation
from inquest.domain.knowledge import MemoryEntry, Signature
from inquest.domain.report import Report

_MAX_SYMPTOMS = 40
_TELLING_ROLES = ("host", "address", "path", "process")


def lesson_of(investigation: Investigation, report: Report, case: CaseFile | None) -> MemoryEntry:
    """`case` is None once retention has removed it; the entry is then matched by its words alone."""
    incident, cause = investigation.incident, report.root_cause
    title = textwrap.shorten(incident.description[:400], 120, placeholder="…")
    return MemoryEntry(
        id=investigation.id,
        project=investigation.project,
        version=report.version,
        title=title,
        symptom=incident.description[:2000] if title != incident.description else "",
        service=incident.service or incident.labels.get("service") or (case.service if case else None),
        alert=incident.alert,
        signature=_signature(case, report) if case else Signature(),
        path=_path(report),
        cause=cause.summary if cause else "",
        fix=_fix(report) if cause else "",
        related=[past.id for past in report.related],
        occurred_at=report.window.since or investigation.created_at,
    )


def _signature(case: CaseFile, report: Report) -> Signature:
    seen, cause = observations(case)[:_MAX_SYMPTOMS], report.root_cause
    quoted = [item.quote for item in report.evidence if cause and item.id in cause.evidence]
    telling = [each for each in seen if any(quote in each.quote for quote in quoted)] or seen[:3]
    subjects = [name for role, name in cause.subjects.items() if role in _TELLING_ROLES] if cause else []
    return Signature(
        symptoms=[each.sign for each in seen],
        signs=[each.sign for each in telling],
        kind=cause.kind if cause else "other",
        names=[name for name in subjects if any(name in each.details for each in telling)],
        commit=cause.commit if cause else None,
        tied_commits=[suspect.commit for suspect in case.survey.suspects if suspect.tied and suspect.commit],
    )


def _path(report: Report) -> list[str]:
    cited = {item.receipt for item in report.evidence if report.root_cause and item.id in report.root_cause.evidence}
    return [
        f"{receipt.tool} {json.dumps(receipt.arguments, ensure_ascii=False) if receipt.arguments else ''}".strip()[:160]
        for receipt in report.receipts
        if receipt.id in cited and receipt.source != "memory"
    ]


def _fix(report: Report) -> str:
    cause = report.root_cause
    if cause and (report.fix or report.rollback):
        return f"Apply the {'fix' if report.fix else 'rollback'} of investigation {report.id}."
    return next(iter(report.next_steps), "")
