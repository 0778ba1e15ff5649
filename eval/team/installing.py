"""Installs Inquest as a user would, away from the checkout, and has it do the main job."""

import json
import os
import resource
import statistics
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
from uv import find_uv_bin

from harness.publishing import ROOT
from inquest.domain.errors import InquestError
from inquest.domain.evaluation import CaseRow
from inquest.domain.report import Report
from tests.support.broken_shop import DESCRIPTION, BrokenShop
from tests.support.server import InquestServer

_MUST_HOLD = ("api/static/index.html", "store/migrations/env.py", "agent/model/prompts/", "lab/probes/")


def run_command(*command: str | Path, folder: Path, variables: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=folder, env={**os.environ, **(variables or {})}, capture_output=True, text=True)
    if done.returncode:
        raise InquestError(f"{Path(command[0]).name} {command[1]} failed: {(done.stdout + done.stderr)[-1500:]}")
    return done.stdout


def from_wheel(folder: Path) -> CaseRow:
    run_command(find_uv_bin(), "build", "--wheel", f"--out-dir={folder}", ROOT, folder=folder)
    wheel = next(folder.glob("*.whl"))
    with zipfile.ZipFile(wheel) as archive:
        missing = [part for part in _MUST_HOLD if not any(part in name for name in archive.namelist())]
    row = _install_and_use("wheel", str(wheel), folder)
    row.failures += [f"The wheel lacks {part}" for part in missing]
    return row


def from_git_url(folder: Path) -> CaseRow:
    run_command("git", "clone", "--quiet", ROOT, "clone", folder=folder)
    return _install_and_use("git-url", f"git+{(folder / 'clone').as_uri()}", folder)


def _install_and_use(name: str, requirement: str, folder: Path) -> CaseRow:
    environment, uv = folder / "environment", find_uv_bin()
    run_command(uv, "venv", "--no-project", f"--python={sys.executable}", environment, folder=folder)
    run_command(uv, "pip", "install", f"--python={environment}", requirement, folder=folder)
    packages = json.loads(run_command(uv, "pip", "list", f"--python={environment}", "--format=json", folder=folder))
    size = sum(file.stat().st_size for file in environment.rglob("*") if file.is_file() and not file.is_symlink())

    shop, inquest, home = BrokenShop(folder), environment / "bin/inquest", folder / "home"
    variables = {"INQUEST_HOME": str(home), "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    printed = run_command(
        inquest, "investigate", DESCRIPTION, *shop.flags, "--json", folder=folder, variables=variables
    )
    with InquestServer(*shop.flags, home=home, env=variables, command=[str(inquest)]) as server:
        served = server.finished(server.start(DESCRIPTION))["report"]
        page = httpx.get(f"{server.url}/history", headers={"Accept": "text/html"}, trust_env=False)
        results = server.api.get("/evaluation").json()
    works = {
        "investigate proves the fix": has_proven_fix(json.loads(printed), shop),
        "serve proves the fix": has_proven_fix(served, shop),
        "serves the web app": page.is_success and "<script" in page.text,
        "serves the published results": len(results) == len(list(ROOT.glob("eval/results/*.json"))),
    }
    help_seconds = statistics.median(_cpu_seconds(inquest, "--help", folder, variables) for _ in range(5))
    return CaseRow(
        id=name,
        values={"MiB": round(size / 2**20), "packages": len(packages), "help seconds": help_seconds, **works},
        failures=[f"Not true: {claim}" for claim, holds in works.items() if not holds],
    )


def _cpu_seconds(program: Path, argument: str, folder: Path, variables: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_command(program, argument, folder=folder, variables=variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 2)


def has_proven_fix(report: object, shop: BrokenShop) -> bool:
    parsed = Report.model_validate(report)
    return bool(parsed.fix and parsed.root_cause and parsed.root_cause.commit == shop.culprit)
