"""What tools work on during one run."""

import functools
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar, cast

from inquest.domain.events import Event
from inquest.domain.incident import Incident, Window
from inquest.settings.config import Config
from inquest.settings.project import Project

Resource = TypeVar("Resource")


@dataclass
class Workspace:
    config: Config
    project: Project
    incident: Incident
    window: Window = field(default_factory=Window)
    revision: str | None = None
    """The deployed commit, once it is known."""
    service: str | None = None
    """The declared service that the incident is about, once it is known."""
    emit: Callable[[Event], None] = lambda event: None
    is_cancelled: Callable[[], bool] = lambda: False
    cleanup: ExitStack = field(default_factory=ExitStack)
    _resources: dict[object, Any] = field(default_factory=dict)
    _locks: defaultdict[object, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()
        self._resources.clear()


def once_per_run(open_resource: Callable[[Workspace], Resource]) -> Callable[[Workspace], Resource]:
    """Open a costly resource, such as parsed logs, on first use, and share it among the run's threads."""

    @functools.wraps(open_resource)
    def shared(workspace: Workspace) -> Resource:
        with workspace._locks[open_resource]:
            if open_resource not in workspace._resources:
                workspace._resources[open_resource] = open_resource(workspace)
            return cast(Resource, workspace._resources[open_resource])

    return shared
