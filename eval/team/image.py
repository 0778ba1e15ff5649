"""Builds the Dockerfile on a private engine, from base images made on this machine, and validates the compose file."""

import json
import os
import shutil
import ssl
from pathlib import Path

from harness.publishing import ROOT
from inquest.domain.evaluation import CaseRow
from team.installing import has_proven_fix, run_command
from tests.support.broken_shop import DESCRIPTION, BrokenShop
from tests.support.lab import BASE_IMAGE, docker_engine
from tests.support.waiting import require_program

# Stand-ins for the public images, which trust the certificates that this machine does.
_BASES = f"""
FROM {BASE_IMAGE} AS python
COPY certificates.crt /opt/certificates.crt
ENV SSL_CERT_FILE=/opt/certificates.crt PIP_CERT=/opt/certificates.crt NODE_EXTRA_CA_CERTS=/opt/certificates.crt

FROM python AS node
COPY node /usr/local/bin/node
COPY npm /usr/local/lib/npm
RUN ln --symbolic /usr/local/lib/npm/bin/npm-cli.js /usr/local/bin/npm
"""


def build_and_investigate(folder: Path) -> CaseRow:
    shop = BrokenShop(folder / "incident")
    (folder / "incident/inquest.toml").write_text('[projects.shop.lab]\nimage = "base-python"\n')
    with docker_engine() as address:

        def docker(*arguments: str | Path) -> str:
            return run_command("docker", *arguments, folder=folder, variables={"DOCKER_HOST": address})

        bases = _write_bases(folder / "bases")
        for name in ("python", "node"):
            docker("build", "--network=host", f"--target={name}", f"--tag=base-{name}", bases)
        images = ("--build-arg=BASE_IMAGE=base-python", "--build-arg=NODE_IMAGE=base-node")
        docker("build", "--network=host", *images, "--tag=inquest", ROOT)
        socket = Path(address.removeprefix("unix://"))
        printed = docker(
            *("run", "--rm", "--network=none", f"--group-add={socket.stat().st_gid}"),
            *(f"--volume={socket}:/var/run/docker.sock", f"--volume={folder}/incident:/incident:ro"),
            *("inquest", "investigate", DESCRIPTION, "--json", "--config=/incident/inquest.toml"),
            *("--repo=/incident/shop", "--logs=/incident/shop.log", "--repro=/incident/repro.py"),
        )
        size = int(docker("image", "inspect", "--format={{.Size}}", "inquest"))
    report = json.loads(printed)
    is_proven = has_proven_fix(report, shop)
    return CaseRow(
        id="image",
        values={"MiB": round(size / 2**20), "investigate proves the fix": is_proven},
        failures=[] if is_proven else [f"No proven fix: {' '.join(gap['why'] for gap in report['gaps'])}"],
    )


def validate_compose(folder: Path) -> CaseRow:
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text(f"POSTGRES_PASSWORD=example\nDOCKER_GID={os.getgid()}\n")
    services = json.loads(run_command(require_program("docker-compose"), "config", "--format=json", folder=folder))[
        "services"
    ]
    unchecked = [name for name in ("database", "server", "worker") if "healthcheck" not in services[name]]
    return CaseRow(
        id="compose", values={"services": len(services)}, failures=[f"{name} has no health check" for name in unchecked]
    )


def _write_bases(folder: Path) -> Path:
    folder.mkdir()
    (folder / "Dockerfile").write_text(_BASES)
    shutil.copy(
        ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt", folder / "certificates.crt"
    )
    shutil.copy(require_program("node"), folder / "node")
    shutil.copytree(Path(require_program("npm")).resolve().parents[1], folder / "npm")
    return folder
