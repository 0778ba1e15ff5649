"""Builds a case from a spec: a repository with one commit a release, and a log made by running the failing call."""

import functools
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from pydantic import BaseModel

from harness.cache import cached_folder, interpreter_with
from harness.cases import Case, Expectation, load_case
from inquest.domain.errors import InquestError
from inquest.sources.git import run_git
from regressions.releases import unpack

HERE = Path(__file__).parent
SPECS = HERE / "specs"
FIRST_RELEASE_TIME = 1_704_103_200
WEEK = 604_800


class LogSpec(BaseModel):
    service: str
    event: str


class Spec(BaseModel):
    package: str
    releases: list[str]
    culprit_release: str
    culprit_files: list[str]
    description: str
    pythonpath: str
    runtime_requirements: list[str]
    test_requirements: list[str]
    test_command: str
    log: LogSpec
    keep_metadata: str = ""


def spec_folders(root: Path) -> dict[str, Path]:
    return {file.parent.name: file.parent for file in sorted(root.rglob("spec.json"))}


def case_of(source: Path) -> Case:
    return load_case(
        cached_folder(source.name, [source, *sorted(HERE.glob("*.py"))], functools.partial(_build, source))
    )


def _build(source: Path, folder: Path) -> None:
    spec = Spec.model_validate_json((source / "spec.json").read_bytes())
    culprit = _make_history(spec, folder / "repo")
    for name in ("repro.py", "hidden_test.py"):
        shutil.copyfile(source / name, folder / name)
    requirements = spec.test_requirements + spec.runtime_requirements
    (folder / "app.log").write_text(_make_log(spec, folder, interpreter_with(requirements)), "utf-8")
    Case(
        folder=folder,
        id=source.name,
        description=spec.description,
        args=["--repo", "repo", "--logs", "app.log"],
        expect=Expectation(outcome="root_cause", commit=culprit, files=spec.culprit_files, fix=True),
        repro="repro.py",
        test_command=spec.test_command,
        requirements=requirements,
        pythonpath=spec.pythonpath,
        hidden_test="hidden_test.py",
    ).save()


def _make_history(spec: Spec, repo: Path) -> str:
    """Commit and tag each release in turn; return the culprit's commit."""
    repo.mkdir()
    run_git(repo, "init", "-q", "--template=", "-b", "main")
    for week, version in enumerate(spec.releases):
        date = f"{FIRST_RELEASE_TIME + week * WEEK} +0000"
        identity = {"NAME": "Release Manager", "EMAIL": "releases@example.com", "DATE": date}
        variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        run_git(repo, "rm", "-rqf", "--ignore-unmatch", ".")
        unpack(spec.package, version, repo, spec.keep_metadata)
        run_git(repo, "add", "--all", "--force")
        run_git(repo, "commit", "-q", "--allow-empty", "-m", f"Release {version}", variables=variables)
        run_git(repo, "tag", version)
    return run_git(repo, "rev-parse", spec.culprit_release).decode().strip()


def _make_log(spec: Spec, folder: Path, python: Path) -> str:
    """Run the reproduction from a tree laid out like a deployment, and return what it logged."""
    service, version = spec.log.service, "python{}.{}".format(*sys.version_info)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        site = root / "venv/lib" / version / "site-packages"
        shutil.copytree(folder / "repo" / spec.pythonpath, site, ignore=shutil.ignore_patterns(".git"))
        script = shutil.copy(folder / "repro.py", root / "handlers.py")
        done = subprocess.run(
            [str(python), "-BP", str(HERE / "worker.py"), str(script), service, spec.log.event],
            cwd=root,
            env={"PYTHONPATH": str(site), "PYTHONUTF8": "1", "PYTHONHASHSEED": "0"},
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise InquestError(f"The log of {spec.package} could not be made: {' '.join(done.stderr.split())[-300:]}")
    log = done.stdout.replace(str(root), f"/srv/{service}").replace(str(python.parents[1]), f"/srv/{service}/venv")
    return log.replace(sysconfig.get_path("stdlib"), f"/usr/lib/{version}")
