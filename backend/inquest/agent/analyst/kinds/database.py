"""A session that blocks others, or a statement that no index serves."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.database import Blocker, DatabaseSurvey, FullScan
from inquest.domain.evidence import Hypothesis, Lead, Quote

_TOOL = "survey_database"
_WAITING = re.compile(
    r"(?i)\b(slow\w*|latenc\w+|time[ds]? ?outs?|timing out|hang\w*|stuck|stall\w*|lock\w*|block\w*|pool)\b"
)
_BRIEF_SECONDS = 5
_SUSPECT = 0.35


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    survey = case.survey.findings_of(_TOOL, DatabaseSurvey)
    if survey is None or parent is not None:
        return
    told = " ".join([case.incident.description, *(symptom.text for symptom in symptoms_of(case)[:3])])
    # The statistics show the present, so they can explain only slowness that still goes on.
    fits = bool(_WAITING.search(told)) and not case.incident.is_over and case.window.until is None
    for blocker in survey.blockers[:2]:
        is_tied = blocker.seconds >= _BRIEF_SECONDS or any(_mentions(told, table) for table in blocker.tables)
        yield _lock(case, blocker, 0.8 if fits and is_tied else _SUSPECT)
    for scan in survey.scans[:2]:
        yield _scan(case, scan, 0.6 if fits and _mentions(told, scan.table) else _SUSPECT)


def _lock(case: CaseFile, blocker: Blocker, strength: float) -> Lead:
    held = f" on {', '.join(blocker.tables)}" if blocker.tables else ""
    return Lead(
        claim=f"Database session {blocker.pid}, which is {blocker.state}, holds a lock{held} that other sessions wait "
        f"for; its last statement was: {blocker.statement[:120].rstrip(';.')}.",
        kind="resource",
        prediction="PostgreSQL names it as the session that blocks the others.",
        strength=strength,
        mitigation=f"End it with SELECT pg_terminate_backend({blocker.pid}), which rolls back its transaction.",
        quotes=[Quote(receipt=case.survey.receipts[_TOOL], text=blocker.quote, claim="One session blocks others.")],
    )


def _scan(case: CaseFile, scan: FullScan, strength: float) -> Lead:
    return Lead(
        claim=f"No index on {scan.table} serves {scan.condition}, so each such query reads the whole table.",
        kind="resource",
        prediction="The plan of a slow statement is a sequential scan that keeps few rows.",
        strength=strength,
        mitigation=f"Create an index on {scan.table} for {scan.condition}, with CREATE INDEX CONCURRENTLY.",
        quotes=[Quote(receipt=case.survey.receipts[_TOOL], text=scan.quote, claim=f"{scan.table} is read in full.")],
    )


def _mentions(text: str, table: str) -> bool:
    return re.search(rf"(?i)\b{re.escape(table.removesuffix('s'))}s?\b", text) is not None
