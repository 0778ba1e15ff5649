"""Kubernetes: workloads, changes, events and container logs."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from inquest.analysis.platform.changes import find_changes
from inquest.analysis.platform.events import describe_event, first_seen, last_seen
from inquest.analysis.platform.health import find_sick_nodes, find_sick_workloads, last_words
from inquest.domain.errors import BadInputError, SourceError
from inquest.domain.evidence import ToolStatus
from inquest.domain.incident import Coverage, Gap
from inquest.domain.platform import PlatformChange, PlatformSurvey, SickWorkload
from inquest.settings.live import KubernetesSettings
from inquest.sources.http import well_formed
from inquest.sources.live.kubernetes import Cluster, Object, open_cluster, read_cluster, read_log, workload_of
from inquest.sources.live.readings import Period, iso
from inquest.tools.live import live_period
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace, once_per_run

_EVENT_LIFETIME = timedelta(hours=1)
"""The API server's default."""
_MAX_CHANGES = 40
_MAX_LAST_LOGS = 5
_MAX_LISTED = 60

_Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9.-]*$")]


def _is_configured(workspace: Workspace) -> bool:
    return workspace.project.sources.kubernetes is not None


def _settings(workspace: Workspace) -> KubernetesSettings:
    assert workspace.project.sources.kubernetes is not None
    return workspace.project.sources.kubernetes


@once_per_run
def _cluster(workspace: Workspace) -> Cluster:
    return read_cluster(_settings(workspace))


@tool("platform", available=_is_configured)
def survey_platform(workspace: Workspace) -> ToolResult:
    """Look for sick pods and nodes, rollouts, ConfigMap updates and scaling in Kubernetes."""
    settings, cluster, period = _settings(workspace), _cluster(workspace), live_period(workspace)
    place = f"Kubernetes at {settings.url}, namespace {', '.join(settings.namespaces)}"
    how_to_see = _kubectl(settings, "get pods,replicasets,configmaps,events,nodes -o yaml --show-managed-fields")
    gaps = [Gap(what="Kubernetes was read in part", why=notice) for notice in cluster.notices]
    if not cluster.pods:
        gaps.append(Gap(what="Kubernetes was empty", why=f"{place} has no pods; check the url and the namespaces."))
        return ToolResult("", "No pods", how_to_see, "empty", gaps=gaps)
    with well_formed("Kubernetes"):
        workloads = find_sick_workloads(cluster, period.start)
        survey = PlatformSurvey(
            coverage=[_coverage(cluster, place)],
            changes=_relevant(find_changes(cluster), workloads, period),
            workloads=workloads,
            nodes=find_sick_nodes(cluster),
        )
    gaps += _add_last_words(settings, workloads)
    kept_from = survey.coverage[0].start
    if kept_from and workspace.window.since and workspace.window.since < kept_from:
        why = f"The trouble began before {iso(kept_from)}, and Kubernetes keeps no older events or pod states."
        gaps.append(Gap(what="Kubernetes events have expired", why=why))
    summary = f"{len(workloads)} sick workloads, {len(survey.nodes)} node problems, {len(survey.changes)} changes"
    lines = [
        f"{place}: {len(cluster.pods)} pods at {iso(cluster.read_at)}; {summary}",
        *(quote for workload in workloads for quote in workload.quotes),
        *(node.quote for node in survey.nodes),
        *(change.quote for change in survey.changes),
    ]
    return ToolResult("\n".join(lines), summary, how_to_see, data=survey, gaps=gaps)


@tool("platform", available=_is_configured)
def list_pods(workspace: Workspace, name: str = "") -> ToolResult:
    """List the pods whose name holds this text, with their node, images and restarts, then the latest events."""
    cluster = _cluster(workspace)
    with well_formed("Kubernetes"):
        pods = [_describe_pod(pod) for pod in cluster.pods if name in pod["metadata"]["name"]]
        about = [event for event in cluster.events if name in event["involvedObject"]["name"]]
        events = [describe_event(event) for event in sorted(about, key=last_seen)]
    shown_pods, shown_events = pods[:_MAX_LISTED], events[-_MAX_LISTED:]
    summary = f"{len(shown_pods)} of {len(pods)} pods, {len(shown_events)} of {len(events)} events"
    how_to_see = _kubectl(_settings(workspace), "get pods,events -o wide")
    status: ToolStatus = "ok" if pods or events else "empty"
    return ToolResult("\n".join([summary, *shown_pods, *shown_events]), summary, how_to_see, status)


