"""A real Kubernetes API server. No controller runs, so a test writes what they would; the kubelet is a fake."""

import ssl
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx
import yaml

from tests.support.http import FakeServer, Reply
from tests.support.processes import running
from tests.support.waiting import free_port, require_program, wait_until

READER_TOKEN = "reader-token-0123456789"
_ADMIN_TOKEN = "admin-token-0123456789"
_READ_ONLY_ROLE = Path(__file__).parents[3] / "docs/examples/kubernetes-role.yaml"


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Cluster:
    def __init__(self, url, ca_file):
        self.url, self.ca_file = url, ca_file
        self._started = now()
        self.previous_logs = {}
        """By workload; None for one that the node has discarded."""
        self.kubelet = FakeServer(self._serve_log)

    def request(self, method, path, body=None, token=_ADMIN_TOKEN, agent="kubectl"):
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {token}", "Content-Type": f"application/{kind}", "User-Agent": agent}
        trust = ssl.create_default_context(cafile=self.ca_file)
        return httpx.request(method, self.url + path, json=body, headers=headers, verify=trust, timeout=60)

    def create(self, path, body, status=None):
        reply = self.request("POST", path, body)
        assert reply.is_success, reply.text
        if status:
            self.patch(f"{path}/{body['metadata']['name']}/status", {"status": status})
        return reply.json()

    def patch(self, path, body, agent="kubectl"):
        reply = self.request("PATCH", path, body, agent=agent)
        assert reply.is_success, reply.text

    def namespace(self, name):
        self.create("/api/v1/namespaces", {"metadata": {"name": name}})

    def node(self, name, *conditions):
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": httpx.URL(self.kubelet.url).port}},
            "conditions": [{"type": "Ready", "status": "True"}, *conditions],
        }
        self.create("/api/v1/nodes", {"metadata": {"name": name}}, status)

    def rollout(self, namespace, name, number, **container):
        labels = {"app": name, "pod-template-hash": f"{name[:3]}7d9f{number}"}
        template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", **container}]}}
        metadata = {
            "name": f"{name}-{labels['pod-template-hash']}",
            "labels": labels,
            "annotations": {"deployment.kubernetes.io/revision": str(number)},
            "ownerReferences": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": name, "uid": name}],
        }
        spec = {"selector": {"matchLabels": labels}, "template": template}
        return self.create(f"/apis/apps/v1/namespaces/{namespace}/replicasets", {"metadata": metadata, "spec": spec})

    def pod(self, replica_set, status, node="node-a", suffix="x2k4p"):
        owner, template = replica_set["metadata"], replica_set["spec"]["template"]
        metadata = {
            "name": f"{owner['name']}-{suffix}",
            "labels": template["metadata"]["labels"],
            "ownerReferences": [
                {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner["name"], "uid": owner["uid"]}
            ],
        }
        body = {"metadata": metadata, "spec": {**template["spec"], "nodeName": node}}
        return self.create(f"/api/v1/namespaces/{owner['namespace']}/pods", body, status)

    def event(self, thing, reason, message, kind="Warning", time=None):
        name, namespace = thing["metadata"]["name"], thing["metadata"]["namespace"]
        body = {
            "metadata": {"generateName": name},
            "involvedObject": {"kind": thing["kind"], "name": name, "namespace": namespace},
            "type": kind,
            "reason": reason,
            "message": message,
            "firstTimestamp": time or now(),
            "lastTimestamp": now(),
        }
        self.create(f"/api/v1/namespaces/{namespace}/events", body)

    def _serve_log(self, request):
        workload = request.path.split("/")[3].split("-")[0]
        if "previous" in request.query and self.previous_logs.get(workload, "") is None:
            return Reply("previous terminated container not found", 400)
        lines = self.previous_logs.get(workload, "").splitlines() if "previous" in request.query else []
        stamp = f"{self._started} " if "timestamps" in request.query else ""
        return Reply("".join(f"{stamp}{line}\n" for line in lines))


@contextmanager
def kubernetes(folder):
    """The reader's token is bound to the role that the manual gives."""
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    cluster = Cluster(f"https://127.0.0.1:{port}", folder / "apiserver.crt")
    (folder / "tokens.csv").write_text(
        f"{_ADMIN_TOKEN},admin,1,system:masters\n{READER_TOKEN},system:serviceaccount:default:inquest,2\n"
    )
    (folder / "accounts.key").write_bytes(_signing_key())
    store = [
        require_program("etcd"),
        *(f"--data-dir={folder}/etcd", "--unsafe-no-fsync"),
        *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}"),
        *(f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"),
    ]
    api = [
        require_program("kube-apiserver"),
        *(f"--etcd-servers={etcd}", f"--cert-dir={folder}", f"--secure-port={port}", "--bind-address=127.0.0.1"),
        *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
        *(f"--token-auth-file={folder}/tokens.csv", "--authorization-mode=RBAC", "--service-account-issuer=inquest"),
        f"--service-account-key-file={folder}/accounts.key",
        f"--service-account-signing-key-file={folder}/accounts.key",
        *("--disable-admission-plugins=ServiceAccount", "--kubelet-preferred-address-types=InternalIP"),
    ]
    with ExitStack() as stack:
        stack.enter_context(running(store, folder / "etcd.log", lambda: httpx.get(f"{etcd}/health").is_success))
        stack.enter_context(running(api, folder / "api.log", lambda: cluster.request("GET", "/readyz").is_success))
        cluster.kubelet.use_tls(cluster.ca_file, folder / "apiserver.key")
        stack.enter_context(cluster.kubelet)
        for thing in yaml.safe_load_all(_READ_ONLY_ROLE.read_text()):
            if thing["kind"].startswith("ClusterRole"):
                cluster.create(f"/apis/{thing['apiVersion']}/{thing['kind'].lower()}s", thing)
        wait_until(lambda: cluster.request("GET", "/api/v1/nodes", token=READER_TOKEN).is_success, "the role")
        cluster.node("node-a")
        yield cluster


def _signing_key():
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
