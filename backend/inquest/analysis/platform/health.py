"""Sick pods, grouped by their workload, and sick nodes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import get_args

from inquest.analysis.platform.events import describe_event, first_seen, last_seen
from inquest.domain.platform import Ailment, SickNode, SickWorkload
from inquest.sources.live.kubernetes import Cluster, Object, revision_of, workload_of
from inquest.sources.live.readings import from_iso, iso

_START_UP = timedelta(minutes=3)
"""How long a pod may be unready or unscheduled before that counts as an ailment."""
_LOOP_RESTARTS = 3
_MAX_QUOTES = 3
_STARTING = (None, "ContainerCreating", "PodInitializing")
_NODE_TROUBLE = re.compile(r"Pressure|Unavailable|Deadlock|Readonly|Corrupt|Frequent|Problem")
_LAST_WORDS = re.compile(r"(?i)error|fatal|panic|exception|cannot|failed|invalid|missing")


@dataclass
class _SickPod:
    pod: Object
    ailment: Ailment
    finding: str
    since: datetime | None
    container: str | None = None


def find_sick_workloads(cluster: Cluster, start: datetime) -> list[SickWorkload]:
    """Those that are sick now, or whose containers died after `start`."""
    workloads: defaultdict[tuple[str, str, str], list[Object]] = defaultdict(list)
    for pod in cluster.pods:
        if pod.get("status", {}).get("phase") != "Succeeded":
            workloads[pod["metadata"]["namespace"], *workload_of(pod)].append(pod)
    found = [_examine_workload(key, pods, cluster, start) for key, pods in sorted(workloads.items())]
    return [workload for workload in found if workload]


def find_sick_nodes(cluster: Cluster) -> list[SickNode]:
    found = []
    for node in cluster.nodes:
        for condition in filter(_is_trouble, node.get("status", {}).get("conditions", [])):
            name, since = node["metadata"]["name"], _transition(condition)
            state = "NotReady" if condition["type"] == "Ready" else condition["type"]
            quote = f"Node {name} reports {state}{f' since {iso(since)}' if since else ''}: {_message(condition)}"
            found.append(SickNode(name=name, condition=state, since=since, quote=quote))
    return found


def last_words(log: str) -> str:
    """The line with which a container most likely explained its end."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    return next((line for line in reversed(lines) if _LAST_WORDS.search(line)), "")[:300]


def _is_trouble(condition: Object) -> bool:
    if condition["type"] == "Ready":
        return bool(condition["status"] != "True")
    return condition["status"] == "True" and bool(_NODE_TROUBLE.search(condition["type"]))


def _examine_workload(
    key: tuple[str, str, str], pods: list[Object], cluster: Cluster, start: datetime
) -> SickWorkload | None:
    sick = [found for pod in pods if (found := _examine_pod(pod, start, cluster.read_at))]
    if not sick:
        return None
    sick.sort(key=lambda found: get_args(Ailment).index(found.ailment))
    namespace, kind, name = key
    names = [found.pod["metadata"]["name"] for found in sick]
    healthy = [pod for pod in pods if pod["metadata"]["name"] not in names and _is(pod, "Ready", "True")]
    warnings = [
        event
        for event in cluster.events
        if event.get("type") == "Warning"
        and (event["metadata"]["namespace"], event["involvedObject"]["name"]) in {(namespace, pod) for pod in names}
        and last_seen(event) >= start
    ]
    unready = [_transition(_is(found.pod, "Ready", "False") or {}) for found in sick]
    signs = [*(found.since for found in sick), *unready, *map(first_seen, warnings)]
    return SickWorkload(
        namespace=namespace,
        name=name,
        kind=kind,
        ailment=sick[0].ailment,
        finding=f"{sick[0].finding}, in {len(sick)} of its {len(pods)} pods",
        since=min(filter(None, signs), default=None),
        pods=names,
        container=sick[0].container,
        nodes=_distinct([found.pod["spec"].get("nodeName") for found in sick]),
        revisions=_distinct([revision_of(found.pod) for found in sick]),
        healthy_revisions=_distinct([revision_of(pod) for pod in healthy]),
        quotes=[*map(_describe, sick[:_MAX_QUOTES]), *map(describe_event, warnings[:_MAX_QUOTES])],
    )


