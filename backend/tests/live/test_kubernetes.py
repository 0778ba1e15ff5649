"""Whole investigations against a real API server, under the read-only role of the manual."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.tools.live import live_logs
from inquest.tools.registry import Registry
from tests.support.approving import HARMLESS_CATALOGUE, approve
from tests.support.investigating import investigate, investigation_of
from tests.support.kubernetes import READER_TOKEN, kubernetes, now
from tests.support.live_services import workspace_with
from tests.support.waiting import wait_until

HEALTHY = {
    "phase": "Running",
    "conditions": [{"type": "Ready", "status": "True"}],
    "containerStatuses": [{"name": "app", "ready": True, "restartCount": 0, "state": {"running": {}}}],
}


def crashing(reason="Error", code=1):
    container = {
        "name": "app",
        "ready": False,
        "restartCount": 6,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"reason": reason, "exitCode": code, "finishedAt": now()}},
    }
    return {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [container]}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("kubernetes")) as started:
        yield started


@pytest.fixture(autouse=True)
def reader_token(monkeypatch):
    monkeypatch.setenv("KUBERNETES_TOKEN", READER_TOKEN)


def sources(cluster, namespace):
    table = {"url": cluster.url, "token_env": "KUBERNETES_TOKEN", "ca_file": cluster.ca_file}
    return {"kubernetes": {**table, "namespaces": [namespace], "timeout": 120}}


def call(sources, tool, **arguments):
    return Registry(workspace_with(sources)).call(ToolCall(tool=tool, arguments=arguments), "R1")


@pytest.fixture(scope="module")
def shop(cluster):
    """A crash loop after a rollout, and a later rollout that does no harm."""
    cluster.namespace("shop")
    variables = [{"name": "DB_PASSWORD", "value": "swordfish"}]
    old = cluster.rollout("shop", "checkout", 1, image="checkout:2.40", env=variables)
    variables = [{"name": "RATES_URL", "value": "rates:80"}, {"name": "DB_PASSWORD", "value": "opensesame"}]
    new = cluster.rollout("shop", "checkout", 2, image="checkout:2.41", env=variables)
    cluster.pod(old, HEALTHY)
    cluster.event(cluster.pod(new, crashing()), "BackOff", "Back-off restarting failed container app")
    cluster.previous_logs["checkout"] = "INFO starting\nFATAL unsupported scheme in RATES_URL\nINFO bye"
    cluster.rollout("shop", "search", 1, image="search:7")
    cluster.pod(cluster.rollout("shop", "search", 2, image="search:8"), HEALTHY)
    return sources(cluster, "shop")


def test_a_crash_loop_is_traced_to_its_rollout(cluster, shop):
    report = investigate("Checkout is down", sources=shop)
    cause = report.root_cause
    assert (cause.service, cause.kind, cause.commit) == ("checkout", "change", None)
    assert (cause.subjects["namespace"], cause.subjects["deployment"]) == ("shop", "checkout")
    assert "crash loop" in cause.summary
    assert "FATAL unsupported scheme in RATES_URL" in cause.summary
    assert "image from checkout:2.40 to checkout:2.41" in cause.summary
    assert "search" not in cause.summary
    assert all(
        f"kubectl --server {cluster.url}" in item.how_to_see for item in report.evidence if item.id in cause.evidence
    )
    assert {change.service for change in report.timeline if change.kind == "image"} == {"checkout", "search"}
    assert not re.search("swordfish|opensesame", report.model_dump_json())
    assert report.dropped == []


def test_a_rollback_that_did_not_help_is_said_not_to_have(shop):
    with investigation_of("Checkout is down", sources=shop, remediation=HARMLESS_CATALOGUE) as (context, started):
        action = approve(context, started).action
    assert (action.output, action.symptom) == ("shop/checkout", "persists")


def test_the_role_can_neither_write_nor_read_secrets(cluster):
    assert cluster.request("GET", "/api/v1/namespaces/shop/secrets", token=READER_TOKEN).status_code == 403
    assert cluster.request("DELETE", "/api/v1/namespaces/shop/pods", token=READER_TOKEN).status_code == 403


def test_the_tools_read_pods_and_logs_of_the_configured_namespaces_only(shop):
    pod = "checkout-che7d9f2-x2k4p"
    listed = call(shop, "list_pods", name="checkout").receipt.output
    assert f"Pod shop/{pod} Running on node-a, 0 of 1 ready, 6 restarts" in listed
    assert "BackOff on Pod" in listed
    assert "FATAL" in call(shop, "read_pod_log", pod=pod, previous=True).receipt.output
    assert "not configured" in call(shop, "read_pod_log", pod=pod, namespace="kube-system").receipt.output
    assert "Wrong arguments" in call(shop, "read_pod_log", pod="../secrets/db").receipt.output


def test_pod_logs_are_records_and_a_discarded_log_does_not_cost_the_others(cluster):
    cluster.namespace("jobs")
    for name, log in (("archiver", None), ("worker", "ERROR queue is gone")):
        cluster.pod(cluster.rollout("jobs", name, 1, image=name), crashing())
        cluster.previous_logs[name] = log
    [record] = live_logs(workspace_with(sources(cluster, "jobs"))).readings[0].items
    assert (record.service, record.level, record.message) == ("worker", "error", "queue is gone")
    assert record.fields["host"] == "node-a"


def test_the_log_of_a_failing_init_container_is_read(cluster):
    cluster.namespace("accounts")
    rollout = cluster.rollout("accounts", "users", 1, image="users:1")
    rollout["spec"]["template"]["spec"]["initContainers"] = [{"name": "migrate", "image": "users:1"}]
    [failing] = crashing()["containerStatuses"]
    cluster.pod(rollout, {"phase": "Pending", "initContainerStatuses": [{**failing, "name": "migrate"}]})
    cluster.previous_logs["users"] = "ERROR column email already exists"
    [record] = live_logs(workspace_with(sources(cluster, "accounts"))).readings[0].items
    assert (record.service, record.message) == ("users", "column email already exists")


def test_a_crash_loop_is_traced_to_its_config_map(cluster):
    cluster.namespace("billing")
    path = "/api/v1/namespaces/billing/configmaps"
    created = cluster.create(path, {"metadata": {"name": "limits"}, "data": {"POOL_SIZE": "5", "REGION": "eu"}})
    reads = {"envFrom": [{"configMapRef": {"name": "limits"}}]}
    cluster.rollout("billing", "invoices", 1, image="invoices:1", **reads)
    wait_until(lambda: now() > created["metadata"]["creationTimestamp"], "the API's clock, which counts seconds")
    cluster.patch(f"{path}/limits", {"data": {"POOL_SIZE": "five"}}, agent="argocd")
    cluster.pod(cluster.rollout("billing", "invoices", 2, image="invoices:2", **reads), crashing())
    cluster.previous_logs["invoices"] = "ValueError: POOL_SIZE must be a number"
    summary = investigate("Pods keep restarting", sources=sources(cluster, "billing")).root_cause.summary
    assert "ConfigMap limits, which invoices reads, was updated by argocd (its keys: POOL_SIZE)" in summary
    assert "invoices:2" not in summary


def test_kills_for_memory_are_traced_to_a_lowered_limit(cluster):
    cluster.namespace("media")
    cluster.rollout("media", "resizer", 1, image="resizer:1", resources={"limits": {"memory": "1Gi"}})
    lowered = cluster.rollout("media", "resizer", 2, image="resizer:1", resources={"limits": {"memory": "128Mi"}})
    cluster.pod(lowered, crashing("OOMKilled", 137))
    summary = investigate("The resizer returns 502", sources=sources(cluster, "media")).root_cause.summary
    assert "runs out of memory" in summary
    assert "limits.memory from 1Gi to 128Mi" in summary


def test_a_sick_node_outranks_a_rollout(cluster):
    cluster.namespace("feeds")
    cluster.node("node-b", {"type": "DiskPressure", "status": "True", "lastTransitionTime": now(), "reason": "NoSpace"})
    cluster.rollout("feeds", "importer", 1, image="importer:1")
    current = cluster.rollout("feeds", "importer", 2, image="importer:2")
    cluster.pod(current, HEALTHY)
    cluster.pod(current, crashing(), node="node-b", suffix="b7k2m")
    cause = investigate("The importer drops messages", sources=sources(cluster, "feeds")).root_cause
    assert "node node-b, which reports DiskPressure" in cause.summary
    assert cause.subjects["host"] == "node-b"
    assert "importer:2" not in cause.summary


def test_a_rollout_after_the_trouble_began_is_not_blamed(cluster):
    cluster.namespace("mail")
    cluster.rollout("mail", "sender", 1, image="sender:1")
    pod = cluster.pod(cluster.rollout("mail", "sender", 2, image="sender:2"), crashing())
    cluster.event(pod, "BackOff", "Back-off", time=f"{datetime.now(UTC) - timedelta(minutes=30):%Y-%m-%dT%H:%M:%SZ}")
    summary = investigate("The sender is down", sources=sources(cluster, "mail")).root_cause.summary
    assert "crash loop" in summary
    assert "sender:2" not in summary


def test_another_services_crash_loop_is_not_the_cause(shop):
    report = investigate("Search is slow", sources=shop)
    assert report.outcome == "inconclusive"


def test_the_wrong_namespace_and_expired_events_are_gaps(cluster, shop):
    report = investigate("Checkout is down", sources=sources(cluster, "default"))
    assert report.outcome == "inconclusive"
    assert any("has no pods" in gap.why for gap in report.gaps)
    yesterday = Incident(description="Checkout was down", since=datetime.now(UTC) - timedelta(days=1))
    report = investigate(yesterday, sources=shop)
    assert report.outcome == "inconclusive"
    assert "Kubernetes events have expired" in [gap.what for gap in report.gaps]


def test_a_stateful_set_that_cannot_pull_its_new_image_and_was_scaled(cluster):
    cluster.namespace("store")
    owner = [{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "ledger", "uid": "ledger"}]
    for number, image in enumerate(["ledger:4", "ledger:5-typo"], 1):
        spec = {"containers": [{"name": "app", "image": image}]}
        metadata = {"name": f"ledger-5c{number}", "labels": {"controller.kubernetes.io/hash": f"5c{number}"}}
        revision = {"metadata": {**metadata, "ownerReferences": owner}, "revision": number}
        revision["data"] = {"spec": {"template": {"$patch": "replace", "spec": spec}}}
        cluster.create("/apis/apps/v1/namespaces/store/controllerrevisions", revision)
    metadata = {"name": "ledger-0", "labels": {"controller-revision-hash": "ledger-5c2"}, "ownerReferences": owner}
    waiting = {"name": "app", "state": {"waiting": {"reason": "ImagePullBackOff"}}}
    cluster.create(
        "/api/v1/namespaces/store/pods", {"metadata": metadata, "spec": spec}, {"containerStatuses": [waiting]}
    )
    autoscaler = {"kind": "HorizontalPodAutoscaler", "metadata": {"name": "ledger", "namespace": "store"}}
    cluster.event(autoscaler, "SuccessfulRescale", "New size: 1", kind="Normal")
    report = investigate("The ledger is down", sources=sources(cluster, "store"))
    assert "StatefulSet ledger in namespace store cannot start (ImagePullBackOff)" in report.root_cause.summary
    assert "from ledger:4 to ledger:5-typo" in report.root_cause.summary
    assert [change.kind for change in report.timeline] == ["image", "scaling"]
