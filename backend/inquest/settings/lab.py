"""How a project is built and tested in the sandbox."""

from typing import Literal, Self

from pydantic import Field, model_validator

from inquest.settings.section import ConfiguredPath, Section


class ThrowawayService(Section):
    """A server that starts empty inside the sandbox for each trial."""

    kind: Literal["postgresql", "redis", "command"]
    command: str | None = None
    """For the kind `command`: a shell command that runs the server in the foreground."""
    ready: str | None = None
    """For the kind `command`: a shell command that succeeds once the server answers."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.kind == "command") != bool(self.command and self.ready):
            raise ValueError('`command` and `ready` belong together, and only to kind = "command"')
        return self


class LabSettings(Section):
    """The [projects.NAME.lab] table."""

    image: str | None = None
    """The base image. Naming one selects Docker."""
    dockerfile: str | None = None
    """The project's own Dockerfile, as a path in the repository, which then builds the base image."""
    install: list[str] = []
    """Shell commands that replace the detected installation. They alone have a network, and are cached."""
    install_inputs: list[str] = []
    """Files whose change makes `install` run again, besides the manifests and locks that Inquest knows."""
    setup: list[str] = []
    """Shell commands that run before each trial, once the services answer."""
    services: list[ThrowawayService] = []
    variables: dict[str, str] = {}
    import_paths: list[str] = []
    """Further folders for PYTHONPATH, relative to the repository."""
    mounts: list[ConfiguredPath] = []
    """Folders of this machine that bubblewrap shows read-only. The `bin` of each joins the PATH."""
    junit_xml: str | None = None
    """Where the test command writes JUnit XML: a path or shell pattern, relative to the service's root."""
    trial_seconds: float = Field(default=60, gt=0)
    suite_seconds: float = Field(default=1800, gt=0)
    install_seconds: float = Field(default=900, gt=0)
    search_seconds: float = Field(default=30, gt=0)
    """How long to guess at a revert, and then to make it smaller. Finding a gentler one may take half as long."""
    memory_mb: int = Field(default=4096, ge=32)
    processes: int = Field(default=512, ge=16)
    parallel: int = Field(default=2, ge=1)
