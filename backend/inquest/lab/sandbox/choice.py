"""Picks the sandbox. Without a working one, no code runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.lab.sandbox import bubblewrap
from inquest.lab.sandbox.contract import Sandbox
from inquest.settings.environment import Environment
from inquest.settings.lab import LabSettings

_REMEDIES = {
    "auto": "Install bubblewrap (`apt install bubblewrap`), or start Docker.",
    "bubblewrap": "Install it (`apt install bubblewrap`) and allow user namespaces, or set INQUEST_SANDBOX=docker.",
    "docker": "Start Docker or set DOCKER_HOST, or set INQUEST_SANDBOX=bubblewrap.",
}


def choose_backend(environment: Environment, settings: LabSettings) -> str:
    wanted = "docker" if settings.image or settings.dockerfile else "auto"
    wanted = wanted if environment.sandbox == "auto" else environment.sandbox
    problems = []
    for name, why_unusable in (("bubblewrap", bubblewrap.why_unusable), ("docker", _why_docker_is_unusable)):
        if wanted in ("auto", name):
            if (problem := why_unusable()) is None:
                return name
            problems.append(problem)
    raise SourceError(f"There is no sandbox: {', and '.join(problems)}. {_REMEDIES[wanted]}")


def open_sandbox(
    environment: Environment,
    settings: LabSettings,
    repository: Path,
    python: Path | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Sandbox:
    if choose_backend(environment, settings) == "docker":
        from inquest.lab.sandbox.docker import Docker

        return Docker(settings, is_cancelled)
    # Install steps can write to their download cache, so repositories do not share one.
    downloads = environment.cache / "downloads" / hashlib.sha256(bytes(repository)).hexdigest()[:24]
    return bubblewrap.Bubblewrap(settings, environment.cache, downloads, python, is_cancelled)


def _why_docker_is_unusable() -> str | None:
    from inquest.lab.sandbox.docker import why_unusable

    return why_unusable()