@tool("platform", available=_is_configured)
def read_pod_log(
    workspace: Workspace,
    pod: _Name,
    namespace: _Name | None = None,
    container: _Name | None = None,
    previous: bool = False,
    lines: Annotated[int, Field(ge=1, le=500)] = 80,
) -> ToolResult:
    """Read the last lines of a pod's log. With `previous`, those of the container that ended before this one."""
    settings = _settings(workspace)
    namespace = namespace or settings.namespaces[0]
    if namespace not in settings.namespaces:
        raise BadInputError(f"Namespace {namespace} is not configured; use one of: {', '.join(settings.namespaces)}.")
    with open_cluster(settings) as http:
        log = read_log(http, namespace, pod, container=container, previous=previous, tailLines=lines)
    flags = f"{f' -c {container}' if container else ''}{' --previous' if previous else ''} --tail {lines}"
    how_to_see = f"kubectl --server {settings.url} -n {namespace} logs {pod}{flags}"
    return ToolResult(log, f"The last {len(log.splitlines())} lines of {pod}", how_to_see, "ok" if log else "empty")


def _kubectl(settings: KubernetesSettings, arguments: str) -> str:
    return "; ".join(f"kubectl --server {settings.url} -n {name} {arguments}" for name in settings.namespaces)


def _coverage(cluster: Cluster, place: str) -> Coverage:
    return Coverage(
        source=place,
        kind="platform",
        start=min([cluster.read_at - _EVENT_LIFETIME, *map(first_seen, cluster.events)]),
        end=cluster.read_at,
        services=sorted({workload_of(pod)[1] for pod in cluster.pods}),
        records=len(cluster.pods) + len(cluster.events),
    )


def _relevant(changes: list[PlatformChange], sick: list[SickWorkload], period: Period) -> list[PlatformChange]:
    """The latest of the period, and at any age those that a sick workload still lives with."""
    recent = [change for change in changes if period.start <= change.time <= period.end][-_MAX_CHANGES:]
    return [
        change
        for change in changes
        if change in recent
        or any(
            (change.namespace, change.service) == (workload.namespace, workload.name)
            and (change.config_map or change.revision in workload.revisions)
            for workload in sick
        )
    ]


def _add_last_words(settings: KubernetesSettings, workloads: list[SickWorkload]) -> list[Gap]:
    gaps = []
    with open_cluster(settings) as http:
        for workload in [workload for workload in workloads if workload.container][:_MAX_LAST_LOGS]:
            pod = workload.pods[0]
            try:
                log = read_log(http, workload.namespace, pod, container=workload.container, previous=True, tailLines=80)
            except SourceError as error:
                gaps.append(Gap(what=f"The previous log of pod {pod}", why=str(error)))
                continue
            workload.last_words = last_words(log)
            if workload.last_words:
                workload.quotes.insert(1, f"Previous log of {pod}: {workload.last_words}")
    return gaps


def _describe_pod(pod: Object) -> str:
    metadata, spec, status = pod["metadata"], pod["spec"], pod.get("status", {})
    containers = status.get("containerStatuses", [])
    return (
        f"Pod {metadata['namespace']}/{metadata['name']} {status.get('phase')} on {spec.get('nodeName', 'no node')}, "
        f"{sum(container.get('ready', 0) for container in containers)} of {len(spec['containers'])} ready, "
        f"{sum(container.get('restartCount', 0) for container in containers)} restarts, "
        f"created {metadata['creationTimestamp']}, runs {', '.join(one['image'] for one in spec['containers'])}"
    )