def _examine_pod(pod: Object, start: datetime, now: datetime) -> _SickPod | None:
    status = pod.get("status", {})
    containers = status.get("initContainerStatuses", []) + status.get("containerStatuses", [])
    if found := next(filter(None, (_examine_container(pod, container, start) for container in containers)), None):
        return found
    if status.get("reason") == "Evicted":
        since = max(filter(None, map(_transition, status.get("conditions", []))), default=None)
        is_recent = since is not None and since >= start
        return _SickPod(pod, "evicted", f"is evicted ({_message(status)})", since) if is_recent else None
    if status.get("phase") == "Failed":
        return None
    stuck: list[tuple[str, Ailment, str]] = [
        ("PodScheduled", "unschedulable", "cannot be scheduled"),
        ("Ready", "not_ready", "is not ready"),
    ]
    for name, ailment, phrase in stuck:
        condition = _is(pod, name, "False")
        if condition and (since := _transition(condition)) and now - since > _START_UP:
            return _SickPod(pod, ailment, f"{phrase} ({_message(condition)})", since)
    return None


def _examine_container(pod: Object, status: Object, start: datetime) -> _SickPod | None:
    name, restarts, state = status["name"], status.get("restartCount", 0), status.get("state", {})
    waiting = state.get("waiting", {})
    is_backing_off = waiting.get("reason") == "CrashLoopBackOff"
    if not is_backing_off and waiting.get("reason") not in _STARTING:
        created = from_iso(pod["metadata"]["creationTimestamp"])
        return _SickPod(pod, "cannot_start", f"cannot start ({_message(waiting)})", created)
    death = state.get("terminated") or status.get("lastState", {}).get("terminated") or {}
    died = from_iso(death["finishedAt"]) if death.get("finishedAt") else None
    has_just_died = died is not None and died >= start
    if death.get("reason") == "OOMKilled" and (is_backing_off or has_just_died):
        finding = f"runs out of memory (container {name} OOMKilled, limit {_limit(pod, name)}, {restarts} restarts)"
        return _SickPod(pod, "out_of_memory", finding, died, name)
    if is_backing_off or (has_just_died and restarts >= _LOOP_RESTARTS and death.get("exitCode")):
        finding = f"is in a crash loop (container {name} exits with code {death.get('exitCode')}, {restarts} restarts)"
        return _SickPod(pod, "crash_loop", finding, died, name)
    return None


def _describe(sick: _SickPod) -> str:
    metadata, node = sick.pod["metadata"], sick.pod["spec"].get("nodeName")
    return f"Pod {metadata['namespace']}/{metadata['name']}{f' on node {node}' if node else ''} {sick.finding}"


def _limit(pod: Object, container: str) -> str:
    specs = {spec["name"]: spec for spec in pod["spec"].get("initContainers", []) + pod["spec"]["containers"]}
    return str(specs.get(container, {}).get("resources", {}).get("limits", {}).get("memory", "none"))


def _is(pod: Object, condition: str, status: str) -> Object | None:
    conditions = pod.get("status", {}).get("conditions", [])
    return next((found for found in conditions if (found["type"], found["status"]) == (condition, status)), None)


def _transition(condition: Object) -> datetime | None:
    return from_iso(condition["lastTransitionTime"]) if condition.get("lastTransitionTime") else None


def _message(state: Object) -> str:
    text = ": ".join(filter(None, [state.get("reason"), state.get("message")]))
    return " ".join(text.split()).rstrip(".") or "no reason given"


def _distinct(names: list[str | None]) -> list[str]:
    return sorted({name for name in names if name})
