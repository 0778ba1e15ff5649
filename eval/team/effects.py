"""A pull request and a remediation that take effect and then hang, which is the worst moment for a worker to die."""

import json
import sys
import threading

from team.cluster import Cluster
from tests.support.github import TOKEN, FakeGitHub
from tests.support.http import FakeServer, Reply, Request
from tests.support.investigating import write_log

_CALL_FIREWALL = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1] + '/' + sys.argv[2])"


class Effects:
    """Adds GitHub to the cluster's project `shop`, and a project `attacked` whose remedy calls a firewall."""

    def __init__(self, cluster: Cluster, settings: str) -> None:
        self.released = threading.Event()
        self._github = cluster.enter_context(FakeGitHub(cluster.home.parent / "github", cluster.shop.repo.path))
        self._answer_as_github = self._github.answer
        self._github.answer = self._hang_after_pull_request
        self._firewall = cluster.enter_context(FakeServer(self._hang))
        cluster.callback(self.released.set)
        cluster.variables["GITHUB_TOKEN"] = TOKEN
        log = write_log(cluster.home.parent / "auth.log", "WARNING Failed password for admin from 203.0.113.9 port 22")
        github = "\n".join(f"{key} = {json.dumps(value)}" for key, value in self._github.settings.items())
        command = [sys.executable, "-c", _CALL_FIREWALL, self._firewall.url, "{address}"]
        cluster.configure(f"""
            {settings}
            [projects.shop.github]
            {github}
            [projects.attacked]
            logs = ["{log}"]
            remediation.execute = true
            remediation.commands.block = {{ title = "Block", causes = ["traffic"], run = {json.dumps(command)} }}
        """)

    @property
    def counts(self) -> list[int]:
        """How often a pull request was asked for, and how often the command ran."""
        return [sum(path.endswith("/pulls") for path in self._github.writes), len(self._firewall.requests)]

    @property
    def have_begun(self) -> bool:
        return bool(self._github.pulls and self._firewall.requests)

    def _hang(self, _: Request) -> Reply:
        self.released.wait()
        return Reply({})

    def _hang_after_pull_request(self, request: Request) -> Reply:
        reply: Reply = self._answer_as_github(request)
        if request.method == "POST" and request.path.endswith("/pulls"):
            self.released.wait()
        return reply
