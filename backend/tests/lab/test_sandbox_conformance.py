"""One suite for both backends. Everything that the sandboxed code reaches for is set up here."""

import os
import signal
import socket
import subprocess
import sys
import textwrap
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import docker
import psutil
import pytest

from inquest.domain.errors import CancelledError, SourceError
from inquest.lab.sandbox.docker import remove_unused_images
from tests.support.lab import BASE_IMAGE, laboratory_of, script
from tests.support.repos import RepoBuilder
from tests.support.waiting import wait_until

LIMITS = {"memory_mb": 256, "processes": 48}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = RepoBuilder(tmp_path_factory.mktemp("conformance"))
    tests = "from shop import total\n\ndef test_none():\n    assert total([]) == 0\n"
    repo.commit("Start", {"shop.py": "def total(prices):\n    return sum(prices)\n", "tests/test_shop.py": tests})
    repo.commit("Tidy", {"shop.py": "def total(prices):\n    return sum(set(prices))\n"})
    return repo


@pytest.fixture(params=["bubblewrap", "docker"])
def backend(request, monkeypatch):
    monkeypatch.setenv("INQUEST_SANDBOX", request.param)
    if request.param == "docker":
        monkeypatch.setenv("DOCKER_HOST", request.getfixturevalue("docker_host"))
    return request.param


@pytest.fixture
def sandboxed(backend, project):
    """Opens a laboratory with tight limits. Its environment is built first, since installing needs more room."""
    with ExitStack() as stack:

        def open_with(workspace=None, **settings):
            lab = {"image": BASE_IMAGE, **LIMITS, **settings}
            return stack.enter_context(laboratory_of(project.path, lab, workspace))

        with laboratory_of(project.path, {"image": BASE_IMAGE}) as roomy:
            roomy._bench.environment(roomy.revision)
        yield open_with


def python(source):
    return ["python", "-c", textwrap.dedent(source)]


def sleepers(marker):
    return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", marker]]


def containers():
    import docker

    with closing(docker.from_env()) as client:
        return client.api.containers(all=True)


def test_a_job_is_not_root_sees_no_secret_and_leaves_no_trace(sandboxed, project, monkeypatch):
    monkeypatch.setenv("PAYMENT_SECRET", "kept-outside")
    lab = sandboxed()
    first = lab.run(["sh", "-c", "id -u; grep CapEff /proc/self/status; env; rm shop.py; touch /tmp/left /usr/left"])
    assert first.output.startswith("1000\nCapEff:\t0000000000000000\n")
    assert "kept-outside" not in first.output
    assert "cannot touch '/usr/left'" in first.output
    assert lab.run(["sh", "-c", "test -f shop.py && test ! -e /tmp/left"]).exit_code == 0
    assert project.git("status", "--porcelain") == ""


def test_a_listener_outside_is_out_of_reach(sandboxed):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        run = sandboxed().reproduce(script(f"import socket\nsocket.create_connection({listener.getsockname()})"))
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert run.outcome == "untestable"
    assert "network" in run.reason


def test_the_home_folder_is_hidden(sandboxed, tmp_path, monkeypatch):
    marker = tmp_path / "marker"
    marker.write_text("private words")
    lab = sandboxed()
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    result = lab.run(["cat", str(marker)])
    assert result.contained == "home folder"
    assert "private words" not in result.output


@pytest.mark.parametrize(
    ("limit", "source"),
    [
        # Each stops far past the limit and waits there, so that a broken sandbox could not harm the machine.
        (
            "processes",
            "import subprocess as s\nfor each in [s.Popen(['sleep', '100']) for _ in range(200)]: each.wait()",
        ),
        ("memory", "import time\nheld = [b'x' * 2**24 for _ in range(48)]\ntime.sleep(100)"),
        ("output", "import os, time\nfor _ in range(12): os.write(1, b'x' * 2**20)\ntime.sleep(100)"),
    ],
    ids=["processes", "memory", "output"],
)
def test_greed_is_stopped_and_named(sandboxed, limit, source, monkeypatch):
    monkeypatch.setattr("inquest.lab.sandbox.contract.MAX_OUTPUT_BYTES", 4 * 2**20)
    result = sandboxed().run(python(source), timeout=90)
    assert result.contained == limit
    assert result.exit_code != 0
    assert len(result.output) < 3 * 2**20


