import json
import shlex
import socket
import subprocess
import sys

import pytest

from inquest.cli.main import main
from inquest.cli.progress import Progress
from inquest.domain.events import Noted
from tests.support.broken_shop import DESCRIPTION
from tests.support.repos import RepoBuilder
from tests.support.server import INQUEST
from tests.support.waiting import require_program


@pytest.fixture
def inquest(monkeypatch, capsys):
    """Runs the command in this process, leaving the test runner its signal and log handlers."""
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("inquest.cli.process.log_as_json", lambda: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["inquest", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *INQUEST[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "Commands:\n  investigate" in done.stdout
    assert "typer" in imported
    assert not imported & {"sqlalchemy", "pydantic", "langgraph", "fastapi", "duckdb", "numpy", "openai", "httpx"}


def test_bad_input_gets_one_line_and_status_2(inquest, tmp_path, repo):
    repo.commit("First", {"a.py": ""})
    (tmp_path / "plain").mkdir()
    settings = {
        "server.port is not a setting; this table takes public_url": "[server]\nport = 1",
        "projects.a.log is not a setting; did you mean logs?": "[projects.a]\nlog = []",
        "name that in token_env": "[projects.a.sources.sentry]\ntoken = 'x'",
        "server.oidc.issuer is missing": "[server.oidc]",
        "from the top of the repository": "[projects.a.services.b]\nroot = '/srv/b'",
    }
    for number, text in enumerate([*settings.values(), "[projects.shop]"]):
        (tmp_path / f"{number}.toml").write_text(text)
    flags = {
        "does not exist": ["--logs", tmp_path / "missing\n.log"],
        "not a git repository": ["--repo", tmp_path / "plain"],
        "no revision 'v9'": ["--repo", repo.path, "--revision", "v9"],
        "not a file": ["--repro", tmp_path],
        "not executable": ["--python", repo.path / "a.py"],
        "not a time": ["--since", "soonish"],
        "Mars/Olympus": ["--timezone", "Mars/Olympus"],
        **{reason: ["--config", tmp_path / f"{number}.toml"] for number, reason in enumerate(settings)},
        "no project 'other'": ["--project", "other"],
        "No such option": ["--log"],
    }
    with socket.create_server(("127.0.0.1", 0)) as taken:
        commands = {reason: ["investigate", "Slow", *given] for reason, given in flags.items()} | {
            "description is empty": ["investigate", " "],
            "Missing argument": ["investigate"],
            "no investigation 'abc'": ["approve", "abc"],
            "no role 'admin'": ["token", "create", "dev", "--role", "shop=admin"],
            "no project 'shpo'": ["token", "create", "dev", "--role", "shpo=viewer", "--config", tmp_path / "5.toml"],
            "needs sign-in": ["serve", "--host", "0.0.0.0"],
            "another --host or --port": ["serve", "--port", taken.getsockname()[1]],
        }
        for reason, command in commands.items():
            done = inquest(*command)
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
            assert reason in done.stderr


def test_from_a_description_to_an_approved_branch(inquest, broken_shop):
    require_program("bwrap")
    (broken_shop.repo.path / "README.md").write_text("Edited, not committed.\n")

    done = inquest("investigate", DESCRIPTION, *broken_shop.flags, "--json")

    report = json.loads(done.stdout)
    assert (done.returncode, report["root_cause"]["commit"]) == (0, broken_shop.culprit)
    assert "it replaced “return sum(prices) / len(prices) if prices else 0” with" in report["root_cause"]["summary"]
    assert any("README.md" in gap["why"] for gap in report["gaps"])
    assert done.stderr.index("Provisional diagnosis") < done.stderr.index("Experimenting in the sandbox")
    assert broken_shop.culprit[:7] in inquest("show", report["id"]).stdout
    assert inquest("show", report["id"], "--patch").stdout == report["fix"]["patch"]
    assert inquest("approve", report["id"], "--digest", "0" * 64).returncode == 2

    approved = inquest("approve", report["id"])

    assert (approved.returncode, report["fix"]["patch"] in approved.stdout) == (0, True), approved
    assert inquest("approve", report["id"]).returncode == 0
    assert inquest("reject", report["id"]).returncode == 2
    assert len(broken_shop.repo.git("branch").splitlines()) == 2
    assert broken_shop.repo.git("status", "--porcelain") == "M README.md"


def test_sources_that_are_there_but_useless_become_gaps(inquest, tmp_path):
    (tmp_path / "core.log").write_bytes(bytes(range(256)) * 100)

    done = inquest(
        "investigate", "Slow", "--repo", RepoBuilder(tmp_path / "empty").path, "--logs", tmp_path / "core.log", "--json"
    )

    report = json.loads(done.stdout)
    assert (done.returncode, report["outcome"]) == (0, "inconclusive")
    assert all(any(named in gap["why"] for gap in report["gaps"]) for named in ("core.log", "no commit"))


def test_doctor_names_what_is_broken(inquest, tmp_path, repo):
    repo.commit("Start", {"api/main.py": ""})
    (tmp_path / "c.toml").write_text('[projects.a]\nrepo = "repo"\ntimezone = "Mars"\nservices.api.root = "apj"')
    done = inquest("doctor", "--quick", "--json", "--logs", tmp_path / "missing.log", "--config", tmp_path / "c.toml")

    statuses = {finding["name"]: finding["status"] for finding in json.loads(done.stdout)}
    expected = {"Store": "ok", "Repository": "warning", "Log files": "failed", "Docs": "off", "Settings": "failed"}
    assert (done.returncode, {name: statuses[name] for name in expected}) == (1, expected)


def test_tokens_are_created_listed_and_revoked(inquest):
    secret = inquest("token", "create", "ci", "--role", "viewer", "--role", "shop=responder").stdout.strip()
    listed = inquest("token", "list").stdout

    assert "*=viewer, shop=responder" in listed
    assert secret not in listed
    assert inquest("token", "revoke", listed.split()[0]).returncode == 0
    assert inquest("token", "list").stdout == ""


def test_text_from_a_log_cannot_control_the_terminal(capsys):
    with Progress() as progress:
        progress.show(Noted(text="[bold]plain\x1b]0;title\x07\nnext"))
    assert "[bold]plain\ufffd]0;title\ufffd next" in capsys.readouterr().err


def test_a_full_disk_gives_one_line_and_leaves_the_store_intact(broken_shop, inquest_home):
    inquest_home.mkdir()
    investigate = shlex.join([*INQUEST, "investigate", DESCRIPTION, "--logs", str(broken_shop.log), "--json"])
    inspect = shlex.join([sys.executable, "-c", _INSPECT_STORE])
    # Enough room is left to begin, so that the disk fills in the middle of the run.
    script = f"""
        cd "$INQUEST_HOME"
        {investigate} >/dev/null 2>&1
        cat /dev/zero >filler 2>/dev/null
        truncate --size=-300K filler
        {investigate}
        echo "status $?"
        rm filler
        {inspect}
    """
    small_disk = [require_program("bwrap"), "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", inquest_home]

    done = subprocess.run([*small_disk, "sh", "-c", script], capture_output=True, text=True)

    assert done.stdout.splitlines() == ["status 1", "ok 1"], done.stderr
    assert "full" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


_INSPECT_STORE = """
import sqlite3
store = sqlite3.connect("inquest.db")
print(*store.execute("PRAGMA integrity_check").fetchone(), *store.execute("SELECT count(*) FROM reports").fetchone())
"""
