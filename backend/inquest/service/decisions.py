"""Approving and rejecting. The decision is stored first; a worker then carries it out, once."""

from inquest.domain.access import User
from inquest.domain.actions import Decision
from inquest.domain.errors import ConflictError
from inquest.domain.events import Decided
from inquest.domain.investigation import ACTIVE
from inquest.service import audit, ownership
from inquest.service.context import Context
from inquest.store.base import now
from inquest.store.events import append_event, change_status, investigation_row
from inquest.store.reports import load_report
from inquest.store.tables.investigations import InvestigationRow


def decide(
    context: Context,
    user: User,
    investigation_id: str,
    *,
    approved: bool,
    digest: str | None,
    owner: str | None = None,
) -> None:
    """Decide on the offer with this digest. The same decision twice counts once; a rejection may omit the digest.

    With an `owner` the work is not queued: the caller does it.
    """
    with context.database.write() as session:
        row = investigation_row(session, investigation_id, lock=True)
        user.require("approver", row.project)
        if _is_repeat(row, approved, digest):
            return
        report = load_report(session, row.id, row.version)
        if row.status != "awaiting_approval" or report is None or report.offer is None:
            raise ConflictError(f"Nothing is on offer: the investigation is {row.status.replace('_', ' ')}.")
        if digest != report.offer.digest and (approved or digest is not None):
            raise ConflictError("That is not the content on offer; read the current report and decide again.")
        decision = Decision(approved=approved, digest=report.offer.digest, by=user.name, at=now())
        row.decision, row.action, row.takeovers = decision.model_dump(mode="json"), None, 0
        append_event(session, row, Decided(decision=decision))
        content = f"{report.offer.kind} {decision.digest} on {report.offer.base or 'the live system'}"
        audit.record(session, user.name, "approve" if approved else "reject", row.id, row.project, content)
        change_status(session, row, "queued")
        if owner:
            ownership.hand_to(context, session, row, owner)
    if not owner:
        context.dispatch(investigation_id)


def _is_repeat(row: InvestigationRow, approved: bool, digest: str | None) -> bool:
    if row.decision is None or row.status not in (*ACTIVE, "done"):
        return False
    return bool(row.decision["approved"] == approved and row.decision["digest"] == digest)
