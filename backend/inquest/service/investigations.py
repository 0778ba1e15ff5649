"""Start, read, hint and cancel: what every door calls."""

import hashlib
import secrets

from sqlalchemy.orm import Session

from inquest.domain.access import User
from inquest.domain.errors import ConflictError, NotFoundError
from inquest.domain.events import HintGiven, StoredEvent
from inquest.domain.evidence import Receipt
from inquest.domain.incident import Incident
from inquest.domain.investigation import ACTIVE, Investigation
from inquest.domain.lab import Patch
from inquest.domain.masking import mask_json
from inquest.domain.report import Report
from inquest.service import audit, limits, ownership
from inquest.service.context import Context
from inquest.service.inputs import checked_text
from inquest.service.snapshot import restore_project, take_snapshot
from inquest.settings.project import Project
from inquest.store.base import now
from inquest.store.events import append_event, change_status, events_after, has_event, investigation_row
from inquest.store.reports import load_report
from inquest.store.tables.investigations import InvestigationRow, ReceiptRow

MAX_HINTS = 50


def start(
    context: Context,
    user: User,
    incident: Incident,
    project: Project | None = None,
    *,
    key: str | None = None,
    owner: str | None = None,
) -> str:
    """Queue an investigation, and return its id.

    Calls with the same `key` start one between them. With an `owner` it is not queued: the caller runs it.
    """
    project = project or context.config.project(incident.project if context.config.projects else None)
    user.require("responder", project.name)
    description = checked_text(incident.description, "description")
    incident = incident.model_copy(
        update={"description": description, "project": project.name, "labels": mask_json(incident.labels)}
    )
    investigation_id = hashlib.sha256(ascii(key).encode()).hexdigest()[:12] if key else secrets.token_hex(6)
    with context.database.write() as session:
        context.database.lock(session, investigation_id)
        if key and session.get(InvestigationRow, investigation_id):
            return investigation_id
        limits.admit_run(context, session, user)
        row = InvestigationRow(
            id=investigation_id,
            project=project.name,
            description=description,
            status="queued",
            started_by=user.name,
            charged_to=user.name,
            incident=incident.model_dump(mode="json"),
            settings=take_snapshot(project),
        )
        session.add(row)
        session.flush()
        change_status(session, row, "queued")
        if owner:
            ownership.hand_to(context, session, row, owner)
    if not owner:
        context.dispatch(investigation_id)
    return investigation_id


def get(context: Context, investigation_id: str) -> Investigation:
    with context.database.read() as session:
        row = investigation_row(session, investigation_id)
        investigation = Investigation.model_validate(row, from_attributes=True)
        investigation.report = load_report(session, row.id, row.version)
        return investigation


def project_name(context: Context, investigation_id: str) -> str:
    with context.database.read() as session:
        return investigation_row(session, investigation_id).project


def project_of(context: Context, investigation_id: str) -> Project:
    """The project with the sources that this investigation was given, uploads included."""
    with context.database.read() as session:
        return restore_project(context.config, investigation_row(session, investigation_id).settings)


def report(context: Context, investigation_id: str, version: int | None = None) -> Report:
    with context.database.read() as session:
        newest = investigation_row(session, investigation_id).version
        wanted = newest if version is None else version
        if 0 < wanted <= newest and (found := load_report(session, investigation_id, wanted)):
            return found
    raise NotFoundError(f"The report has versions 1 to {newest}." if newest else "There is no report yet; wait for it.")


def best_patch(of: Report) -> Patch:
    if patch := of.fix or of.rollback or of.partly_verified:
        return patch
    raise NotFoundError("This report holds no patch; its gaps say why.")


def receipt(context: Context, investigation_id: str, receipt_id: str) -> Receipt:
    with context.database.read() as session:
        if row := session.get(ReceiptRow, (investigation_id, receipt_id)):
            return Receipt.model_validate(row.receipt)
    raise NotFoundError(f"This investigation has no receipt {receipt_id!r}; check the id.")


def events(context: Context, investigation_id: str, after: int = 0) -> list[StoredEvent]:
    with context.database.read() as session:
        return events_after(session, investigation_id, after)


def hint(context: Context, user: User, investigation_id: str, text: str, key: str | None = None) -> None:
    """After the report, a hint reopens the investigation and voids its offer. A repeated `key` is ignored."""
    text = checked_text(text, "hint")
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        user.require("responder", row.project)
        if key and has_event(session, row.id, key):
            return
        _refuse_while_acting(row)
        if row.status == "cancelled":
            raise ConflictError("The investigation was cancelled; start a new one.")
        if len(row.hints) >= MAX_HINTS:
            raise ConflictError(f"The investigation has had {MAX_HINTS} hints; start a new one.")
        row.hints = [*row.hints, text]
        append_event(session, row, HintGiven(text=text, by=user.name), key)
        if row.status not in ACTIVE:
            row.decision = None
            _reopen(context, session, row, user, "Testing the hint.")
    context.dispatch(investigation_id)


def retry(context: Context, user: User, investigation_id: str) -> None:
    """Continue a failed investigation from its last checkpoint."""
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        user.require("responder", row.project)
        if row.status != "failed":
            raise ConflictError(f"Only a failed investigation can be retried; this one is {row.status}.")
        _reopen(context, session, row, user, f"Retried by {user.name}.")
    context.dispatch(investigation_id)


def cancel(context: Context, user: User, investigation_id: str) -> None:
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        user.require("responder", row.project)
        if row.status == "cancelled":
            return
        _refuse_while_acting(row)
        if row.status in ("done", "failed"):
            raise ConflictError("The investigation has already ended; there is nothing to cancel.")
        row.finished_at = row.hooks_due = now()
        change_status(session, row, "cancelled", f"Cancelled by {user.name}.")
        audit.record(session, user.name, "cancel", row.id, row.project)


def _reopen(context: Context, session: Session, row: InvestigationRow, user: User, why: str) -> None:
    if row.pruned_at:
        raise ConflictError("The investigation is past the retention period; start a new one.")
    limits.admit_run(context, session, user)
    row.charged_to = user.name
    row.error, row.finished_at, row.action, row.takeovers = None, None, None, 0
    change_status(session, row, "queued", why)


def _refuse_while_acting(row: InvestigationRow) -> None:
    if row.decision and row.status in ACTIVE:
        raise ConflictError("A decision is being carried out; try again when it has finished.")
