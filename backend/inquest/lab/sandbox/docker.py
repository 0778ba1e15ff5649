"""The sandbox on any Docker engine: an image for each set of dependencies, a container for each job."""

import os
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException, ImageNotFound
from packaging.specifiers import SpecifierSet

from inquest.domain.errors import SourceError
from inquest.lab.environment.indexes import index_settings
from inquest.lab.sandbox.container import LABEL, copy_in, execute, started
from inquest.lab.sandbox.containment import require_installed
from inquest.lab.sandbox.contract import INPUTS, PROJECT, RESULTS, USER_ID, Finished, Job, Recipe
from inquest.settings.lab import LabSettings

_REPOSITORY = "inquest-environment"
_ABANDONED_AFTER_SECONDS = 600
_DEBIAN_PACKAGES = {"postgres": "postgresql", "redis-server": "redis-server", "node": "nodejs npm"}
_FIND_UV = """\
export PYTHON=$(command -v python3 || command -v python) UV=$(command -v uv || echo /tmp/uv/bin/uv)
[ -x "$UV" ] || { "$PYTHON" -m venv /tmp/uv && /tmp/uv/bin/pip install --quiet uv; }
"""
# Credentials reach the install step as variables of one process and as files in INPUTS, and so stay out of the image.
_SWEEP = f"\nfind {PROJECT} {INPUTS} {RESULTS} /tmp -mindepth 1 -user {USER_ID} -delete"
_ADD_PROGRAM = """\
command -v {program} || ls /usr/lib/postgresql/*/bin/{program} || {{
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends {packages}; }}
"""
_ADD_USER = f"getent passwd {USER_ID} || echo sandbox:x:{USER_ID}:{USER_ID}::/tmp:/bin/sh >>/etc/passwd"


def why_unusable() -> str | None:
    try:
        client = docker.from_env(timeout=10)
        client.ping()
        client.close()
    except (DockerException, OSError):
        return "no Docker engine answers"
    return None


def remove_unused_images(before: datetime) -> None:
    with _as_source_error(), closing(docker.from_env()) as client:
        for image in client.images.list(_REPOSITORY):
            if datetime.fromisoformat(image.attrs["Metadata"]["LastTagTime"]) < before:
                for name in (tag for tag in image.tags if tag.startswith(f"{_REPOSITORY}:")):
                    # The engine refuses while a container uses it.
                    with suppress(APIError):
                        client.images.remove(name)


class Docker:
    name = "docker"
    host_python: Path | None = None

    def __init__(self, settings: LabSettings, is_cancelled: Callable[[], bool]) -> None:
        self._settings = settings
        self._is_cancelled = is_cancelled
        with _as_source_error():
            # A job may be silent for as long as it may run.
            self._client = docker.from_env(timeout=int(max(settings.suite_seconds, settings.install_seconds)) + 60)
            self._remove_abandoned()

    def prepare(self, recipe: Recipe, export: Callable[[], Path]) -> str:
        with _as_source_error():
            base = None if self._settings.dockerfile else self._pulled(self._settings.image or _default_image(recipe))
            tag = recipe.key(base or "")
            if self._find(f"{_REPOSITORY}:{tag}") is None:
                tree = export()
                base = self._with_programs(base or self._built(tree), recipe, tree)
                script = f"{'' if recipe.python is None else _FIND_UV}({recipe.script or 'true'}\n){_SWEEP}"
                self._commit(base, tag, script, recipe.folder, tree, self._confinement())
            # An image's age counts from its last use, and the engine remembers only when it was last tagged.
            self._client.api.tag(f"{_REPOSITORY}:{tag}", _REPOSITORY, tag)
            return f"{_REPOSITORY}:{tag}"

    def run(self, environment: str, job: Job) -> Finished:
        options = {**self._confinement(), "network_mode": "none", "hostname": "sandbox"}
        with _as_source_error(), started(self._client, environment, **options) as container:
            copy_in(container, job.tree, {f"{INPUTS}/{name}": text.encode() for name, text in job.inputs.items()})
            return Finished(*execute(self._client, container, job, self._is_cancelled))

    def _confinement(self) -> dict[str, Any]:
        memory = self._settings.memory_mb * 2**20
        return {
            "user": f"{USER_ID}:{USER_ID}",
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges"],
            "mem_limit": memory,
            "memswap_limit": memory,
            "pids_limit": self._settings.processes,
        }

    def _with_programs(self, base: str, recipe: Recipe, tree: Path) -> str:
        """Add servers that the image lacks. This alone runs as root, and it runs no code of the project."""
        if not recipe.programs:
            return base
        steps = [_ADD_PROGRAM.format(program=name, packages=_DEBIAN_PACKAGES[name]) for name in recipe.programs]
        system = Recipe("".join([*steps, _ADD_USER, _SWEEP]))
        tag = system.key(base)
        if self._find(f"{_REPOSITORY}:{tag}") is None:
            self._commit(base, tag, system.script, ".", tree, {"user": "0:0"})
        return f"{_REPOSITORY}:{tag}"

    def _commit(self, base: str, tag: str, script: str, folder: str, tree: Path, options: dict[str, Any]) -> None:
        indexes = index_settings()
        variables = indexes.variables(with_folders=False) | {name: f"{INPUTS}/{name}" for name in indexes.files}
        job = Job(["sh", "-ec", script], tree, lambda: self._settings.install_seconds, folder)
        with started(self._client, base, network_mode=self._install_network(), **options) as container:
            copy_in(container, tree, {f"{INPUTS}/{name}": file.read_bytes() for name, file in indexes.files.items()})
            require_installed(
                execute(self._client, container, replace(job, variables=variables), self._is_cancelled)[0]
            )
            container.commit(_REPOSITORY, tag)

    def _built(self, tree: Path) -> str:
        proxies = {name: value for name, value in os.environ.items() if name.upper().endswith("_PROXY")}
        image, _ = self._client.images.build(
            path=str(tree),
            dockerfile=self._settings.dockerfile,
            network_mode=self._install_network(),
            buildargs=proxies,
            rm=True,
            forcerm=True,
        )
        return str(image.id)

    def _pulled(self, name: str) -> str:
        try:
            return self._find(name) or str(self._client.images.pull(name).id)
        except APIError as error:
            raise SourceError(f"Docker cannot pull {name}; pull it yourself, or name another in lab.image.") from error

    def _find(self, name: str) -> str | None:
        try:
            return str(self._client.images.get(name).id)
        except ImageNotFound:
            return None

    def _install_network(self) -> str:
        """An engine that was started without a bridge has only the host's network to offer."""
        return "bridge" if any(each.name == "bridge" for each in self._client.networks.list()) else "host"

    def _remove_abandoned(self) -> None:
        """A crash between creating and starting a container is the one case that Docker does not tidy up."""
        for listed in self._client.api.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if time.time() - listed["Created"] > _ABANDONED_AFTER_SECONDS:
                with suppress(APIError):
                    self._client.api.remove_container(listed["Id"], v=True, force=True)


def _default_image(recipe: Recipe) -> str:
    if recipe.python is None:
        return "node:lts-slim" if "node" in recipe.programs else "debian:stable-slim"
    own = ".".join(platform.python_version_tuple()[:2])
    versions = [own, *(f"3.{minor}" for minor in range(14, 7, -1))]
    allowed = SpecifierSet(recipe.python)
    return f"python:{next((version for version in versions if allowed.contains(f'{version}.99')), own)}-slim"


@contextmanager
def _as_source_error() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise SourceError(f"Docker failed ({' '.join(str(error).split())[:300]}); check `docker info`.") from error
