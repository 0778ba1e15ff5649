"""What a survey finds on the platform that runs the services."""

from datetime import datetime
from typing import Literal

from inquest.domain.base import Model
from inquest.domain.changes import Change
from inquest.domain.incident import Coverage

Ailment = Literal["out_of_memory", "crash_loop", "cannot_start", "unschedulable", "evicted", "not_ready"]
"""The most telling first."""


class PlatformChange(Change):
    """A rollout, a ConfigMap update or a change of scale. `service` is the workload that it reaches."""

    namespace: str = ""
    revision: str | None = None
    """For a rollout: what its pods are marked with."""
    config_map: str | None = None
    quote: str = ""
    """The line of the survey's output that shows it."""


class SickWorkload(Model):
    namespace: str
    name: str
    kind: str = "Deployment"
    ailment: Ailment
    finding: str
    """What is wrong with it, in a concrete phrase."""
    since: datetime | None = None
    """The earliest sign of it. The platform keeps only a container's last exit, so it may have begun sooner."""
    pods: list[str] = []
    nodes: list[str] = []
    revisions: list[str] = []
    """The rollouts that the sick pods belong to."""
    healthy_revisions: list[str] = []
    container: str | None = None
    """The one that died."""
    last_words: str = ""
    """The most telling line of the log of the container that ended."""
    quotes: list[str] = []


class SickNode(Model):
    name: str
    condition: str
    since: datetime | None = None
    quote: str = ""


class PlatformSurvey(Model):
    coverage: list[Coverage] = []
    changes: list[PlatformChange] = []
    """Oldest first."""
    workloads: list[SickWorkload] = []
    nodes: list[SickNode] = []


class Finding(Model):
    claim: str
    quote: str


class SecondOpinion(Model):
    """What another investigator claims, before anything has checked it."""

    findings: list[Finding] = []
