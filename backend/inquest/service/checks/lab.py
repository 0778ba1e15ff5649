"""The sandbox, and whether each service's tests run in it."""

from collections.abc import Iterator

from inquest.domain.errors import InquestError
from inquest.domain.incident import Incident
from inquest.lab.sandbox.choice import choose_backend
from inquest.service.doctor import Finding
from inquest.settings.config import Config
from inquest.settings.lab import LabSettings
from inquest.settings.project import Project
from inquest.tools.lab import laboratory
from inquest.tools.workspace import Workspace


def check(config: Config) -> Iterator[Finding]:
    try:
        yield Finding(name="Sandbox", status="ok", detail=choose_backend(config.environment, LabSettings()))
    except InquestError as error:
        yield Finding(name="Sandbox", status="warning", detail=f"{error} Until then, nothing is reproduced or proven.")


def check_project_thoroughly(config: Config, project: Project) -> Iterator[Finding]:
    if not (project.repo or project.url):
        return
    services: list[str | None] = [*project.services] or [None]
    for service in services:
        name = f"Tests of {service}" if service else "Tests"
        with Workspace(config, project, Incident(description="doctor"), service=service) as workspace:
            try:
                yield Finding(name=name, status="ok", detail=laboratory(workspace).try_one_test())
            except InquestError as error:
                yield Finding(name=name, status="warning", detail=str(error))
