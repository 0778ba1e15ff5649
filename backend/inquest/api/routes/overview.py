"""Projects, their sources, the dashboard, the audit log and the published benchmark results."""

from typing import Annotated

from fastapi import APIRouter, Query

from inquest.api.access import Approver, Ctx, Viewer
from inquest.domain.access import EVERY_PROJECT, Role
from inquest.domain.base import Model
from inquest.domain.evaluation import SuiteResult
from inquest.service import audit, history
from inquest.service.doctor import Finding, examine
from inquest.service.evaluation import published_results
from inquest.service.projects import visible_projects
from inquest.settings.project import Example

router = APIRouter(tags=["overview"])


class ProjectSummary(Model):
    name: str
    role: Role | None
    """The caller's own."""
    examples: list[Example]
    services: list[str]
    has_repository: bool
    timezone: str


@router.get("/projects")
def list_projects(user: Viewer, context: Ctx) -> list[ProjectSummary]:
    return [
        ProjectSummary(
            name=project.name,
            role=user.role_in(project.name),
            examples=project.examples,
            services=list(project.services),
            has_repository=bool(project.repo or project.url),
            timezone=project.timezone or "UTC",
        )
        for project in visible_projects(context, user)
    ]


@router.get("/sources")
def check_sources(user: Viewer, context: Ctx) -> list[Finding]:
    """Asks each configured source, which can take some seconds."""
    # The store's and the model's addresses are not for someone who sees a single project.
    sees_everything = user.may("viewer", EVERY_PROJECT)
    return list(examine(context.config, visible_projects(context, user), with_installation=sees_everything))


@router.get("/dashboard")
def get_dashboard(
    user: Viewer, context: Ctx, days: Annotated[int, Query(ge=1, le=366)] = 30, project: str | None = None
) -> history.Dashboard:
    return history.dashboard(context, user, days, project)


@router.get("/evaluation")
def list_evaluation_results(_: Viewer) -> list[SuiteResult]:
    return published_results()


@router.get("/audit")
def list_audit_entries(
    user: Approver,
    context: Ctx,
    before: Annotated[int | None, Query(ge=0, lt=2**31, description="An entry's id, to page on.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[audit.AuditEntry]:
    return audit.entries(context, user, before, limit)
