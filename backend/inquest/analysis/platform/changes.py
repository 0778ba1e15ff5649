"""Rollouts, ConfigMap updates and scaling: changes that have no commit in the application."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from inquest.analysis.platform.events import last_seen
from inquest.domain.masking import mask_json
from inquest.domain.platform import PlatformChange
from inquest.sources.live.kubernetes import Cluster, Object, revision_of, workload_of
from inquest.sources.live.readings import from_iso, iso

_MAX_DIFFERENCES = 6
_MAX_VALUE_CHARACTERS = 120
_REVISION = "deployment.kubernetes.io/revision"
_SCALING_REASONS = ("ScalingReplicaSet", "SuccessfulRescale")


def find_changes(cluster: Cluster) -> list[PlatformChange]:
    """Oldest first."""
    changes = [*_rollouts(cluster), *_config_updates(cluster), *_scalings(cluster)]
    for change in changes:
        change.quote = f"{iso(change.time)} {change.namespace}: {change.summary}"
    return sorted(changes, key=lambda change: change.time)


def _rollouts(cluster: Cluster) -> Iterator[PlatformChange]:
    histories: defaultdict[tuple[str, str, str], list[Object]] = defaultdict(list)
    for revision in cluster.replica_sets + cluster.controller_revisions:
        for owner in revision["metadata"].get("ownerReferences", []):
            histories[revision["metadata"]["namespace"], owner["kind"], owner["name"]].append(revision)
    for (namespace, kind, name), history in histories.items():
        for old, new in pairwise(sorted(history, key=_number)):
            differences = _differences(_template(old), _template(new))
            shown = list(differences.values())[:_MAX_DIFFERENCES]
            shown += [f"and {len(differences) - len(shown)} more"] if len(differences) > len(shown) else []
            yield PlatformChange(
                kind="image" if any(path.endswith(".image") for path in differences) else "deploy",
                time=_rolled_out(new, old, cluster),
                summary=f"{kind} {name} rolled out revision {_number(new)} ({'; '.join(shown) or 'same template'})",
                service=name,
                namespace=namespace,
                revision=revision_of(new),
            )


def _number(revision: Object) -> int:
    return int(revision.get("revision") or revision["metadata"].get("annotations", {}).get(_REVISION, 0))


def _template(revision: Object) -> Object:
    template: Object = revision.get("data", revision).get("spec", {}).get("template", {})
    return template


def _rolled_out(new: Object, old: Object, cluster: Cluster) -> datetime:
    created = _created(new)
    if created >= _created(old):
        return created
    # A rollback takes up an older object again, so only its pods tell when.
    return min((_created(pod) for pod in cluster.pods if revision_of(pod) == revision_of(new)), default=_created(old))


def _created(thing: Object) -> datetime:
    return from_iso(thing["metadata"]["creationTimestamp"])


def _differences(old: Object, new: Object) -> dict[str, str]:
    before, after = dict(_leaves(old.get("spec", {}))), dict(_leaves(new.get("spec", {})))
    before |= _leaves(old.get("metadata", {}).get("annotations", {}), "annotations")
    after |= _leaves(new.get("metadata", {}).get("annotations", {}), "annotations")
    changed = [path for path in before | after if before.get(path) != after.get(path)]
    changed.sort(key=lambda path: not path.endswith(".image"))
    return {
        path: f"{path} from {_shown(path, before.get(path))} to {_shown(path, after.get(path))}" for path in changed
    }


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Lists of named things, such as containers and variables, are compared by name and not by position."""
    if isinstance(value, list) and all(isinstance(item, dict) and "name" in item for item in value):
        value = {item["name"]: {key: part for key, part in item.items() if key != "name"} for item in value}
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, path if key == "value" else f"{path}.{key}".lstrip("."))
    else:
        yield path, " ".join(" ".join(map(str, value)).split() if isinstance(value, list) else str(value).split())


def _shown(path: str, value: str | None) -> str:
    # The sentence parts a value from its name, by which masking would know it for a secret.
    return "unset" if value is None else str(mask_json({path: value})[path])[:_MAX_VALUE_CHARACTERS]


def _config_updates(cluster: Cluster) -> Iterator[PlatformChange]:
    users: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for pod in cluster.pods:
        for name in _config_maps_in(pod["spec"]):
            users[pod["metadata"]["namespace"], name].add(workload_of(pod)[1])
    for config_map in cluster.config_maps:
        metadata = config_map["metadata"]
        # The API keeps no history, only when each writer last changed which keys.
        writes = [write for write in metadata.get("managedFields", []) if "f:data" in write.get("fieldsV1", {})]
        last: Object = max(writes, key=lambda write: write.get("time", ""), default={})
        if last.get("time", "") <= metadata["creationTimestamp"]:
            continue
        keys = ", ".join([key[2:] for key in last["fieldsV1"]["f:data"] if key != "."][:_MAX_DIFFERENCES])
        for workload in sorted(users[metadata["namespace"], metadata["name"]]):
            yield PlatformChange(
                kind="config",
                time=from_iso(last["time"]),
                summary=f"ConfigMap {metadata['name']}, which {workload} reads, was updated by "
                f"{last.get('manager', 'an unnamed client')} (its keys: {keys})",
                service=workload,
                namespace=metadata["namespace"],
                config_map=metadata["name"],
            )


def _config_maps_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _config_maps_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in ("configMap", "configMapRef", "configMapKeyRef"):
                yield item.get("name", "")
            else:
                yield from _config_maps_in(item)


def _scalings(cluster: Cluster) -> Iterator[PlatformChange]:
    for event in cluster.events:
        if event.get("reason") in _SCALING_REASONS:
            subject = event["involvedObject"]
            yield PlatformChange(
                kind="scaling",
                time=last_seen(event),
                summary=f"{subject['kind']} {subject['name']}: {' '.join(event.get('message', '').split())}",
                service=subject["name"],
                namespace=event["metadata"]["namespace"],
            )
