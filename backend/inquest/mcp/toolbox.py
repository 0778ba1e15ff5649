"""A project's tool registry, kept between calls."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from inquest.domain.incident import Incident, Window
from inquest.service.context import Context
from inquest.service.inputs import parse_window
from inquest.settings.project import Project
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace

_FRESH_SECONDS = 120
"""How long parsed logs and live readings are reused."""


class Toolbox:
    def __init__(self, context: Context, project: Project) -> None:
        self.project = project
        self._context = context
        self._lock = threading.Lock()
        self._users = 0
        self._open()

    @contextmanager
    def registry(self) -> Iterator[Registry]:
        with self._lock:
            if self._users == 0 and time.monotonic() - self._opened > _FRESH_SECONDS:
                self.close()
                self._open()
            self._users += 1
        try:
            yield self._registry
        finally:
            with self._lock:
                self._users -= 1

    def close(self) -> None:
        self._registry.workspace.cleanup.close()

    def _open(self) -> None:
        since, until = parse_window(self.project, self._context.default_since, self._context.default_until)
        incident = Incident(description="", project=self.project.name, since=since, until=until)
        window = Window(since=since, until=until, basis="given" if since else "unknown")
        self._registry = Registry(Workspace(self._context.config, self.project, incident, window))
        self._opened = time.monotonic()
