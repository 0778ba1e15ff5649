"""Whether the application's database answers, and whether the data for questions can be read."""

from collections.abc import Iterator

from inquest.domain.errors import InquestError
from inquest.service.doctor import Finding
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.sources.text import expand_paths
from inquest.tools.database import database_of

_DATABASE, _DATA = "Application database", "Data for questions"


def check_project(config: Config, project: Project) -> Iterator[Finding]:
    yield _database(project)
    try:
        files = expand_paths([*project.ask.data, *project.ask.docs])
    except InquestError as error:
        yield Finding(name=_DATA, status="failed", detail=str(error))
    else:
        if files:
            yield Finding(name=_DATA, status="ok", detail=", ".join(file.name for file in files[:10]))


def check_project_thoroughly(config: Config, project: Project) -> Iterator[Finding]:
    if not project.ask.data:
        return
    from inquest.ask.dataset import open_dataset

    name = "Tables and playbooks"
    try:
        dataset = open_dataset(project)
    except InquestError as error:
        yield Finding(name=name, status="failed", detail=str(error))
        return
    found = [
        f"{each.sheet.table.name}: {each.sheet.table.rows:,} rows, {len(each.recipes.checks)} checks."
        for each in dataset.subjects
    ]
    yield Finding(name=name, status="warning" if dataset.notes else "ok", detail=" ".join(found + dataset.notes))


def _database(project: Project) -> Finding:
    if not (project.db or project.db_env):
        return Finding(name=_DATABASE, status="off", detail="None is configured.", remedy="See docs/ask.md.")
    try:
        database = database_of(project)
        detail = f"It has {len(database.schema())} tables and indexes."
        if (
            database.dialect == "postgres"
            and database.run_unchecked("SELECT 1 FROM pg_roles WHERE rolname = user AND rolsuper").rows
        ):
            remedy = "Use a role with only SELECT and pg_monitor; see docs/ask.md."
            return Finding(name=_DATABASE, status="warning", detail=f"{detail} The role is a superuser.", remedy=remedy)
    except InquestError as error:
        return Finding(name=_DATABASE, status="failed", detail=str(error))
    return Finding(name=_DATABASE, status="ok", detail=detail)
