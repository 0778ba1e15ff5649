"""Small services of several shapes, which are really run to write their logs."""

import subprocess
import sys
import textwrap
from dataclasses import dataclass

from inquest.analysis.logs.survey import survey_logs
from inquest.domain.incident import Incident, Window
from inquest.settings.config import Config
from inquest.settings.lab import LabSettings
from inquest.settings.project import Project
from inquest.tools.logs import log_index
from inquest.tools.replay import find_reproduction
from inquest.tools.workspace import Workspace
from tests.support.investigating import ONSET
from tests.support.repos import RepoBuilder

# Each service's traffic script follows this, and calls `tick()` before each request or job.
_CLOCK = """
import logging, sys, time
now, make = float(sys.argv[1]), logging.getLogRecordFactory()
def tick():
    global now
    now += 20
def stamped(*arguments, **options):
    record = make(*arguments, **options)
    record.created = now
    return record
logging.setLogRecordFactory(stamped)
logging.Formatter.converter = time.gmtime
logging.basicConfig(stream=sys.stdout, level="INFO", format="%(asctime)s %(levelname)s %(name)s %(message)s")
logging.getLogger("httpx").disabled = logging.getLogger("httpx2").disabled = True
access = logging.getLogger("access")
def served(method, path, response):
    access.info('10.0.0.7 - "%s %s HTTP/1.1" %s', method, path, response.status_code)
    return response
"""


@dataclass
class Service:
    files: dict[str, str]
    traffic: str
    root: str = "."


@dataclass
class Outage:
    repo: RepoBuilder
    logs: object
    healthy: str
    culprit: str

    def replay(self, description, service=None, suspects=(), **project):
        # This interpreter's own pytest plugins would double the time that each run takes to start.
        lab = LabSettings(variables={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        project = Project(repo=self.repo.path, logs=[self.logs], python=sys.executable, lab=lab, **project)
        with Workspace(Config(), project, Incident(description=description), service=service) as workspace:
            survey = survey_logs(log_index(workspace), Window(since=ONSET, basis="given"))
            return find_reproduction(workspace, survey, list(suspects), self.healthy)


def outage(folder, service, *edits):
    """Run the service, deploy a commit with these (path, old, new) edits at ONSET, and run it again."""
    repo, logs = RepoBuilder(folder / "repo"), folder / "logs" / "service.log"
    files = {path: textwrap.dedent(text).lstrip("\n") for path, text in service.files.items()}
    healthy = repo.commit("Start the service", files)
    before = _traffic(repo, service, ONSET.timestamp() - 3600, folder / "before")
    for path, old, new in edits:
        assert old in files.setdefault(path, "")
        files[path] = files[path].replace(old, new)
    culprit = repo.commit("Tidy up", files)
    repo.commit("Describe the service", {"README.md": "A service.\n"})
    logs.parent.mkdir()
    logs.write_text(before + _traffic(repo, service, ONSET.timestamp(), folder / "after"))
    return Outage(repo, logs, healthy, culprit)


def _traffic(repo, service, start, data):
    data.mkdir()
    script = _CLOCK + textwrap.dedent(service.traffic)
    command = [sys.executable, "-B", "-c", script, str(start), str(data)]
    done = subprocess.run(command, cwd=repo.path / service.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
