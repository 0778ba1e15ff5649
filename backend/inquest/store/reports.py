"""Reports and the receipts that they cite."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from inquest.domain.evidence import Receipt
from inquest.domain.report import Report
from inquest.store.tables.investigations import InvestigationRow, ReceiptRow, ReportRow


def save_receipt(session: Session, investigation_id: str, receipt: Receipt) -> None:
    session.merge(ReceiptRow(investigation_id=investigation_id, id=receipt.id, receipt=receipt.model_dump(mode="json")))


def load_receipts(session: Session, investigation_id: str) -> list[Receipt]:
    stored = session.scalars(
        select(ReceiptRow.receipt)
        .where(ReceiptRow.investigation_id == investigation_id)
        .order_by(ReceiptRow.created_at, ReceiptRow.id)
    )
    return [Receipt.model_validate(receipt) for receipt in stored]


def save_report(session: Session, row: InvestigationRow, report: Report) -> None:
    for receipt in report.receipts:
        save_receipt(session, row.id, receipt)
    body = report.model_dump(mode="json", exclude={"receipts"})
    cited = [receipt.id for receipt in report.receipts]
    session.merge(ReportRow(investigation_id=row.id, version=report.version, report=body, receipts=cited))
    if report.version >= row.version:
        _summarise(row, report)


def load_report(session: Session, investigation_id: str, version: int) -> Report | None:
    row = session.get(ReportRow, (investigation_id, version))
    if row is None:
        return None
    receipts = {receipt.id: receipt for receipt in load_receipts(session, investigation_id)}
    return Report.model_validate({**row.report, "receipts": [receipts[id_] for id_ in row.receipts if id_ in receipts]})


def _summarise(row: InvestigationRow, report: Report) -> None:
    cause, patch = report.root_cause, report.fix or report.rollback or report.partly_verified
    row.version, row.headline, row.outcome = report.version, report.headline, report.outcome
    row.standing, row.severity, row.service = (cause.standing, cause.severity, cause.service) if cause else (None,) * 3
    row.patch_kind = patch.kind if patch else None
    row.confidence = report.confidence.score if report.confidence else None
    row.seconds, row.cost = report.usage.seconds, report.usage.cost
