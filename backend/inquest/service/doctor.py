"""Says what works, and how to mend what does not."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Literal

from inquest.domain.base import Model
from inquest.domain.discovery import modules_of
from inquest.domain.errors import InquestError
from inquest.domain.masking import mask
from inquest.settings.config import Config
from inquest.settings.project import Project


class Finding(Model):
    name: str
    status: Literal["ok", "off", "warning", "failed"]
    """`off` is for what is optional and not set up."""
    detail: str
    remedy: str = ""
    project: str | None = None


def examine(
    config: Config, projects: list[Project], *, thorough: bool = False, with_installation: bool = True
) -> Iterator[Finding]:
    """Checks run side by side, so that a source which hangs costs only its own time limit."""
    modules = modules_of("inquest.service.checks")
    per_project = ["check_project", "check_project_thoroughly"] if thorough else ["check_project"]
    general = [module for module in modules if with_installation and hasattr(module, "check")]
    with ThreadPoolExecutor(max_workers=8) as pool:
        pending = [pool.submit(_run, module.__name__, None, partial(module.check, config)) for module in general]
        pending += [
            pool.submit(_run, module.__name__, project.name, partial(getattr(module, function), config, project))
            for project in projects
            for function in per_project
            for module in modules
            if hasattr(module, function)
        ]
        for check in pending:
            yield from check.result()


def _run(module: str, project: str | None, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    findings: list[Finding] = []
    try:
        findings.extend(check())
    except Exception as error:  # noqa: BLE001 - a broken check is itself a finding.
        detail = str(error) if isinstance(error, InquestError) else f"Unexpected {type(error).__name__}: {error}"
        findings.append(Finding(name=module.rpartition(".")[2].capitalize(), status="failed", detail=detail))
    return [
        finding.model_copy(update={"project": project, "detail": mask(finding.detail), "remedy": mask(finding.remedy)})
        for finding in findings
    ]
