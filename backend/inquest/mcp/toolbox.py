"""A project's tool registry, kept between calls."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from inquest.domain.incident import Incident
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace

_FRESH_SECONDS = 120
"""How long parsed logs and live readings are reused."""


class Toolbox:
    def __init__(self, config: Config, project: Project) -> None:
        self.project = project
        self._config = config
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
        incident = Incident(description="", project=self.project.name)
        self._registry = Registry(Workspace(self._config, self.project, incident))
        self._opened = time.monotonic()