def test_a_job_that_never_ends_is_stopped_with_its_children(sandboxed):
    marker = f"500.{os.getpid()}"
    result = sandboxed().run(["sh", "-c", f"setsid sleep {marker} & wait"], timeout=0.5)
    assert result.contained == "time"
    wait_until(lambda: not sleepers(marker), "the sandbox to empty")


def test_a_cancelled_job_leaves_nothing_behind(sandboxed, backend):
    marker = f"600.{os.getpid()}"
    lab = sandboxed(workspace={"is_cancelled": lambda: bool(sleepers(marker))})
    with pytest.raises(CancelledError):
        lab.run(["sleep", marker], timeout=200)
    wait_until(lambda: not sleepers(marker) and not (backend == "docker" and containers()), "the sandbox to go")


def test_a_crash_leaves_nothing_running(sandboxed, backend, project, tmp_path):
    marker = f"700.{os.getpid()}"
    program = (
        "import pathlib\nfrom tests.support.lab import laboratory_of\n"
        f"with laboratory_of(pathlib.Path({str(project.path)!r}), {{'image': {BASE_IMAGE!r}}}) as lab:\n"
        f"    lab.run(['sleep', {marker!r}], timeout=200)"
    )
    variables = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[2], env=variables) as inquest:
        wait_until(lambda: sleepers(marker), "the job to start")
        inquest.send_signal(signal.SIGKILL)
    wait_until(lambda: not sleepers(marker) and not (backend == "docker" and containers()), "the sandbox to go")


def test_only_the_install_step_sees_an_index_password(backend, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_INDEX_PRIVATE_PASSWORD", "install-time-only")
    (tmp_path / "netrc").write_text("machine index.example password install-time-only")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("INQUEST_CACHE", str(tmp_path / "cache"))
    repo.commit("Start", {"README": "No code"})
    install = ['grep -c "$UV_INDEX_PRIVATE_PASSWORD" "$NETRC" > /sandbox/env/seen']
    with laboratory_of(repo.path, {"image": BASE_IMAGE, "install": install}) as lab:
        output = lab.run(["sh", "-c", "cat /sandbox/env/seen; env; grep -rs time-only /sandbox /tmp"]).output
    assert output.startswith("1\n")
    assert "install-time-only" not in output
    failing = laboratory_of(repo.path, {"image": BASE_IMAGE, "install": ["echo no such wheel; false"]})
    with failing as lab, pytest.raises(SourceError, match=r"dependencies failed \(no such wheel\); pass --python"):
        lab.run(["true"])


def test_results_come_back_from_the_sandbox(sandboxed, backend):
    lab = sandboxed()
    assert lab.try_one_test() == f"tests/test_shop.py::test_none passes in {backend}"
    run = lab.reproduce(script("from shop import total\n\ntotal(None)"))
    assert (run.outcome, run.files) == ("failed", ["shop.py"])


def test_docker_builds_from_the_projects_dockerfile_and_says_that_it_ignores_python(docker_host, repo, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", docker_host)
    repo.commit("Start", {"deploy/Dockerfile": f"FROM {BASE_IMAGE}\nRUN echo ours > /built\n"})
    events = []
    options = {"lab": {"dockerfile": "deploy/Dockerfile"}, "workspace": {"emit": events.append}}
    with laboratory_of(repo.path, python=Path(sys.executable), **options) as lab:
        assert lab.run(["cat", "/built"]).output == "ours\n"
    assert "builds an environment of its own" in events[0].text


def test_without_a_sandbox_nothing_runs(repo, tmp_path, monkeypatch):
    repo.commit("Start", {"shop.py": ""})
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(SourceError, match=r"no sandbox: bubblewrap is not installed.*Install bubblewrap"):
        laboratory_of(repo.path).__enter__()


def test_a_docker_environment_ages_from_its_last_use(project, docker_host, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", docker_host)

    def use():
        with laboratory_of(project.path, {"image": BASE_IMAGE}) as lab:
            lab._bench.environment(lab.revision)

    def environments_after_pruning(before):
        remove_unused_images(before)
        with closing(docker.from_env()) as client:
            assert client.images.list(BASE_IMAGE)
            return client.images.list("inquest-environment")

    use()
    after_building = datetime.now(UTC)
    use()
    assert len(environments_after_pruning(after_building)) == 1
    assert environments_after_pruning(datetime.now(UTC)) == []
