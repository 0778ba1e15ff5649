"""The Kubernetes API. It lists a fixed set of resources; Secrets are not among them."""

from collections.abc import Container
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from inquest.domain.errors import SourceError
from inquest.domain.logs import LogRecord
from inquest.domain.masking import register_secret
from inquest.settings.live import KubernetesSettings
from inquest.sources.http import HttpSource, Page, collect, well_formed
from inquest.sources.live.entries import Entry, records_of
from inquest.sources.live.readings import Period, connect, from_iso, iso

Object = dict[str, Any]

_MAX_OBJECTS = 5_000
_PAGE_SIZE = 500
_MAX_LOGS = 40
_MAX_LOG_BYTES = 4 * 2**20
_REVISION_LABELS = ("pod-template-hash", "controller-revision-hash", "controller.kubernetes.io/hash")
# A ConfigMap's values are not needed, and some teams keep secrets in them.
_ONLY_METADATA = {"Accept": "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}


@dataclass
class Cluster:
    """The watched namespaces at one moment."""

    read_at: datetime
    pods: list[Object] = field(default_factory=list)
    events: list[Object] = field(default_factory=list)
    replica_sets: list[Object] = field(default_factory=list)
    controller_revisions: list[Object] = field(default_factory=list)
    config_maps: list[Object] = field(default_factory=list)
    nodes: list[Object] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def open_cluster(settings: KubernetesSettings) -> HttpSource:
    if settings.token_file is None:
        return connect("Kubernetes", settings)
    try:
        token = settings.token_file.read_text().strip()
    except (OSError, UnicodeDecodeError) as error:
        raise SourceError(f"Cannot read the Kubernetes token ({error}); check token_file.") from error
    register_secret(token)
    headers = {**settings.headers, "Authorization": f"Bearer {token}"}
    return connect("Kubernetes", settings.model_copy(update={"headers": headers}))


def read_cluster(settings: KubernetesSettings) -> Cluster:
    """Pods must be readable. Whatever else the role may not list becomes a notice."""
    cluster = Cluster(datetime.now(UTC))
    with open_cluster(settings) as http:
        optional: list[tuple[list[Object], str]] = [(cluster.nodes, "/api/v1/nodes")]
        for namespace in settings.namespaces:
            core, apps = f"/api/v1/namespaces/{namespace}", f"/apis/apps/v1/namespaces/{namespace}"
            cluster.pods += _list(http, f"{core}/pods", cluster.notices)
            optional += [
                (cluster.events, f"{core}/events"),
                (cluster.config_maps, f"{core}/configmaps"),
                (cluster.replica_sets, f"{apps}/replicasets"),
                (cluster.controller_revisions, f"{apps}/controllerrevisions"),
            ]
        for objects, path in optional:
            try:
                objects += _list(http, path, cluster.notices)
            except SourceError as error:
                cluster.notices.append(f"{path.rpartition('/')[2]}: {error}")
    return cluster


def read_log(
    http: HttpSource, namespace: str, pod: str, accept: Container[int] = (), **options: str | int | bool | None
) -> str:
    path = f"/api/v1/namespaces/{quote(namespace, safe='')}/pods/{quote(pod, safe='')}/log"
    return http.request("GET", path, params={**options, "limitBytes": _MAX_LOG_BYTES}, accept=accept).text


def read_logs(settings: KubernetesSettings, period: Period, limit: int) -> Page[LogRecord]:
    """The logs of running containers and of those that they replaced, the most restarted first."""
    found: Page[Entry] = Page()
    with open_cluster(settings) as http, well_formed(http.name):
        pods = [
            pod for name in settings.namespaces for pod in _list(http, f"/api/v1/namespaces/{name}/pods", found.notices)
        ]
        logs = [
            (pod, status, previous)
            for pod in pods
            for status in _logging_containers(pod)
            for previous, exists in ((True, status.get("lastState")), (False, "waiting" not in status.get("state", {})))
            if exists
        ]
        logs.sort(key=lambda log: -log[1].get("restartCount", 0))
        if len(logs) > _MAX_LOGS:
            found.notices.append(f"Only {_MAX_LOGS} of {len(logs)} container logs were read; add a log service.")
        share = max(1, limit // max(1, len(logs[:_MAX_LOGS])))
        for pod, status, previous in logs[:_MAX_LOGS]:
            try:
                entries = _entries(http, pod, status["name"], previous, period, share)
            except SourceError as error:
                # A node that does not answer for one log will not for the next, and each try costs a time-out.
                found.notices.append(f"The logs from pod {pod['metadata']['name']} on were not read. {error}")
                break
            found.items += [entry for entry in entries if entry.time < period.end]
            if len(entries) >= share:
                found.notices.append(f"Only the last {share:,} lines of each container were read; raise max_records.")
    return Page(records_of("Kubernetes", found.items), None, list(dict.fromkeys(found.notices)))


def workload_of(pod: Object) -> tuple[str, str]:
    """The kind and the name of what runs this pod."""
    metadata = pod["metadata"]
    owner = next(iter(metadata.get("ownerReferences", [])), {"kind": "Pod", "name": metadata["name"]})
    if owner["kind"] == "ReplicaSet" and (revision := revision_of(pod)):
        return "Deployment", owner["name"].removesuffix(f"-{revision}")
    return owner["kind"], owner["name"]


def revision_of(thing: Object) -> str | None:
    """The hash that joins a pod to its ReplicaSet or ControllerRevision."""
    labels = thing["metadata"].get("labels", {})
    return next((labels[name].rpartition("-")[2] for name in _REVISION_LABELS if name in labels), None)


def _logging_containers(pod: Object) -> list[Object]:
    """An init container counts once it has failed: its log is then the only one that the pod has."""
    status = pod.get("status", {})
    failing = [one for one in status.get("initContainerStatuses", []) if one.get("restartCount")]
    return [*failing, *status.get("containerStatuses", [])]


def _list(http: HttpSource, path: str, notices: list[str]) -> list[Object]:
    found = collect(partial(_page, http, path), _MAX_OBJECTS)
    notices += found.notices
    if found.more:
        notices.append(f"Only the first {len(found.items):,} of {path} were read.")
    return found.items


def _page(http: HttpSource, path: str, cursor: str | None, _: int) -> Page[Object]:
    headers = _ONLY_METADATA if path.endswith("/configmaps") else None
    reply = http.decode(http.request("GET", path, params={"limit": _PAGE_SIZE, "continue": cursor}, headers=headers))
    with well_formed(http.name):
        return Page(list(reply["items"] or []), reply["metadata"].get("continue") or None)


def _entries(http: HttpSource, pod: Object, container: str, previous: bool, period: Period, lines: int) -> list[Entry]:
    name = pod["metadata"]["name"]
    text = read_log(
        http,
        pod["metadata"]["namespace"],
        name,
        accept=(400, 404),
        container=container,
        previous=previous,
        timestamps=True,
        sinceTime=iso(period.start),
        tailLines=lines,
    )
    fields = {"pod": name, "host": pod["spec"].get("nodeName")}
    # When a log is gone, the answer says so in a line that has no time.
    stamped = [line.partition(" ") for line in text.split("\n") if line[:4].isdigit() and " " in line]
    return [
        Entry(from_iso(time), line, workload_of(pod)[1], None, fields, f"{name}/{container}/{previous}")
        for time, _, line in stamped
    ]
