"""A laboratory on a test's own repository, and a Docker engine of the tests' own."""

import os
import subprocess
import tempfile
import textwrap
from contextlib import contextmanager, suppress
from pathlib import Path

from inquest.domain.incident import Incident
from inquest.domain.lab import Reproduction
from inquest.settings.config import Config
from inquest.settings.lab import LabSettings
from inquest.settings.project import Project
from inquest.tools.lab import laboratory
from inquest.tools.workspace import Workspace
from tests.support.waiting import RIGS, absent, require_program, wait_until

BASE_IMAGE = "inquest-test-base:latest"


def script(source, filename="repro.py", origin="user", **fields):
    return Reproduction(origin=origin, filename=filename, source=textwrap.dedent(source).lstrip("\n"), **fields)


@contextmanager
def laboratory_of(path, lab=None, workspace=None, **project):
    """The search's clock is all but switched off, so that a busy machine finds what an idle one does."""
    settings = LabSettings.model_validate({"search_seconds": 3600, **(lab or {})})
    project = Project(repo=path, lab=settings, **project)
    with Workspace(Config(), project, Incident(description="A test"), **(workspace or {})) as opened:
        yield laboratory(opened)


@contextmanager
def docker_engine():
    """Yields the address of a private engine that holds BASE_IMAGE. It touches no network setting of the machine."""
    import docker

    dockerd, image = require_program("dockerd"), RIGS / "sandbox-image.tar"
    if os.geteuid() != 0 or not image.exists():
        absent("The Docker tests need root, and the image that scripts/rigs/sandbox_image.sh builds")
    with tempfile.TemporaryDirectory(prefix="dockerd-", ignore_cleanup_errors=True) as folder:
        address, log = f"unix://{folder}/docker.sock", Path(folder, "log")
        Path(folder, "daemon.json").write_text("{}")
        options = ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false", f"--host={address}"]
        places = {"data-root": "data", "exec-root": "run", "pidfile": "pid", "config-file": "daemon.json"}
        options += [f"--{option}={folder}/{name}" for option, name in places.items()]
        with log.open("wb") as output, subprocess.Popen([dockerd, *options], stdout=output, stderr=output) as daemon:

            def connect():
                assert daemon.poll() is None, log.read_text()[-2000:]
                with suppress(docker.errors.DockerException):
                    return docker.DockerClient(address, timeout=300)

            try:
                client = wait_until(connect, "dockerd")
                client.api.import_image_from_file(str(image), *BASE_IMAGE.split(":"))
                client.close()
                yield address
            finally:
                daemon.terminate()
                daemon.wait()
                # dockerd leaves its handle on the host's network mounted.
                subprocess.run(["umount", f"{folder}/run/netns/default"], capture_output=True)
