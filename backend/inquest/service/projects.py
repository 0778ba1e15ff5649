"""The projects that a user can see."""

from inquest.domain.access import ForbiddenError, Role, User
from inquest.domain.errors import NotFoundError
from inquest.service.context import Context
from inquest.settings.project import Project


def visible_projects(context: Context, user: User, role: Role = "viewer") -> list[Project]:
    projects = context.config.projects.values() or [context.config.project()]
    return [project for project in projects if user.may(role, project.name)]


def choose_project(context: Context, user: User, name: str | None, role: Role) -> Project:
    """The named project, or else the first in which the user has the role."""
    allowed = {project.name: project for project in visible_projects(context, user, role)}
    if name:
        user.require(role, name)
        if name not in allowed:
            raise NotFoundError(f"There is no project {name[:80]!r}; choose one of: {', '.join(allowed)}.")
        return allowed[name]
    if not allowed:
        raise ForbiddenError(f"You have the {role} role in none of this server's projects; ask for it.")
    return next(iter(allowed.values()))
