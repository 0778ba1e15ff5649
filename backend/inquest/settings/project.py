"""One project: a repository, its services and its sources."""

import posixpath
import re
from typing import Annotated

from pydantic import AfterValidator, field_validator

from inquest.settings.alerts import AlertRouting
from inquest.settings.ask import AskSettings
from inquest.settings.github import GitHubSettings
from inquest.settings.lab import LabSettings
from inquest.settings.live import LiveSources
from inquest.settings.mcp import McpServer
from inquest.settings.remediation import RemediationSettings
from inquest.settings.section import ConfiguredPath, Section


def _within_repository(path: str) -> str:
    plain = posixpath.normpath(path)
    if plain.split("/")[0] in ("", "..", "~"):
        raise ValueError("give the path from the top of the repository, such as services/billing")
    return plain


_RepositoryPath = Annotated[str, AfterValidator(_within_repository)]


class Service(Section):
    root: _RepositoryPath = "."
    shared: list[_RepositoryPath] = []
    """Paths outside the root whose changes can affect it."""
    names: list[str] = []
    """What telemetry calls it."""
    test_command: str | None = None
    lab: LabSettings | None = None
    """Replaces the project's lab table for this service."""


class Example(Section):
    """An incident that the web app offers as a starting point."""

    title: str
    description: str


class Project(Section):
    name: str = "default"
    repo: ConfiguredPath | None = None
    url: str | None = None
    """A git URL, of which Inquest keeps a mirror that it refreshes before each run."""
    url_token_env: str | None = None
    """The environment variable that holds a token for `url`, where git has no credentials of its own."""
    further_repos: list[ConfiguredPath] = []
    """Repositories, such as GitOps ones, whose commits join the timeline."""
    revision: str | None = None
    logs: list[ConfiguredPath] = []
    metrics: list[ConfiguredPath] = []
    traces: list[ConfiguredPath] = []
    topology: ConfiguredPath | None = None
    docs: list[ConfiguredPath] = []
    db: str | None = None
    db_env: str | None = None
    """The environment variable that holds the database's URL, in place of `db`."""
    timezone: str | None = None
    repro: ConfiguredPath | None = None
    test_command: str | None = None
    python: ConfiguredPath | None = None
    services: dict[str, Service] = {}
    examples: list[Example] = []
    lab: LabSettings = LabSettings()
    sources: LiveSources = LiveSources()
    mcp: dict[str, McpServer] = {}
    github: GitHubSettings | None = None
    remediation: RemediationSettings = RemediationSettings()
    alerts: AlertRouting = AlertRouting()
    ask: AskSettings = AskSettings()

    @field_validator("url")
    @classmethod
    def _holds_no_credential(cls, url: str | None) -> str | None:
        if url and re.match(r"https?://[^/]*@", url):
            raise ValueError("it holds a credential; take that out, and name its variable in url_token_env")
        return url
