"""Who decided and did what. Entries are only ever added, in the transaction of what they describe."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from inquest.domain.access import User
from inquest.domain.base import Model
from inquest.domain.masking import mask
from inquest.service.context import Context
from inquest.store.tables.team import AuditRow


class AuditEntry(Model):
    id: int
    time: datetime
    user: str
    action: str
    project: str | None
    subject: str
    detail: str


def record(
    session: Session, user: str, action: str, subject: str, project: str | None = None, detail: str = ""
) -> None:
    session.add(AuditRow(user=user, action=action, subject=subject, project=project, detail=mask(detail)))


def entries(context: Context, user: User, before: int | None = None, limit: int = 100) -> list[AuditEntry]:
    """Newest first, from the projects in which the user approves."""
    query = select(AuditRow).order_by(AuditRow.id.desc()).limit(limit)
    if (projects := user.projects("approver")) is not None:
        query = query.where(AuditRow.project.in_(projects))
    if before is not None:
        query = query.where(AuditRow.id < before)
    with context.database.read() as session:
        return [AuditEntry.model_validate(row, from_attributes=True) for row in session.scalars(query)]
