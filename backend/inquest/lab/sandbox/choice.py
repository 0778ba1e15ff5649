"""Picks the sandbox. Without a working one, no code runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.lab.sandbox import bubblewrap
from inquest.lab.sandbox.contract import Sandbox
from inquest.settings.environment import Environment
from inquest.settings.lab import LabSettings


def open_sandbox(
    environment: Environment,
    settings: LabSettings,
    repository: Path,
    python: Path | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Sandbox:
    problem = bubblewrap.why_unusable()
    if problem:
        raise SourceError(f"There is no sandbox: {problem}. Install bubblewrap or start Docker.")
    # Install steps can write to their download cache, so repositories do not share one.
    downloads = environment.cache / "downloads" / hashlib.sha256(bytes(repository)).hexdigest()[:24]
    return bubblewrap.Bubblewrap(settings, environment.cache, downloads, python, is_cancelled)
