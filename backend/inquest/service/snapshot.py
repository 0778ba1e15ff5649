"""Carries a run's project to whichever process continues it, such as a worker or `inquest approve`."""

import json
from typing import Any

from inquest.domain.masking import MASK, mask_json
from inquest.settings.config import Config
from inquest.settings.project import Project

_GIVEN_PER_RUN = (
    *("logs", "metrics", "traces", "topology", "docs", "db"),
    *("timezone", "revision", "repro", "test_command", "python"),
)


def take_snapshot(project: Project) -> dict[str, Any]:
    snapshot: dict[str, Any] = mask_json(project.model_dump(mode="json", exclude_defaults=True))
    return snapshot


def restore_project(config: Config, snapshot: dict[str, Any]) -> Project:
    """The run's own sources, under today's settings: permission to act that was withdrawn since stays withdrawn."""
    stored = Project.model_validate(snapshot)
    current = config.projects.get(stored.name)
    if current is None or (current.repo, current.url) != (stored.repo, stored.url):
        return stored.model_copy(update={"remediation": (current or Project()).remediation})
    intact = [name for name in _GIVEN_PER_RUN if MASK not in json.dumps(snapshot.get(name))]
    return current.model_copy(update={name: getattr(stored, name) for name in intact})
