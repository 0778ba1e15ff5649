"""Versions of a report, its receipts, and its downloads."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from inquest.api.access import Ctx, Viewer
from inquest.domain.evidence import Receipt
from inquest.domain.report import Report
from inquest.service import investigations

router = APIRouter(prefix="/investigations/{investigation_id}", tags=["reports"])


@router.get("/report")
def get_report(_: Viewer, context: Ctx, investigation_id: str, version: int | None = None) -> Report:
    """Versions count from 1. Without one, the newest."""
    return investigations.report(context, investigation_id, version)


@router.get("/report.md", response_class=PlainTextResponse)
def download_markdown(_: Viewer, context: Ctx, investigation_id: str, version: int | None = None) -> PlainTextResponse:
    from inquest.reports.markdown import render_markdown

    report = investigations.report(context, investigation_id, version)
    return _download(render_markdown(report), f"inquest-{report.id}.md", "text/markdown")


@router.get("/patch", response_class=PlainTextResponse)
def download_patch(_: Viewer, context: Ctx, investigation_id: str, version: int | None = None) -> PlainTextResponse:
    """The fix, or else the rollback, or else the partly verified patch, for `git apply`."""
    report = investigations.report(context, investigation_id, version)
    patch = investigations.best_patch(report)
    return _download(patch.patch, f"inquest-{report.id}-{patch.kind}.patch", "text/x-diff")


@router.get("/receipts/{receipt_id}")
def get_receipt(_: Viewer, context: Ctx, investigation_id: str, receipt_id: str) -> Receipt:
    return investigations.receipt(context, investigation_id, receipt_id)


def _download(text: str, name: str, media_type: str) -> PlainTextResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return PlainTextResponse(text.encode("utf-8", "surrogateescape"), headers=headers, media_type=media_type)
